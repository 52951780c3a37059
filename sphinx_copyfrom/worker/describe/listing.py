"""List the docstrings of a module's public objects, as autodoc would show them."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..protocol.describe import ListedObject
from .definitions import LiveObject
from .origins import attribute

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


#: An object as autodoc announces it: its kind, its name, its class's name, and the object itself.
_Member = tuple[str, str, str, object]


def listed_in(module: ModuleType) -> Iterator[ListedObject]:
    """Yield the module itself, and the public objects that it defines."""
    file = Path(str(attribute(module, "__file__")))
    members: list[_Member] = [("module", module.__name__, "", module)]
    for name, target in _public(module):
        if _is_defined_in(module, file, name, target):
            members += _with_members(_public_module(module.__name__, name, target), name, target)
    return _listed(members, module.__name__)


def listed_under(name: str, target: Any, parent: object) -> Iterator[ListedObject]:
    """Yield an object and its members. A module also has those that its ``__all__`` lists."""
    scope, _, last = name.rpartition(".")
    if inspect.ismodule(target):
        members: list[_Member] = [("module", name, "", target)]
        for key, member in _public(target):
            owner = str(attribute(member, "__module__"))
            only_if_collected = "__all__" in vars(target) and _top_level(owner) == _top_level(name)
            if (owner == target.__name__ or only_if_collected) and _has_a_name(member):
                members += _with_members(name, key, member)
        return _listed(members, name)
    if inspect.isclass(parent) and not inspect.isclass(target):
        module, _, cls = scope.rpartition(".")
        is_property = isinstance(target, property | functools.cached_property)
        kind = "method" if inspect.isroutine(target) and not is_property else "property"
        return _listed(
            [(kind, name, cls, target)] if is_property or _has_a_name(target) else [], module
        )
    return _listed(_with_members(scope, last, target) if _has_a_name(target) else [], scope)


def _listed(members: Iterable[_Member], module: str) -> Iterator[ListedObject]:
    folder = _folder_of(module)
    for what, name, cls, target in members:
        scope = f"{module}.{cls}" if cls else module
        doc = attribute(target, "__doc__")
        if not (isinstance(doc, str) and doc.strip()):
            yield ListedObject(what, name, scope)
            continue
        lines = (*inspect.cleandoc(doc).splitlines(), "")
        live = LiveObject(name, target, lines)
        origin = live.origin
        path = os.path.relpath(origin.path, folder) if origin.path else ""
        about = live.label, live.module, live.lender
        yield ListedObject(
            what, name, scope, lines, *about, path, origin.line, (*origin.pairs.items(),)
        )


def _folder_of(module: str) -> Path:
    """Return the folder from which a module's top-level package was imported."""
    while module not in sys.modules and "." in module:
        module = module.rpartition(".")[0]
    loaded = sys.modules.get(module)
    folders = list(attribute(loaded, "__path__") or ())
    own = Path(folders[0] if folders else str(attribute(loaded, "__file__")))
    return own.parents[min(module.count("."), len(own.parents) - 1)]


def _top_level(name: str) -> str:
    return name.partition(".")[0]


def _public(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """Yield the name and the value of each public callable of a module."""
    listed = vars(module).get("__all__")
    for name, target in _named(module):
        is_public = name in listed if isinstance(listed, list | tuple) else name[0] != "_"
        if is_public and callable(target):
            yield name, target


def _has_a_name(target: object) -> bool:
    """Return whether it is a class or a function. An instance has only its class's docstring."""
    return inspect.isclass(target) or isinstance(attribute(target, "__name__"), str)


def _named(owner: object) -> list[tuple[str, Any]]:
    """Return the attributes of an object. Code that fills a namespace may use other keys too."""
    return [(k, v) for k, v in vars(owner).items() if isinstance(k, str) and k.isidentifier()]


def _is_defined_in(module: ModuleType, file: Path, name: str, target: object) -> bool:
    if not _has_a_name(target):
        return False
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
    """Return the package above a private module that offers the object, or else the module."""
    parts = module.split(".")
    public = next((n for n, part in enumerate(parts) if part[0] == "_"), 0)
    above = (".".join(parts[:length]) for length in range(public, 0, -1))
    return next(
        (each for each in above if attribute(sys.modules.get(each), name) is target), module
    )


def _with_members(module: str, name: str, target: Any) -> Iterator[_Member]:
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
    """Return whether the class's author wrote a method, and not ``dataclass`` or ``Enum``."""
    method = attribute(cls, key)
    file = attribute(attribute(method, "__code__"), "co_filename") or ""
    package = str(attribute(method, "__module__") or cls.__module__).partition(".")[0]
    return not file.startswith("<") and package == cls.__module__.partition(".")[0]
