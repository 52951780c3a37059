"""Collect an object's docstrings, their locations, and the parameters to compare them with."""

from __future__ import annotations

import ast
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
from .docstring_search import copied_from, find_docstring
from .resolve import ResolvedName

_DEPRECATION = re.compile("deprecat|rename", re.IGNORECASE)
#: Every title of a list of parameters, and every field for one, has such a word.
_MAY_LIST_PARAMETERS = re.compile(
    r"(?im):(?:param|arg|k)|(?:arg(?:ument)?|param(?:eter)?)s?[*: ]*$"
)
_MAY_LIST_NAMES = re.compile(r"(?im):raises? |^\W*(?:raises|attributes|methods)[*: ]*$")
_MAY_STATE_A_RESULT = re.compile(r"(?im):rtype:|^\W*(?:return|yield)s?[*: ]*$")
_DEFINES = re.compile(r"\s*(?:async +)?(?:def|class) ")


def text_of(target: Any) -> str:
    """Return an object's cleaned docstring. A class does not inherit one."""
    if inspect.isclass(target):
        doc = vars(target).get("__doc__")
        doc = target.__doc__ if doc is not None else None
        return inspect.cleandoc(doc) if isinstance(doc, str) else ""
    return inspect.getdoc(target) or ""


def relative(path: str, resolved: ResolvedName) -> str:
    """Return a path from the package's name down, which is the same on every machine."""
    folders = vars(resolved.objects[0]).get("__path__", [])
    roots = [*map(os.path.dirname, folders), *sorted(sys.path, key=len, reverse=True)]
    root = next((root for root in roots if path.startswith(root + os.sep)), None)
    return (path[len(root) + 1 :] if root else os.path.basename(path)).replace(os.sep, "/")


def locate(text: str, target: Any, resolved: ResolvedName) -> WrittenDocstring:
    """Return the docstring with its file and lines, if they can be found."""
    parent = resolved.objects[-2] if len(resolved.objects) > 1 else None
    found = find_docstring(text.split("\n"), ".".join(resolved.parts), target, parent)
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
    file = relative(found.path, resolved)
    qualname = str(origins.attribute(target, "__qualname__"))
    return WrittenDocstring(text, file, found.line or first, tuple(shifts), is_own, qualname)


def docstring_facts(resolved: ResolvedName, target: Any, max_length: int) -> dict[str, Any]:
    """Return the fields of ``Facts`` that are needed to compare a docstring with its object.

    Return none if no docstring has entries. Docstrings are cut to ``max_length`` characters.
    """
    texts = [(text_of(target), target, resolved)]
    if inspect.isclass(target):
        for name in ("__init__", "__new__"):
            # What a base class says of a constructor that this one overrides does not hold here.
            if inspect.isfunction(constructor := getattr(target, name)) and constructor.__doc__:
                member = ResolvedName([*resolved.parts, name], [*resolved.objects, constructor])
                texts.append((text_of(constructor), constructor, member))
    returns = _return_annotation(target) if _MAY_STATE_A_RESULT.search(texts[0][0]) else ""
    lists = (_MAY_LIST_PARAMETERS, _MAY_LIST_NAMES)
    if not (returns or any(title.search(text) for text, _, _ in texts for title in lists)):
        return {}
    original = _written_for(resolved, target)
    is_method = signatures.kind(resolved) is ObjectKind.METHOD
    has_self = _parameter_names(origins.unwrap(original))[:1] == ("self",) and not inspect.ismethod(
        original
    )
    constructors = (target.__init__, target.__new__) if inspect.isclass(target) else ()
    implied = [_implied(constructor, True) for constructor in constructors] or [
        _implied(target, is_method)
    ]
    if constructors and _package_of(constructors[0]) not in ("", _package_of(target)):
        implied.append(
            iter(_parameter_names(constructors[0]))
        )  # Another package's manual describes them.
    # A stub never leads to a finding here, and the search for one may parse a whole package.
    is_compiled = not origins.definition(target)[1]
    return {
        **signatures.describe(resolved, texts[0][0], reads_stubs=is_compiled),
        "docstrings": tuple(locate(text[:max_length], *rest) for text, *rest in texts if text),
        "written_for": None if original is None else parameters.of_live(original, has_self) or (),
        "returns": returns,
        "also_taken": tuple(sorted(set(_also_taken(target)))),
        "implied": tuple(sorted({name for names in implied for name in names})),
    }


def _return_annotation(target: Any) -> str:
    """Return the source of a function's return annotation, unless a decorator may change it."""
    function = target.__func__ if inspect.ismethod(target) else target
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__"):
        return ""
    node = origins.statement_of(function)
    return ast.unparse(node.returns) if node and node.returns else ""


def _package_of(target: Any) -> str:
    return str(getattr(target, "__module__", None) or "").partition(".")[0]


def _written_for(resolved: ResolvedName, target: Any) -> Any:
    """Return the object that the target's docstring was written for, if that is another object."""
    if target is not resolved.objects[-1]:
        return target
    if target.__doc__ is type(target).__doc__ and not inspect.isclass(target):
        return type(target)  # A callable instance shows the docstring of its class.
    owner, name = resolved.objects[-2], resolved.parts[-1]
    for base in owner.__mro__[:0:-1] if inspect.isclass(owner) else ():
        other = origins.attribute(base, name) if name in vars(base) else None
        is_other = inspect.isroutine(other) and origins.unwrap(other) is not origins.unwrap(target)
        if is_other and other.__doc__ and text_of(other) == text_of(target):
            return other
    return copied_from(target, ".".join(resolved.parts))


def _also_taken(target: Any) -> Iterator[str]:
    """Yield further names that a class's docstring may list as parameters.

    These are the parameters for calling an instance, and the fields, which may have an alias.
    """
    if inspect.isclass(target):
        for call in (inspect.getattr_static(target, "__call__", None), type(target).__call__):
            yield from _parameter_names(origins.unwrap(call))
        if hasattr(target, "__signature__") or not origins.definition(target.__init__)[1]:
            yield from (name for base in target.__mro__ for name in hints.annotations_of(base))


def _implied(function: Any, has_self: bool) -> Iterator[str]:
    """Yield the parameters that a docstring need not describe.

    These are the ones that a decorator adds or passes in, and the ones that are deprecated.
    """
    outer = getattr(function, "__func__", function)
    inner = origins.unwrap(outer)
    if not inspect.isfunction(inner):
        return
    for text in inner.__code__.co_consts:
        if (
            isinstance(text, str)
            and text != inner.__doc__
            and "\n" not in text
            and _DEPRECATION.search(text)
        ):
            yield from set(re.findall(r"\w+", text)).intersection(_parameter_names(inner))
    if inner is outer:
        return
    parameter_names = _parameter_names(inner)
    with contextlib.suppress(TypeError, ValueError):
        yield from set(hints.signature(outer).parameters) - set(inner.__code__.co_varnames)
    if inspect.isfunction(outer) and not hasattr(outer, "__signature__"):
        code = outer.__code__
        # A decorator that only validates holds the names of public parameters too.
        is_deprecating = _DEPRECATION.search(
            " ".join((os.path.basename(code.co_filename), *code.co_names))
        )
        named = signatures.words_in_wrappers(outer) if is_deprecating else code.co_consts
        yield from (word for word in named if isinstance(word, str) and word in parameter_names)
        if not code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
            yield from set(parameter_names) - set(_parameter_names(outer))
        elif any(step.opname == "LIST_EXTEND" for step in dis.get_instructions(code)):
            # A call like f(first, *args) compiles to LIST_EXTEND.
            yield from parameter_names[: 1 + (has_self or inspect.ismethod(function))]


def _parameter_names(function: Any) -> tuple[str, ...]:
    """Return the names of a Python function's parameters, without ``*args`` and ``**kwargs``."""
    code = function.__code__ if inspect.isfunction(function) else None
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount] if code else ()
