"""Gather a callable's signatures from every place that may know them."""

from __future__ import annotations

import ast
import enum
import functools
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ..protocol.describe import ObjectKind
from ..protocol.signatures import LiveParameter, LiveSignature, Passing, SignatureOrigin
from . import attributes, hints, origins, parameters, stubs
from .resolve import ResolvedName

_UNINFORMATIVE = re.compile(r"(\*\w+(:[^,]*)?, )?\*\*\w+(:[^,]*)?|\*args(:[^,]*)?")
_STARS = {Passing.STAR: "*", Passing.DOUBLE_STAR: "**"}


def kind(resolved: ResolvedName) -> ObjectKind:
    """Return what kind of object a fully resolved name refers to."""
    target = resolved.objects[-1]
    if inspect.ismodule(target):
        return ObjectKind.MODULE
    if inspect.isclass(target):
        return ObjectKind.CLASS
    if not callable(target):
        return ObjectKind.VALUE
    owner = resolved.objects[-2]
    if inspect.isclass(owner) and not inspect.ismethod(target):
        member = inspect.getattr_static(owner, resolved.parts[-1], None)
        if isinstance(member, functools.singledispatchmethod | functools.partialmethod):
            member = member.func
        is_bound = isinstance(member, staticmethod | classmethod) or inspect.isbuiltin(target)
        if not is_bound and hasattr(member, "__get__") and type(member) is not functools.partial:
            return ObjectKind.METHOD
    return ObjectKind.FUNCTION


def describe(resolved: ResolvedName, doc: str, reads_stubs: bool = True) -> dict[str, Any]:
    """Return the fields of ``Facts`` that describe how the object is called."""
    target = resolved.objects[-1]
    if not callable(target):
        return {"is_property": hasattr(target, "__get__")}
    if isinstance(target, enum.EnumMeta):
        return {}  # Calling it looks a member up, which no page means by its signature.
    if attributes.is_typed_dict(target):
        return {"keys": tuple(hints.annotations_of(target))}
    is_class = inspect.isclass(target)
    function = target.__init__ if is_class else target
    has_self = is_class or kind(resolved) is ObjectKind.METHOD
    # A metaclass may hide the constructor, and __new__ may take more than __init__.
    constructors = list(filter(inspect.isfunction, (function, target.__new__))) if is_class else []

    live = [parameters.of_live(target, has_self and not is_class, resolved.module)]
    if not live[0] and inspect.isclass(origins.attribute(target, "__wrapped__")):
        # The wrapper has a class's name and docstring, but passes its arguments to another
        # callable.
        live = []
    found = _informative(
        SignatureOrigin.LIVE,
        live + [parameters.of_live(constructor, True) for constructor in constructors],
    )
    # A signature that was assigned to a function may be only one of its forms.
    if not found or (inspect.isfunction(function) and "__signature__" in vars(function)):
        is_bound = has_self or inspect.ismethod(target)
        overloads = [parameters.of_live(overload, is_bound) for overload in _overloads(function)]
        found += _informative(
            SignatureOrigin.OVERLOAD,
            (overload and parameters.by_convention(overload) for overload in overloads),
        )
    if not found or found[0].origin is not SignatureOrigin.LIVE:
        if reads_stubs and not found:
            found = _informative(SignatureOrigin.STUB, stubs.find(resolved))
        names = {resolved.parts[-1], str(getattr(target, "__name__", "")), "__init__"}
        docs = [doc, inspect.getdoc(function) or ""] if is_class else [doc]
        found += [
            LiveSignature((), SignatureOrigin.DOCSTRING, prose)
            for text in docs
            for prose in _in_docstring(text, names)
        ]
    aliases, self_name = set(words_in_wrappers(function)), ""
    if is_class:
        aliases.update(filter(str.isupper, dir(target)))  # A table may pair their constants.
    elif has_self and inspect.isfunction(inner := origins.unwrap(target)):
        self_name = "".join(inner.__code__.co_varnames[: min(1, inner.__code__.co_argcount)])
        aliases.update(filter(None, [self_name]))
    # Stubs are often written by hand and out of date, so also accept the docstring's parameters.
    if found and found[0].origin is SignatureOrigin.STUB:
        aliases.update(re.findall(r"(?m)^ +(\w+) ?[(:]", doc))
    # A metaclass with a `__call__` in Python decides what the constructor gets.
    call = type(target).__call__
    is_intercepted = inspect.isfunction(call) and (is_class or not is_direct(call))
    return {
        "signatures": tuple(dict.fromkeys(found)),
        "wrapped": hasattr(function, "__wrapped__"),
        "supplied": _supplied_by(function),
        "is_direct": not is_intercepted and all(map(is_direct, (target, *constructors))),
        "bases": tuple(base.__name__ for base in target.__mro__[1:]) if is_class else (),
        "self_name": self_name,
        "is_class_method": inspect.ismethod(target) and target.__self__ is resolved.objects[-2],
        "aliases": tuple(sorted(aliases)),
    }


def _supplied_by(function: Any) -> tuple[str, ...]:
    """Return the parameters for which the function's decorator has a default of its own."""
    if not (inspect.isfunction(function) and hasattr(function, "__wrapped__")):
        return ()
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return names[len(names) - len(function.__defaults__ or ()) :]


def _informative(
    origin: SignatureOrigin, found: Iterable[tuple[LiveParameter, ...] | None]
) -> list[LiveSignature]:
    """Return the signatures that say more than ``(*args, **kwargs)``.

    Among overloads, ``(**kwargs)`` counts as informative too.
    """
    texts = [
        (signature, ", ".join(_STARS.get(p.passing, "") + p.name for p in signature))
        for signature in found
        if signature is not None
    ]
    are_overloads = origin is not SignatureOrigin.LIVE and not all(
        _UNINFORMATIVE.fullmatch(text) for _, text in texts
    )
    return [
        LiveSignature(signature, origin)
        for signature, text in texts
        if not _UNINFORMATIVE.fullmatch(text) or (are_overloads and text.startswith("**"))
    ]


def is_direct(target: Any) -> bool:
    """Return whether the target has no decorator, except those that pass calls on as they are."""
    for _ in range(10):
        if getattr(target, "__signature__", None) is not None:
            return False
        if not hasattr(target, "__wrapped__"):
            return True
        target = getattr(target, "__func__", target)
        module = getattr(target, "__globals__", {}).get("__name__") or type(target).__module__
        is_standard = module in ("contextlib", "functools") and not hasattr(target, "registry")
        if not (is_standard or _only_passes_on(target)):
            return False
        target = target.__wrapped__
    return False


def _only_passes_on(wrapper: Any) -> bool:
    """Return whether all that a wrapper does with its arguments is to call what it wraps."""
    code = wrapper.__code__ if inspect.isfunction(wrapper) else None
    node = origins.statement_of(wrapper) if code else None
    if not (code and node and node.args.vararg and node.args.kwarg) or node.args.kwonlyargs:
        return False
    stars = [node.args.vararg.arg, node.args.kwarg.arg]
    own = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
    arguments = ", ".join([*own, f"*{stars[0]}", f"**{stars[1]}"])
    cells = zip(code.co_freevars, wrapper.__closure__ or (), strict=True)
    passing = {f"{name}({arguments})" for name, cell in cells if _holds(cell, wrapper.__wrapped__)}
    parts = list(ast.walk(node))
    calls = sum(isinstance(part, ast.Call) and ast.unparse(part) in passing for part in parts)
    mentions = sum(isinstance(part, ast.Name) and part.id in stars for part in parts)
    return calls > 0 and mentions == 2 * calls and own in ([], ["self"], ["cls"])


def _holds(cell: Any, value: object) -> bool:
    try:
        return cell.cell_contents is value
    except ValueError:  # The cell is empty.
        return False


def _overloads(function: Any) -> list[Any]:
    # Python 3.10 keeps no overloads; there stubs.find reads them from the source.
    get = getattr(sys.modules.get("typing"), "get_overloads", None)
    try:
        return [getattr(o, "__func__", o) for o in get(function)] if get else []
    except AttributeError:  # A builtin with no module.
        return []


def _in_docstring(doc: str, names: set[str]) -> Iterator[str]:
    """Yield the parameter list of each signature in a docstring.

    A signature counts if it opens the docstring, is numbered by pybind11, or is in a directive.
    """
    either = "|".join(re.escape(name) for name in names if name)
    call = rf"(?:\w+ = )?(?:\w+\.)*(?:{either}) ?\("
    opening = re.match(rf"(?:{call}.*\n?(?:[ \t]+.*\n?)*)*", doc)
    pattern = rf"^[ \t]*(\d+\. |\.\. (?:py:)?(?:function|method|class):: )?{call}"
    for start in re.finditer(pattern, doc, re.MULTILINE):
        if start[1] or (opening and start.start() < opening.end()):
            depth, rest = 1, doc[start.end() : start.end() + 2000]
            for index, character in enumerate(rest):
                if character == "(":
                    depth += 1
                elif character == ")":
                    depth -= 1
                if depth == 0:
                    text = " ".join(rest[:index].replace("\\", "").split())
                    text = re.sub(r"^\$?self\b[^,]*,? ?(/, ?)?", "", text)
                    if not _UNINFORMATIVE.fullmatch(text) and text != "...":
                        yield text
                    break


def words_in_wrappers(function: Any) -> Iterator[str]:
    """Yield the identifiers that a function's decorators hold.

    A decorator may accept them as keywords that no signature shows.
    """
    decorated = origins.definition(function)[0]
    for _ in range(10):
        if not hasattr(function, "__wrapped__") or not inspect.isfunction(function):
            return
        code = function.__code__
        yield from code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        yield from _words(code.co_consts, 4)
        held = []
        for cell in function.__closure__ or ():
            try:
                content = cell.cell_contents
            except ValueError:
                continue
            is_decorator = callable(content) and not inspect.isroutine(content)
            held.append(getattr(content, "__dict__", None) if is_decorator else content)
        # A word that is in no source file may be private to this machine, such as a token.
        sources = [origins.read(path).text for path in (decorated, code.co_filename)]
        yield from (word for word in _words(held, 4) if any(word in text for text in sources))
        function = vars(function)["__wrapped__"]


def _words(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str) and value.isidentifier():
        yield value
    elif depth and isinstance(value, dict):
        yield from _words([*value, *value.values()], depth)
    elif depth and isinstance(value, list | tuple | set | frozenset) and len(value) < 200:
        for item in value:
            yield from _words(item, depth - 1)
