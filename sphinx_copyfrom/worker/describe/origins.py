"""Find the file and lines where an object is written.

It serves the library's interpreter, and Sphinx's for the objects that autodoc has imported there.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import os
import sys
import tokenize
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from .alignment import SourceLines

_METHOD_TYPES = (FunctionType, property, classmethod, staticmethod)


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
