"""Find the file and lines of a docstring, which need not be in its object's definition."""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from .alignment import key
from .origins import attribute, definition, file_of, read, unwrap

_MAX_OTHER_FILES = 20
_TITLE = re.compile(r"[-=]*|(?:Param|Arg|Return|Raise|Note|Example|SeeAlso)\w*:?")


@dataclass(frozen=True)
class DocstringOrigin:
    """Where a docstring is written."""

    #: The docstring's file, or else the file of its object's definition, or else "".
    path: str = ""
    #: The line of the definition, from 1, or 0 if it is not known.
    line: int = 0
    #: For each line of the docstring that was found, its index in the file.
    pairs: dict[int, int] = field(default_factory=dict)


def find_docstring(
    lines: Sequence[str], name: str, target: object, parent: object
) -> DocstringOrigin:
    """Find where the docstring with these lines is written.

    The docstring is that of ``target``, which has the dotted ``name`` and is a member of
    ``parent``.
    """
    keys = list(map(key, lines))
    wanted = sum(map(bool, keys))
    candidates: list[DocstringOrigin] = []
    seen = set()
    for path, line in map(definition, _holders(name, target, parent)):
        if path and (path, line) not in seen:
            seen.add((path, line))
            candidates.append(DocstringOrigin(path, line, read(path).find(keys, max(0, line - 1))))
            if len(candidates[-1].pairs) == wanted:
                return candidates[-1]
    not_found = (
        DocstringOrigin(candidates[0].path, candidates[0].line) if candidates else DocstringOrigin()
    )
    if all(len(origin.pairs) * 2 <= wanted for origin in candidates):
        paths = _files_with_its_example(lines, name.partition(".")[0])
        candidates += (DocstringOrigin(path, 0, read(path).find(keys, 0)) for path in paths)
    best = max(candidates, key=lambda origin: len(origin.pairs), default=not_found)
    # A few lines in common, such as the titles of sections, may be any docstring's.
    distinctive = {n for n, line_key in enumerate(keys) if not _TITLE.fullmatch(line_key)}
    is_found = len(best.pairs) * 3 > wanted and (not distinctive or distinctive & best.pairs.keys())
    return best if is_found else not_found


def _holders(name: str, target: object, parent: object) -> Iterator[object]:
    """Yield the objects whose definition may contain the docstring, the likeliest first."""
    holders = [target]
    for base in inspect.getmro(target) if inspect.isclass(target) else ():
        holders += [base, vars(base).get("__init__"), vars(base).get("__new__")]
    for base in inspect.getmro(parent) if inspect.isclass(parent) else ():
        holders += [vars(base).get(name.rpartition(".")[2]), base]
    yield from (holder for holder in (*holders, parent) if holder is not None)
    yield copied_from(target, name)


def copied_from(target: object, name: str) -> Any:
    """Return the function whose docstring the target was given, as by ``g.__doc__ = f.__doc__``.

    Only the package of ``name`` is searched. Return None if there is no such function.
    """
    doc = attribute(target, "__doc__")
    if not isinstance(doc, str) or not callable(target) or _written_first_line(target):
        return None
    found = _functions_by_first_line(name.partition(".")[0], len(sys.modules)).get(
        _first_line(doc), []
    )
    lines = _lines(doc)  # The target may have added a note to the docstring.
    return next((function for function in found if _lines(function.__doc__) <= lines), None)


def _lines(doc: str) -> set[str]:
    return {line.strip() for line in doc.split("\n")}


def _first_line(doc: str) -> str:
    return doc.lstrip().partition("\n")[0]


def _written_first_line(target: object) -> str:
    """Return the first line of a function's docstring if it is written in its code, or else ""."""
    doc, function = attribute(target, "__doc__"), unwrap(target)
    first = function.__code__.co_consts[:1] if inspect.isfunction(function) else ()
    is_text = first and isinstance(first[0], str) and isinstance(doc, str)
    return _first_line(doc) if is_text and _first_line(first[0]) == _first_line(doc) else ""


@functools.lru_cache(maxsize=1)
def _functions_by_first_line(package: str, modules_loaded: int) -> dict[str, list[Any]]:
    """Index a package's functions by the first line of their docstrings.

    ``modules_loaded`` serves only to invalidate the cache.
    """
    members = [member for module in _modules(package) for member in list(vars(module).values())]
    classes = {id(member): member for member in members if issubclass(type(member), type)}
    members += [member for cls in classes.values() for member in vars(cls).values()]
    found: dict[str, list[Any]] = {}
    for member in dict.fromkeys(member for member in members if type(member) is FunctionType):
        if first_line := _written_first_line(member):
            found.setdefault(first_line, []).append(member)
    return found


def _modules(package: str) -> list[Any]:
    """Return the package's modules that are loaded and have a source file."""
    names = sorted(name for name in list(sys.modules) if name.partition(".")[0] == package)
    return [module for module in map(sys.modules.get, names) if file_of(module)]


def _files_with_its_example(lines: Sequence[str], package: str) -> list[str]:
    """Return the package's files that contain the docstring's longest prompt line.

    Compiled and generated objects often get their docstrings from another file.
    """
    prompts = (line.strip() for line in lines if line.lstrip().startswith(">>> "))
    longest = max(prompts, key=len, default="").encode(errors="replace")
    files = _files_with_examples(package, len(sys.modules)) if longest else {}
    return [path for path, text in files.items() if longest in text][:_MAX_OTHER_FILES]


@functools.lru_cache(maxsize=1)
def _files_with_examples(package: str, modules_loaded: int) -> dict[str, bytes]:
    return {path: text for path in map(file_of, _modules(package)) if (text := _prompts(path))}


@functools.cache
def _prompts(path: str) -> bytes:
    """Return only a file's prompt lines, which are much faster to search than the whole file."""
    try:
        with open(path, "rb") as file:
            return b"\n".join(re.findall(rb">>> .*", file.read()))
    except OSError:
        return b""
