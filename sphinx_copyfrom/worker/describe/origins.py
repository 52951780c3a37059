"""Find the file and lines where an object and its docstring are written.

It serves the library's interpreter, and Sphinx's for the objects that autodoc has imported there.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import os
import re
import sys
import tokenize
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from .alignment import SourceLines, key

_MOST_OTHER_FILES = 20
_TITLE = re.compile(r"[-=]*|(?:Param|Arg|Return|Raise|Note|Example|SeeAlso)\w*:?")
_METHOD_TYPES = (FunctionType, property, classmethod, staticmethod)


@dataclass(frozen=True)
class DocstringOrigin:
    #: The docstring's file, else that of its object's definition, else nothing.
    path: str = ""
    #: The line of the definition, from 1, or 0 if it is not known.
    line: int = 0
    #: For each line of the docstring that was found, its index in the file.
    pairs: dict[int, int] = field(default_factory=dict)


def attribute(target: object, name: str) -> Any:
    """Documented objects include mocks and proxies, whose attributes may raise anything."""
    try:
        return getattr(target, name, None)
    except Exception:
        return None


def unwrap(target: Any) -> Any:
    """The function behind a property, a method or decorators."""
    with contextlib.suppress(Exception):
        if isinstance(target, property):
            target = target.fget
        elif isinstance(target, functools.cached_property):
            target = target.func
        if not inspect.isclass(target):
            return inspect.unwrap(target.__func__ if inspect.ismethod(target) else target)
    return target


@functools.lru_cache(maxsize=32)
def read(path: str) -> SourceLines:
    try:
        with tokenize.open(path) as file:
            return SourceLines(file.read())
    except (OSError, SyntaxError, UnicodeError):
        return SourceLines("")


@functools.lru_cache(maxsize=8)
def _tree(source: SourceLines) -> ast.Module:
    try:
        return ast.parse(source.text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def tree(path: str) -> ast.Module:
    return _tree(read(path))


def statements(path: str) -> Iterator[tuple[str, ast.AST]]:
    """At any depth, each with what comes before its name in a qualified name."""
    waiting: list[tuple[str, ast.AST]] = [("", tree(path))]
    while waiting:
        scope, node = waiting.pop()
        yield scope, node
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            scope += node.name + ("." if isinstance(node, ast.ClassDef) else ".<locals>.")
        parts = ("body", "handlers", "orelse", "finalbody", "cases")
        waiting += reversed([(scope, each) for part in parts for each in getattr(node, part, ())])


def file_of(module: object) -> str:
    path = attribute(module, "__dict__") and vars(module).get("__file__")
    return os.path.abspath(path) if isinstance(path, str) and path.endswith(".py") else ""


def definition(holder: object) -> tuple[str, int]:
    """Its source file or nothing, and its line from 1, or 0 if that is not known."""
    target = unwrap(holder)
    if inspect.isfunction(target) and os.path.isfile(target.__code__.co_filename):
        return os.path.abspath(target.__code__.co_filename), target.__code__.co_firstlineno
    if inspect.ismodule(target):
        return file_of(target), 1
    path = file_of(sys.modules.get(str(attribute(target, "__module__"))))
    return _of_class(target, path) if inspect.isclass(target) else (path, 0)


def _of_class(cls: type, path: str) -> tuple[str, int]:
    """Its methods tell its file under a rewritten ``__module__``, and it from its namesakes."""
    functions = (unwrap(each) for each in vars(cls).values() if type(each) in _METHOD_TYPES)
    own = (
        definition(each)
        for each in functions
        if inspect.isfunction(each)
        and each.__qualname__ == f"{cls.__qualname__}.{each.__code__.co_name}"
    )
    for file, inside in (next(own, ("", 0)), (path, 0)):
        lines = read(file).classes.get(cls.__name__, []) if file else []
        if len(lines) == 1:
            return file, lines[0]
        if named := [
            node
            for scope, node in (statements(file) if lines else ())
            if isinstance(node, ast.ClassDef) and scope + node.name == cls.__qualname__
        ]:
            around = [node for node in named if node.lineno <= inside <= (node.end_lineno or 0)]
            # Of two statements in a row, the later one has replaced the first.
            return file, (around or named)[-1].lineno
    return path, 0


def class_body(cls: type) -> list[ast.stmt]:
    path, line = definition(cls)
    classes = (node for _, node in statements(path) if isinstance(node, ast.ClassDef))
    return next((node.body for node in classes if node.lineno == line), []) if line else []


def find_docstring(
    lines: Sequence[str], name: str, target: object, parent: object
) -> DocstringOrigin:
    """Where the docstring is written that ``target`` has under a dotted name, in ``parent``."""
    keys = list(map(key, lines))
    wanted = sum(map(bool, keys))
    tried: list[DocstringOrigin] = []
    seen = set()
    for path, line in map(definition, _holders(name.rpartition(".")[2], target, parent)):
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


def _holders(member: str, target: object, parent: object) -> Iterator[object]:
    """Those in whose definition the docstring may stand. The likeliest come first."""
    holders = [target]
    for base in inspect.getmro(target) if inspect.isclass(target) else ():
        holders += [base, vars(base).get("__init__"), vars(base).get("__new__")]
    for base in inspect.getmro(parent) if inspect.isclass(parent) else ():
        holders += [vars(base).get(member), base]
    return (each for each in (*holders, parent) if each is not None)


def _files_with_its_example(lines: Sequence[str], package: str) -> list[str]:
    """Compiled and generated objects often get their docstrings from another file."""
    prompts = (line.strip() for line in lines if line.lstrip().startswith(">>> "))
    telling = max(prompts, key=len, default="").encode(errors="replace")
    files = _files_with_examples(package, len(sys.modules)) if telling else {}
    return [path for path, text in files.items() if telling in text][:_MOST_OTHER_FILES]


@functools.lru_cache(maxsize=1)
def _files_with_examples(package: str, modules_loaded: int) -> dict[str, bytes]:
    names = sorted(each for each in list(sys.modules) if each.partition(".")[0] == package)
    paths = filter(None, (file_of(sys.modules.get(name)) for name in names))
    return {path: text for path in paths if (text := _prompts(path))}


@functools.cache
def _prompts(path: str) -> bytes:
    """A file's prompt lines, which are enough to search and far less to search through."""
    try:
        with open(path, "rb") as file:
            return b"\n".join(re.findall(rb">>> .*", file.read()))
    except OSError:
        return b""
