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

_MOST_OTHER_FILES = 20
_TITLE = re.compile(r"[-=]*|(?:Param|Arg|Return|Raise|Note|Example|SeeAlso)\w*:?")


@dataclass(frozen=True)
class DocstringOrigin:
    #: The docstring's file, else that of its object's definition, else nothing.
    path: str = ""
    #: The line of the definition, from 1, or 0 if it is not known.
    line: int = 0
    #: For each line of the docstring that was found, its index in the file.
    pairs: dict[int, int] = field(default_factory=dict)


def find_docstring(
    lines: Sequence[str], name: str, target: object, parent: object
) -> DocstringOrigin:
    """Where the docstring is written that ``target`` has under a dotted name, in ``parent``."""
    keys = list(map(key, lines))
    wanted = sum(map(bool, keys))
    tried: list[DocstringOrigin] = []
    seen = set()
    for path, line in map(definition, _holders(name, target, parent)):
        if path and (path, line) not in seen:
            seen.add((path, line))
            tried.append(DocstringOrigin(path, line, read(path).find(keys, max(0, line - 1))))
            if len(tried[-1].pairs) == wanted:
                return tried[-1]
    nowhere = DocstringOrigin(tried[0].path, tried[0].line) if tried else DocstringOrigin()
    if all(len(each.pairs) * 2 <= wanted for each in tried):
        paths = _files_with_its_example(lines, name.partition(".")[0])
        tried += (DocstringOrigin(path, 0, read(path).find(keys, 0)) for path in paths)
    best = max(tried, key=lambda each: len(each.pairs), default=nowhere)
    # A few lines in common, such as the titles of sections, may be any docstring's.
    telling = {n for n, each in enumerate(keys) if not _TITLE.fullmatch(each)}
    is_found = len(best.pairs) * 3 > wanted and (not telling or telling & best.pairs.keys())
    return best if is_found else nowhere


def _holders(name: str, target: object, parent: object) -> Iterator[object]:
    """Those in whose definition the docstring may stand. The likeliest come first."""
    holders = [target]
    for base in inspect.getmro(target) if inspect.isclass(target) else ():
        holders += [base, vars(base).get("__init__"), vars(base).get("__new__")]
    for base in inspect.getmro(parent) if inspect.isclass(parent) else ():
        holders += [vars(base).get(name.rpartition(".")[2]), base]
    yield from (each for each in (*holders, parent) if each is not None)
    yield lender(target, name)


def lender(target: object, name: str) -> Any:
    """The function of its package whose docstring it was given, as by ``g.__doc__ = f.__doc__``."""
    doc = attribute(target, "__doc__")
    if not isinstance(doc, str) or not callable(target) or _own_opening(target):
        return None
    found = _by_opening(name.partition(".")[0], len(sys.modules)).get(_opening(doc), [])
    lines = _lines(doc)  # The borrower may have added a note.
    return next((each for each in found if _lines(each.__doc__) <= lines), None)


def _lines(doc: str) -> set[str]:
    return {line.strip() for line in doc.split("\n")}


def _opening(doc: str) -> str:
    return doc.lstrip().partition("\n")[0]


def _own_opening(target: object) -> str:
    """Of a function's docstring, if that is in its code."""
    doc, function = attribute(target, "__doc__"), unwrap(target)
    first = function.__code__.co_consts[:1] if inspect.isfunction(function) else ()
    is_text = first and isinstance(first[0], str) and isinstance(doc, str)
    return _opening(doc) if is_text and _opening(first[0]) == _opening(doc) else ""


@functools.lru_cache(maxsize=1)
def _by_opening(package: str, modules_loaded: int) -> dict[str, list[Any]]:
    members = [each for module in _modules(package) for each in list(vars(module).values())]
    classes = {id(each): each for each in members if issubclass(type(each), type)}
    members += [each for cls in classes.values() for each in vars(cls).values()]
    found: dict[str, list[Any]] = {}
    for each in dict.fromkeys(each for each in members if type(each) is FunctionType):
        if opening := _own_opening(each):
            found.setdefault(opening, []).append(each)
    return found


def _modules(package: str) -> list[Any]:
    """Those that are loaded, and have a source file."""
    names = sorted(each for each in list(sys.modules) if each.partition(".")[0] == package)
    return [module for module in map(sys.modules.get, names) if file_of(module)]


def _files_with_its_example(lines: Sequence[str], package: str) -> list[str]:
    """Compiled and generated objects often get their docstrings from another file."""
    prompts = (line.strip() for line in lines if line.lstrip().startswith(">>> "))
    telling = max(prompts, key=len, default="").encode(errors="replace")
    files = _files_with_examples(package, len(sys.modules)) if telling else {}
    return [path for path, text in files.items() if telling in text][:_MOST_OTHER_FILES]


@functools.lru_cache(maxsize=1)
def _files_with_examples(package: str, modules_loaded: int) -> dict[str, bytes]:
    return {path: text for path in map(file_of, _modules(package)) if (text := _prompts(path))}


@functools.cache
def _prompts(path: str) -> bytes:
    """A file's prompt lines, which are enough to search and far less to search through."""
    try:
        with open(path, "rb") as file:
            return b"\n".join(re.findall(rb">>> .*", file.read()))
    except OSError:
        return b""
