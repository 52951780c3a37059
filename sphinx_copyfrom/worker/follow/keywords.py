"""Find all the keywords that a function takes, by following where it passes its ``**kwargs``."""

from __future__ import annotations

import ast
import inspect

from ..describe import attributes, signatures
from .frames import Frame, source_of
from .inference import Inference
from .types import Class, Function, Instance, Type, Types

_DEEPEST = 8
#: The methods of a dictionary whose first argument is one key.
_BY_KEY = ("pop", "get", "setdefault")


def keywords_of(types: Types, depth: int = 0) -> set[str] | None:
    """Return the keywords that any of these callables takes, or None if one may take others."""
    found = [_keywords(one, depth) for one in types] if depth < _DEEPEST else [None]
    if not found or None in found:
        return None
    return {name for names in found for name in names or ()}


def _keywords(one: Type | None, depth: int) -> set[str] | None:
    if isinstance(one, Class):
        if not _only_init_takes_arguments(one.cls):
            return None
        return keywords_of(Inference().step((Instance(one),), "__init__"), depth + 1)
    if not isinstance(one, Function) or _may_be_overridden(one):
        return None
    if one.function is object.__init__:
        return set()
    node = source_of(one.function) if inspect.isfunction(one.function) else None
    if node is None or not signatures.is_direct(one.function):
        return None
    own = {parameter.arg for parameter in (*node.args.args, *node.args.kwonlyargs)}
    if node.args.kwarg is None:
        return own
    further = _through_kwargs(Frame(one, node), node.args.kwarg.arg, depth)
    return None if further is None else own | further


def _only_init_takes_arguments(cls: type) -> bool:
    """Return whether ``__init__`` decides which keywords a call of the class takes."""
    if any(map(inspect.isfunction, (cls.__new__, type(cls).__call__))):
        return False
    # A compiled `__new__` takes them if there is no `__init__`, as that of `partial` does.
    defined = {name for base in cls.__mro__[:-1] for name in vars(base)}
    return "__init__" in defined or "__new__" not in defined


def _may_be_overridden(method: Function) -> bool:
    of = method.owner.of if isinstance(method.owner, Instance) else method.owner
    name = getattr(method.function, "__name__", "")
    return bool(of and not of.is_exact and attributes.is_overridden(of.cls, name))


def _through_kwargs(frame: Frame, kwargs: str, depth: int) -> set[str] | None:
    """Return the keys that a function reads from its ``**kwargs``, and those that it passes on.

    Return None if it does anything else with them, or never passes them on and so refuses none.
    """
    assert frame.node
    keys: list[str] = []
    callees: list[ast.expr] = []
    mentions = 0
    for node in ast.walk(frame.node):
        match node:
            case ast.Name(name) if name == kwargs:
                mentions += 1
            case ast.Subscript(ast.Name(name), ast.Constant(str(key))) | ast.Compare(
                ast.Constant(str(key)), [ast.In() | ast.NotIn()], [ast.Name(name)]
            ) if name == kwargs:
                keys.append(key)
            case ast.Call(ast.Attribute(ast.Name(name), method), [ast.Constant(str(key)), *_]) if (
                name == kwargs and method in _BY_KEY
            ):
                keys.append(key)
            case ast.Call(callee, _, keywords):
                unpacked = (keyword.value for keyword in keywords if keyword.arg is None)
                callees += (callee for value in unpacked if ast.unparse(value) == kwargs)
    if mentions != len(keys) + len(callees):
        return None
    called = tuple(one for callee in callees for one in Inference().value(callee, frame))
    passed_on = keywords_of(called, depth + 1)
    return None if passed_on is None else {*keys, *passed_on}
