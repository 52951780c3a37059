"""List the docstrings of a module's public objects, as autodoc would show them."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..protocol.describe import ListedObject
from .definitions import LiveObject
from .origins import attribute

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def listed_in(module: ModuleType) -> Iterator[ListedObject]:
    file = Path(str(attribute(module, "__file__")))
    for what, name, cls, target in _objects(module, file):
        doc = attribute(target, "__doc__")
        if not (isinstance(doc, str) and doc.strip()):
            yield ListedObject(what, name, cls)
            continue
        lines = (*inspect.cleandoc(doc).splitlines(), "")
        live = LiveObject(name, target, lines)
        origin = live.origin
        path = origin.path and os.path.relpath(origin.path, file.parent)
        about = live.label, live.module, live.lender
        yield ListedObject(
            what, name, cls, lines, *about, path, origin.line, (*origin.pairs.items(),)
        )


def _objects(module: ModuleType, file: Path) -> Iterator[tuple[str, str, str, object]]:
    """Each as autodoc would announce it: its kind, its name, its class's name, and itself."""
    yield "module", module.__name__, "", module
    listed = vars(module).get("__all__")
    for name, target in _named(module):
        is_public = name in listed if isinstance(listed, list | tuple) else name[0] != "_"
        if is_public and callable(target) and _is_defined_in(module, file, name, target):
            yield from _with_members(_public_module(module.__name__, name, target), name, target)


def _named(owner: object) -> list[tuple[str, Any]]:
    """Code that fills a namespace may use keys that are no names."""
    return [(k, v) for k, v in vars(owner).items() if isinstance(k, str) and k.isidentifier()]


def _is_defined_in(module: ModuleType, file: Path, name: str, target: object) -> bool:
    if not (inspect.isclass(target) or isinstance(attribute(target, "__name__"), str)):
        return False  # An instance has only its class's docstring.
    owner = attribute(target, "__module__")
    if owner == module.__name__:
        return attribute(target, "__name__") == name or name in _defined(file)
    if not isinstance(owner, str) or owner.partition(".")[0] != module.__name__.partition(".")[0]:
        return owner is None and name in _defined(file)
    # A compiled object has no file of its own, so it goes with the module that offers it.
    if not _has_source(owner):
        return _public_module(owner, name, target) in (owner, module.__name__)
    # A decorator may have rewritten __module__.
    return attribute(target, "__name__") == name and name in _defined(file)


def _has_source(module: str) -> bool:
    return _source_of(Path(str(attribute(sys.modules.get(module), "__file__")))).is_file()


def _source_of(file: Path) -> Path:
    """Return a module's source file. Cython and mypyc leave it beside what they have compiled."""
    return file.with_name(f"{file.name.partition('.')[0]}.py")


@functools.cache
def _defined(file: Path) -> set[str]:
    try:
        body = ast.parse(_source_of(file).read_bytes()).body
    except OSError:
        return set()
    return {each.name for each in body if isinstance(each, _DEFINITIONS)}


def _public_module(module: str, name: str, target: object) -> str:
    """An object of a private module goes by the name that a package above gives it."""
    parts = module.split(".")
    public = next((n for n, part in enumerate(parts) if part[0] == "_"), 0)
    above = (".".join(parts[:length]) for length in range(public, 0, -1))
    return next(
        (each for each in above if attribute(sys.modules.get(each), name) is target), module
    )


def _with_members(module: str, name: str, target: Any) -> Iterator[tuple[str, str, str, object]]:
    if not inspect.isclass(target):
        yield "function", f"{module}.{name}", "", target
        return
    yield "class", f"{module}.{name}", name, target
    for key, member in _named(target):
        if key[0] == "_" and not (key.endswith("__") and inspect.isfunction(member)):
            continue
        shown = f"{module}.{name}.{key}"
        if inspect.isclass(member):
            if member.__qualname__ == f"{target.__qualname__}.{key}":
                yield from _with_members(module, f"{name}.{key}", member)
        elif isinstance(member, property | functools.cached_property):
            yield "property", shown, name, member
        elif inspect.isroutine(member) and _has_own_docstring(target, key):
            yield "method", shown, name, attribute(target, key)


def _has_own_docstring(cls: type, key: str) -> bool:
    """Not a method that ``dataclass``, ``Enum`` or ``attrs`` has put there."""
    method = attribute(cls, key)
    file = attribute(attribute(method, "__code__"), "co_filename") or ""
    package = str(attribute(method, "__module__") or cls.__module__).partition(".")[0]
    return not file.startswith("<") and package == cls.__module__.partition(".")[0]
