"""Find a module's files without importing it."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec

from ..inherited.copyfrom_bytecode import is_installed
from ..protocol.jobs import Tracing


def _find(name: str) -> ModuleSpec | None:
    top, *rest = name.split(".")
    try:
        spec = find_spec(top)
    except (ImportError, ValueError):
        return None
    for part in rest:
        folders = list(spec.submodule_search_locations or ()) if spec else []
        spec = PathFinder.find_spec(part, folders)
    return spec


def homes(name: str) -> list[str] | None:
    """Return a package's folders or a module's file, or None if the module is not found."""
    spec = _find(name)
    if spec is None:
        return None
    file = [spec.origin] if spec.has_location and spec.origin else []
    return list(spec.submodule_search_locations or ()) or file


def is_loose_module(name: str) -> bool:
    """Return whether the module is a single file that is neither installed nor standard."""
    files = [] if name in sys.modules else [*filter(os.path.isfile, homes(name) or ())]
    standard = os.path.dirname(os.__file__) + os.sep
    return any(not (is_installed(file) or file.startswith(standard)) for file in files)


def is_hidden(top: str) -> bool:
    """Return whether a built-in or already imported module shadows this name on ``sys.path``."""
    spec, loaded = PathFinder.find_spec(top), getattr(sys.modules.get(top), "__file__", None)
    if not (spec and spec.origin and loaded):
        return top in sys.builtin_module_names
    return os.path.realpath(spec.origin) != os.path.realpath(str(loaded))


def stdlib_shadows() -> list[str]:
    """Return the files on ``sys.path`` that have the name of a standard module."""
    standard = os.path.dirname(os.__file__)
    path = [entry for entry in sys.path if is_installed(entry) or not entry.startswith(standard)]
    names: set[str] = set()
    for entry in path:
        try:
            names.update(name.partition(".")[0] for name in os.listdir(entry))
        except OSError:  # A zip archive may hold any module.
            names.update(sys.stdlib_module_names if os.path.isfile(entry) else ())
    specs = (PathFinder.find_spec(name, path) for name in sorted(names & sys.stdlib_module_names))
    return [spec.origin for spec in specs if spec and spec.origin]


def with_companions(name: str, found: list[str]) -> list[str]:
    """Return a module's paths, plus its stubs and the shared libraries beside it in a wheel."""
    stems = [place if os.path.isdir(place) else os.path.splitext(place)[0] for place in found]
    beside = [stem + suffix for stem in stems for suffix in (".libs", ".pyi", "-stubs")]
    stubs = [os.path.join(entry, f"{name}-stubs") for entry in sys.path if os.path.isdir(entry)]
    return [*found, *filter(os.path.exists, dict.fromkeys([*beside, *stubs]))]


def traced(library: str, tracing: Tracing) -> str:
    """Return the folder or file whose code is traced.

    Return "" if the library is not traced, so that any change to it invalidates every result.
    """
    if tracing is Tracing.NEVER or library in sys.stdlib_module_names or library in sys.modules:
        return ""
    found = homes(library) or []
    if len(found) != 1 or not os.path.exists(found[0]):
        return ""
    return "" if tracing is Tracing.WORKING_TREE and is_installed(found[0]) else found[0]
