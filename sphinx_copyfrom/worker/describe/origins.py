"""Find the file and lines where an object is written.

This module runs in the library's interpreter, and also in Sphinx's, for the objects that autodoc
has imported there.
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
    """Return an attribute, or None on any error: mocks and proxies may raise anything."""
    try:
        return getattr(target, name, None)
    except Exception:
        return None


def unwrap(target: Any) -> Any:
    """Return the function behind a property, a method or decorators."""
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
    """Return the lines of a Python file. An unreadable file counts as empty."""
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
    """Return a file's syntax tree, which is empty if the file does not parse."""
    return _tree(read(path))


def statements(path: str) -> Iterator[tuple[str, ast.AST]]:
    """Yield a file's statements at any depth, each after the qualified-name prefix of its scope."""
    stack: list[tuple[str, ast.AST]] = [("", tree(path))]
    while stack:
        scope, node = stack.pop()
        yield scope, node
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            scope += node.name + ("." if isinstance(node, ast.ClassDef) else ".<locals>.")
        parts = ("body", "handlers", "orelse", "finalbody", "cases")
        stack += reversed([(scope, child) for part in parts for child in getattr(node, part, ())])


@functools.cache
def _functions_by_line(path: str) -> dict[int, ast.FunctionDef | ast.AsyncFunctionDef]:
    """Return a file's functions by their first line, which may be a decorator's."""
    kinds = ast.FunctionDef | ast.AsyncFunctionDef
    nodes = (node for _, node in statements(path) if isinstance(node, kinds))
    return {min(part.lineno for part in (node, *node.decorator_list)): node for node in nodes}


def statement_of(function: object) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    """Return the ``def`` of a function, or None if its source is not found."""
    code = attribute(function, "__code__")
    return _functions_by_line(code.co_filename).get(code.co_firstlineno) if code else None


def file_of(module: object) -> str:
    """Return the absolute path of a module's Python source, or ""."""
    path = attribute(module, "__dict__") and vars(module).get("__file__")
    return os.path.abspath(path) if isinstance(path, str) and path.endswith(".py") else ""


def definition(holder: object) -> tuple[str, int]:
    """Return an object's source file and first line, from 1. They are "" and 0 if unknown."""
    target = unwrap(holder)
    if inspect.isfunction(target) and os.path.isfile(target.__code__.co_filename):
        return os.path.abspath(target.__code__.co_filename), target.__code__.co_firstlineno
    if inspect.ismodule(target):
        return file_of(target), 1
    path = file_of(sys.modules.get(str(attribute(target, "__module__"))))
    return _class_definition(target, path) if inspect.isclass(target) else (path, 0)


def _class_definition(cls: type, path: str) -> tuple[str, int]:
    """Return the file and line of a class statement.

    The class's methods reveal its file even if ``__module__`` was rewritten, and tell it apart from
    other classes of the same name.
    """
    functions = (unwrap(member) for member in vars(cls).values() if type(member) in _METHOD_TYPES)
    method_locations = (
        definition(member)
        for member in functions
        if inspect.isfunction(member)
        and member.__qualname__ == f"{cls.__qualname__}.{member.__code__.co_name}"
    )
    for file, method_line in (next(method_locations, ("", 0)), (path, 0)):
        lines = read(file).classes.get(cls.__name__, []) if file else []
        if len(lines) == 1:
            return file, lines[0]
        if named := [
            node
            for scope, node in (statements(file) if lines else ())
            if isinstance(node, ast.ClassDef) and scope + node.name == cls.__qualname__
        ]:
            around = [
                node for node in named if node.lineno <= method_line <= (node.end_lineno or 0)
            ]
            # Of two statements in a row, the later one has replaced the first.
            return file, (around or named)[-1].lineno
    return path, 0


def class_body(cls: type) -> list[ast.stmt]:
    """Return the statements of a class's body, or none if its source is not found."""
    path, line = definition(cls)
    classes = (node for _, node in statements(path) if isinstance(node, ast.ClassDef))
    return next((node.body for node in classes if node.lineno == line), []) if line else []
