"""An object's docstrings, where they are written, and what they are to be held against."""

from __future__ import annotations

import contextlib
import dis
import inspect
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from ..protocol.describe import ObjectKind, WrittenDocstring
from . import hints, origins, parameters, signatures
from .docstring_search import find_docstring, lender
from .resolve import Trail

_WARNS = re.compile("deprecat|rename", re.IGNORECASE)
#: Every title of a list of parameters, and every field for one, has such a word.
_MAY_LIST = re.compile(r"(?im):(?:param|arg|k)|(?:arg(?:ument)?|param(?:eter)?)s?[*: ]*$")
_DEFINES = re.compile(r"\s*(?:async +)?(?:def|class) ")


def text_of(target: Any) -> str:
    if inspect.isclass(target):
        doc = vars(target).get("__doc__")
        doc = target.__doc__ if doc is not None else None
        return inspect.cleandoc(doc) if isinstance(doc, str) else ""
    return inspect.getdoc(target) or ""


def relative(path: str, trail: Trail) -> str:
    """From the package's name down, which is the same on every machine."""
    folders = vars(trail.objects[0]).get("__path__", [])
    roots = [*map(os.path.dirname, folders), *sorted(sys.path, key=len, reverse=True)]
    root = next((root for root in roots if path.startswith(root + os.sep)), None)
    return (path[len(root) + 1 :] if root else os.path.basename(path)).replace(os.sep, "/")


def locate(text: str, target: Any, trail: Trail) -> WrittenDocstring:
    parent = trail.objects[-2] if len(trail.objects) > 1 else None
    found = find_docstring(text.split("\n"), ".".join(trail.parts), target, parent)
    shifts: list[tuple[int, int]] = []
    for index, line in sorted(found.pairs.items()):
        if not shifts or line + 1 - index != shifts[-1][1] - shifts[-1][0]:
            shifts.append((index, line + 1))
    if not shifts:
        return WrittenDocstring(text)
    first = shifts[0][1]
    header = origins.read(found.path).lines[found.line - 1 : first]
    is_own = (found.path, found.line) == origins.definition(target) and (
        sum(bool(_DEFINES.match(line)) for line in header) == 1 and header[-1][:1].isspace()
    )
    file = relative(found.path, trail)
    qualname = str(origins.attribute(target, "__qualname__"))
    return WrittenDocstring(text, file, found.line or first, tuple(shifts), is_own, qualname)


def with_claims(trail: Trail, target: Any, most: int) -> dict[str, Any]:
    """The fields of ``Facts`` that hold a docstring against its object."""
    texts = [(text_of(target), target, trail)]
    if inspect.isclass(target):
        for name in ("__init__", "__new__"):
            # What a base class says of a constructor that this one overrides does not hold here.
            if inspect.isfunction(maker := getattr(target, name)) and maker.__doc__:
                inside = Trail([*trail.parts, name], [*trail.objects, maker])
                texts.append((text_of(maker), maker, inside))
    if not any(_MAY_LIST.search(text) for text, _, _ in texts):
        return {}
    author = _author(trail, target)
    is_method = signatures.kind(trail) is ObjectKind.METHOD
    has_self = _arguments(origins.unwrap(author))[:1] == ("self",) and not inspect.ismethod(author)
    makers = (target.__init__, target.__new__) if inspect.isclass(target) else ()
    implied = [_implied(each, True) for each in makers] or [_implied(target, is_method)]
    if makers and _package_of(makers[0]) not in ("", _package_of(target)):
        implied.append(iter(_arguments(makers[0])))  # Another package's manual describes them.
    # No stub gives a finding, and the search for one may parse a whole package.
    is_compiled = not origins.definition(target)[1]
    return {
        **signatures.describe(trail, texts[0][0], reads_stubs=is_compiled),
        "docstrings": tuple(locate(text[:most], *rest) for text, *rest in texts if text),
        "written_for": None if author is None else parameters.of_live(author, has_self) or (),
        "also_taken": tuple(sorted(set(_also_taken(target)))),
        "implied": tuple(sorted({name for each in implied for name in each})),
    }


def _package_of(target: Any) -> str:
    return str(getattr(target, "__module__", None) or "").partition(".")[0]


def _author(trail: Trail, target: Any) -> Any:
    """The function whose docstring it has, if that is not its own."""
    if target is not trail.objects[-1]:
        return target
    if target.__doc__ is type(target).__doc__ and not inspect.isclass(target):
        return type(target)  # An instance that can be called shows that of its class.
    owner, name = trail.objects[-2], trail.parts[-1]
    for base in owner.__mro__[:0:-1] if inspect.isclass(owner) else ():
        other = origins.attribute(base, name) if name in vars(base) else None
        is_other = inspect.isroutine(other) and origins.unwrap(other) is not origins.unwrap(target)
        if is_other and other.__doc__ and text_of(other) == text_of(target):
            return other
    return lender(target, ".".join(trail.parts))


def _also_taken(target: Any) -> Iterator[str]:
    """A class's list may describe the call of an instance, or a field that has an alias."""
    if inspect.isclass(target):
        for call in (inspect.getattr_static(target, "__call__", None), type(target).__call__):
            yield from _arguments(origins.unwrap(call))
        if hasattr(target, "__signature__") or not origins.definition(target.__init__)[1]:
            yield from (name for base in target.__mro__ for name in hints.annotations_of(base))


def _implied(function: Any, has_self: bool) -> Iterator[str]:
    """What a decorator adds to the signature or passes in, and what the body warns against."""
    outer = getattr(function, "__func__", function)
    inner = origins.unwrap(outer)
    if not inspect.isfunction(inner):
        return
    for text in inner.__code__.co_consts:
        if (
            isinstance(text, str)
            and text != inner.__doc__
            and "\n" not in text
            and _WARNS.search(text)
        ):
            yield from set(re.findall(r"\w+", text)).intersection(_arguments(inner))
    if inner is outer:
        return
    own = _arguments(inner)
    with contextlib.suppress(TypeError, ValueError):
        yield from set(hints.signature(outer).parameters) - set(inner.__code__.co_varnames)
    if inspect.isfunction(outer) and not hasattr(outer, "__signature__"):
        code = outer.__code__
        # A decorator that only validates holds the names of public parameters too.
        is_retiring = _WARNS.search(" ".join((os.path.basename(code.co_filename), *code.co_names)))
        named = signatures.words_in_wrappers(outer) if is_retiring else code.co_consts
        yield from (each for each in named if isinstance(each, str) and each in own)
        if not code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            yield from set(own) - set(_arguments(outer))
        elif any(step.opname == "LIST_EXTEND" for step in dis.get_instructions(code)):
            # That is how f(first, *args) is compiled.
            yield from own[: 1 + (has_self or inspect.ismethod(function))]


def _arguments(function: Any) -> tuple[str, ...]:
    code = function.__code__ if inspect.isfunction(function) else None
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if code else ()
