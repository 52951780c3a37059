"""Give the types that result from one step, such as an attribute, a call or a loop.

Annotations and stubs are believed. Where a function has none, its ``return`` statements are read.
Nothing of the library is called, and no instance is made.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
import sys
from collections import abc
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..describe import hints, origins
from ..describe.attributes import is_standard, is_typed_dict
from ..describe.declarations import Declaration, has_decorator
from ..identifiers import bound_by
from ..protocol import follow
from .annotations import Annotations, class_statement, declaration, in_class
from .frames import Definition, Frame, assignments, own_nodes, source_of
from .types import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Module,
    Type,
    Types,
    instance,
    of_object,
    union,
)

#: How many functions without annotations are read inside one another, and how many for one step.
_DEEPEST, _MOST_READ = 6, 200
#: The methods that Python calls for a step, each with whether its result is awaited.
_PROTOCOLS = {
    follow.ENTER: [("__enter__", False)],
    follow.ASYNC_ENTER: [("__aenter__", True)],
    follow.ITERATE: [("__iter__", False), ("__next__", False)],
    follow.ASYNC_ITERATE: [("__aiter__", False), ("__anext__", True)],
    follow.INDEX: [("__getitem__", False)],
    follow.CALL: [("__call__", False)],
}
_ABSENT = object()


class Inference:
    """Takes one step of a path."""

    def __init__(self) -> None:
        #: The functions and attributes whose source is being read, and how many have been read.
        self._reading: list[object] = []
        self._count = 0

    def step(self, types: Types, step: str) -> Types:
        """Return the types after a step from a value that has one of these."""
        return union(self._step(one, step) if one else UNKNOWN for one in types)

    def _step(self, one: Type, step: str) -> Types:
        if step.isidentifier():
            return self._attribute(one, step)
        if isinstance(one, Instance):
            return self._on_instance(one, step)
        if isinstance(one, Function) and step == follow.CALL:
            return self._returned(one) or UNKNOWN
        if not isinstance(one, Class):
            return UNKNOWN
        if step == follow.CALL:
            return self._constructed(one)
        results: dict[str, Type] = {
            follow.INSTANCE: Instance(replace(one, is_exact=False)),
            follow.SUBCLASS: replace(one, is_open=True),
            follow.INDEX: one,  # The arguments of a generic class.
        }
        return (results.get(step),)

    def _constructed(self, made: Class) -> Types:
        base = next(base for base in made.cls.__mro__ if "__new__" in vars(base))
        if inspect.isfunction(type(made.cls).__call__) and not is_standard(type(made.cls)):
            return (Instance(replace(made, is_exact=False)), None)
        if is_standard(base) or not inspect.isfunction(base.__new__):
            return (Instance(made),)
        return self.step(self._attribute(made, "__new__"), follow.CALL)

    def _on_instance(self, one: Instance, step: str) -> Types:
        cls = one.of.cls
        if step == follow.CLASS_ATTRIBUTE:
            return (
                UNKNOWN if hasattr(cls, "__get__") else (Instance(replace(one.of, is_open=True)),)
            )
        if follow.is_key(step) and is_typed_dict(cls):
            return self._typed_dict_item(cls, step[1:-1])
        if is_standard(cls):
            return _in_container(one, step)
        types: Types = (one,)
        step = follow.INDEX if follow.is_key(step) else step
        for method, is_awaited in _PROTOCOLS.get(step, ()):
            if any(isinstance(t, Instance) and is_standard(t.of.cls) for t in types):
                return self.step(types, step)  # `__iter__` has returned an `Iterator[Row]`.
            types = self.step(self.step(types, method), follow.CALL)
            types = self.step(types, follow.AWAIT) if is_awaited else types
        return (types if step in _PROTOCOLS else ()) or UNKNOWN

    def _typed_dict_item(self, cls: type, key: str) -> Types:
        declared = declaration(f"{cls.__module__}.{cls.__qualname__}.{key}")
        return _annotated(declared, None) or UNKNOWN

    # Attributes.

    def _attribute(self, one: Type, name: str, after: type | None = None) -> Types:
        """Return the types of an attribute. ``after`` is the class that has called ``super``."""
        if isinstance(one, Module):
            return _in_module(one, name)
        if isinstance(one, Function):
            return UNKNOWN
        owner = one if isinstance(one, Instance) else Instance(one)
        if name == "__class__" and one is owner:
            return (replace(owner.of, is_exact=False),)
        bases = owner.of.cls.__mro__
        for base in bases[bases.index(after) + 1 :] if after else bases:
            if not is_standard(base):
                if types := self._defined_in(base, name, one, owner):
                    return types
            elif name in vars(base):
                return (Function(vars(base)[name]),)
        if one is owner and not name.startswith("__") and hasattr(owner.of.cls, "__getattr__"):
            return self.step(self._attribute(one, "__getattr__"), follow.CALL)
        return UNKNOWN

    def _defined_in(self, base: type, name: str, one: Class | Instance, owner: Instance) -> Types:
        """Return the types of an attribute as one class defines it, or none if it does not."""
        statement, member = class_statement(base), vars(base).get(name, _ABSENT)
        declared = None
        if statement and (bound := statement[1].bindings.get(name)):
            nodes = tuple(node for node in bound if not isinstance(node, str))
            declared = Declaration(name, statement[1], nodes, in_class=True)
        is_method = isinstance(member, staticmethod | classmethod) or (
            inspect.isroutine(member) and callable(member)
        )
        if is_method:
            return (Function(getattr(member, "__func__", member), declared, one, base),)
        if member is not _ABSENT and inspect.isclass(member) and not _annotated(declared, None):
            return (Class(member, is_exact=isinstance(one, Class)),)
        if isinstance(one, Class) and hasattr(type(member), "__get__"):
            return UNKNOWN
        if declared and declared.scope:
            if types := _annotated(declared, in_class(owner, base, declared.scope.module)):
                # A descriptor stands for another value, as a column stands for its number.
                is_plain = not any(
                    isinstance(t, Instance) and hasattr(t.of.cls, "__get__") for t in types
                )
                return types if is_plain else UNKNOWN
            if declared.functions and hints.is_property(member):
                getter = replace(declared, nodes=tuple(declared.functions[:1]))
                return self._returned(Function(member, getter, owner, base)) or UNKNOWN
        assigned = self._assigned(base, name, owner) if one is owner else ()
        if member is _ABSENT or (assigned and (member is None or hints.is_property(member))):
            return assigned
        return UNKNOWN

    def _assigned(self, base: type, name: str, owner: Instance) -> Types:
        """Return the types that the methods of a class give to an attribute of the instance."""
        found: list[Types] = []
        for function, node in assignments(base).get(name, ()):
            frame = Frame(Function(function, None, owner, base), source_of(function))
            if isinstance(node, ast.AnnAssign):
                return frame.annotations.types(node.annotation) or UNKNOWN
            with self._entering(node) as may_read:
                is_plain = may_read and isinstance(node, ast.Assign)
                found.append(self.value(vars(node).get("value"), frame) if is_plain else UNKNOWN)
        return union(found) or (UNKNOWN if found else ())

    # Functions.

    def _returned(self, called: Function) -> Types:
        """Return the types of a call's result."""
        function = origins.unwrap(called.function)
        declared = called.declared or declaration(_path_of(function))
        nodes = (declared.overloads or declared.functions[-1:]) if declared else []
        if declared and declared.scope and nodes and all(node.returns for node in nodes):
            # The last overload is the most general, and a message names the first type.
            frames = [Frame(called, node, declared.scope.module) for node in reversed(nodes)]
        else:
            frames = [Frame(called, source_of(function))]
        return union(map(self._result, frames))

    def _result(self, frame: Frame) -> Types:
        if (node := frame.node) is None:
            return UNKNOWN
        parts = own_nodes(node)
        yields = [part for part in parts if isinstance(part, ast.Yield | ast.YieldFrom)]
        if node.returns:
            types = frame.annotations.types(node.returns)
        elif yields:
            values = (part.value if isinstance(part, ast.Yield) else None for part in yields)
            types = instance(abc.Iterator, self._read(frame, values))
        elif _is_decorated(frame.called.function, node):
            return UNKNOWN
        else:
            values = (part.value for part in parts if isinstance(part, ast.Return) and part.value)
            types = self._read(frame, values)
        if has_decorator(node, "contextmanager"):
            return instance(contextlib.AbstractContextManager, self.step(types, follow.ITERATE))
        is_coroutine = isinstance(node, ast.AsyncFunctionDef) and not yields
        return instance(abc.Awaitable, types) if is_coroutine else types

    def _read(self, frame: Frame, values: Iterator[ast.expr | None]) -> Types:
        with self._entering(frame.node) as may_read:
            return union(self.value(value, frame) for value in values) if may_read else UNKNOWN

    @contextlib.contextmanager
    def _entering(self, node: object) -> Iterator[bool]:
        """Tell whether a statement may be read, which it may not inside itself or too deeply."""
        self._count += 1
        is_within_limits = len(self._reading) < _DEEPEST and self._count < _MOST_READ
        may_read = is_within_limits and node not in self._reading
        self._reading.append(node)
        try:
            yield may_read
        finally:
            self._reading.pop()

    def value(self, node: ast.expr | None, frame: Frame) -> Types:
        """Return the types of an expression in the library's source."""
        match node:
            case ast.Constant(value):
                return () if value is None else instance(type(value))
            case ast.Name(name):
                return self._variable(name, frame)
            case ast.Attribute(ast.Call(ast.Name("super")), name) if frame.called.owner:
                return self._attribute(frame.called.owner, name, frame.called.base)
            case ast.Attribute(owner, name):
                return self.step(self.value(owner, frame), name)
            case ast.Call(ast.Name("type"), [argument]):
                return self.step(self.value(argument, frame), "__class__")
            case ast.Call(ast.Attribute(_, "__new__"), [argument, *_]):
                return self.step(self.value(argument, frame), follow.INSTANCE)
            case ast.Call(function):
                return self.step(self.value(function, frame), follow.CALL)
            case ast.Await(value):
                return self.step(self.value(value, frame), follow.AWAIT)
            case ast.IfExp(_, first, second) | ast.BoolOp(values=[first, second]):
                return union([self.value(first, frame), self.value(second, frame)])
        return UNKNOWN

    def _variable(self, name: str, frame: Frame) -> Types:
        """Return all the types that a function gives to a name, or those of a global."""
        assert frame.node
        found = [frame.parameters[name]] if name in frame.parameters else []
        parts = own_nodes(frame.node)
        plain: dict[ast.AST, ast.Assign] = {
            part.targets[0]: part for part in parts if isinstance(part, ast.Assign)
        }
        for part in parts:
            if any(bound == name for bound, _ in bound_by(part)):
                with self._entering(part) as may_read:
                    is_known = may_read and part in plain
                    found.append(self.value(plain[part].value, frame) if is_known else UNKNOWN)
        if found:
            return union(found)
        return _in_module(Module(sys.modules[frame.annotations.module], ""), name)


def _in_container(one: Instance, step: str) -> Types:
    """Return the types after a step on a generic class of the standard library."""
    cls, arguments = one.of.cls, one.arguments
    if not arguments:
        return UNKNOWN
    if cls is tuple and arguments[1:]:
        position = int(step) if step.isdigit() else len(arguments)
        return arguments[position] if position < len(arguments) else UNKNOWN
    is_item = step == follow.INDEX or follow.is_key(step)
    is_last = is_item or step in (follow.AWAIT, follow.CALL)
    is_entered = step in (follow.ENTER, follow.ASYNC_ENTER)
    if is_entered and not cls.__name__.endswith("ContextManager"):
        return (one,)  # A file.
    return arguments[-1 if is_last else 0] or UNKNOWN


def _in_module(one: Module, name: str) -> Types:
    module = one.module
    dotted = f"{one.name}.{name}" if one.name else ""
    try:
        found = of_object(getattr(module, name), dotted)
    except AttributeError:
        return UNKNOWN
    if isinstance(found, Class | Module):
        return (found,)
    declared = declaration(f"{module.__name__}.{name}")
    if isinstance(found, Function) or (declared and declared.overloads):
        is_own = declared and declared.functions
        return (Function(getattr(module, name), declared if is_own else None),)
    # A proxy is annotated with the class that it stands for.
    return _annotated(declared, None) or (UNKNOWN if getattr(module, name) is None else (found,))


def _annotated(declared: Declaration | None, annotations: Annotations | None) -> Types:
    """Return the types with which a variable is declared, or none if it has no annotation."""
    for node in declared.nodes if declared else ():
        if isinstance(node, ast.AnnAssign) and declared and declared.scope:
            reader = annotations or Annotations(declared.scope.module)
            return reader.types(node.annotation) or UNKNOWN
    return ()


def _path_of(function: Any) -> str:
    module = getattr(function, "__globals__", {}).get("__name__")
    return f"{module or origins.attribute(function, '__module__')}." + str(
        origins.attribute(function, "__qualname__")
    )


def _is_decorated(function: Any, node: Definition) -> bool:
    """Return whether a decorator may change what the function's own statements return."""
    return hasattr(function, "__wrapped__") and bool(node.decorator_list)
