"""The files in which the docstring of an object that autodoc has imported may be written."""

from __future__ import annotations

import contextlib
import functools
import inspect
import os
import re
import sys
import tokenize
from collections.abc import Iterator
from typing import Any

from .alignment import SourceLines

#: A file's size and times. They tell of an edit even if it set the file's time back.
Stamp = tuple[int, ...]


def stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read(path: str) -> SourceLines:
    return _read(path, stamp(path))


@functools.lru_cache(maxsize=32)
def _read(path: str, _: Stamp) -> SourceLines:
    try:
        with tokenize.open(path) as file:
            return SourceLines(file.read().split("\n"))
    except (OSError, SyntaxError, UnicodeError):
        return SourceLines([])


def attribute(target: object, name: str) -> Any:
    """Documented objects include mocks and proxies, whose attributes may raise anything."""
    try:
        return getattr(target, name, None)
    except Exception:
        return None


def module_of(name: str, target: object) -> str:
    """The module whose names doctest would give to the object's examples."""
    if inspect.ismodule(target):
        return target.__name__
    function = _unwrapped(target)
    if inspect.isclass(function) or inspect.isroutine(function):
        module = attribute(function, "__module__")
        if isinstance(module, str) and module in sys.modules:
            return module
    parent = _parent(name)
    module = attribute(parent, "__name__" if inspect.ismodule(parent) else "__module__")
    return module if isinstance(module, str) else name.partition(".")[0]


def candidates(name: str, target: object) -> Iterator[tuple[str, int]]:
    """Files with the line, from 0, after which to look. The likeliest come first."""
    parent, last = _parent(name), name.rpartition(".")[2]
    holders = [target]
    for base in inspect.getmro(target) if inspect.isclass(target) else ():
        holders += [base, vars(base).get("__init__"), vars(base).get("__new__")]
    for base in inspect.getmro(parent) if inspect.isclass(parent) else ():
        holders += [vars(base).get(last), base]
    for holder in (*holders, parent):
        if holder is not None and (found := _definition(holder)):
            yield found


def files_of_package(name: str) -> Iterator[str]:
    """Compiled and generated objects often get their docstrings from another of these."""
    top = name.partition(".")[0]
    for module in sorted(each for each in list(sys.modules) if each.partition(".")[0] == top):
        if path := _file(sys.modules.get(module)):
            yield path


def _parent(name: str) -> object:
    parts = name.split(".")[:-1]
    for length in range(len(parts), 0, -1):
        if (module := sys.modules.get(".".join(parts[:length]))) is not None:
            return functools.reduce(attribute, parts[length:], module)
    return None


def _unwrapped(target: Any) -> Any:
    with contextlib.suppress(Exception):
        if isinstance(target, property):
            target = target.fget
        elif isinstance(target, functools.cached_property):
            target = target.func
        if not inspect.isclass(target):
            return inspect.unwrap(target.__func__ if inspect.ismethod(target) else target)
    return target


def _file(module: object) -> str:
    path = attribute(module, "__dict__") and vars(module).get("__file__")
    return os.path.abspath(path) if isinstance(path, str) and path.endswith(".py") else ""


def _definition(holder: object) -> tuple[str, int] | None:
    target = _unwrapped(holder)
    if inspect.isfunction(target) and os.path.isfile(target.__code__.co_filename):
        return os.path.abspath(target.__code__.co_filename), target.__code__.co_firstlineno - 1
    is_module = inspect.ismodule(target)
    path = _file(target if is_module else sys.modules.get(str(attribute(target, "__module__"))))
    if path and inspect.isclass(target):
        return path, _class_lines(read(path)).get(target.__name__, 0)
    return (path, 0) if path else None


@functools.lru_cache(maxsize=32)
def _class_lines(source: SourceLines) -> dict[str, int]:
    lines = ((n, line) for n, line in enumerate(source.lines) if "class " in line)
    return {found[1]: n for n, line in lines if (found := re.match(r"\s*class (\w+)", line))}
