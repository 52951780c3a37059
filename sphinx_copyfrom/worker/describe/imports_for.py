"""Work out the import that examples take for granted, without importing other packages."""

from __future__ import annotations

import contextlib
import os
import pkgutil
import re
import sys
from collections import Counter
from types import ModuleType

from ..protocol.imports_for import FindImport, FoundImport
from ..protocol.jobs import Job
from ..scratch import Events, Scratch

_STDLIB_MODULES = sys.stdlib_module_names


def perform(task: FindImport, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit the likeliest import statement for the name."""
    installed = {module.name: module for module in pkgutil.iter_modules()}
    statement = (
        _as_the_library_has_it(task, job.library)
        or (f"import {task.name}" if task.name in installed.keys() - _STDLIB_MODULES else "")
        or _as_a_standard_module(task)
        or _as_an_abbreviation(task, job.library, installed)
    )
    events.emit(FoundImport(statement))


def _fits(value: object, task: FindImport) -> bool:
    """Return whether the value has any of the attributes that the examples read.

    ``tree.query()`` rules out a module ``tree`` without ``query``. One match is enough, because
    some of the attributes may be out of date.
    """
    return not task.attributes or any(hasattr(value, name) for name in task.attributes)


def _as_a_standard_module(task: FindImport) -> str:
    with contextlib.suppress(ImportError):
        if task.name in _STDLIB_MODULES and (
            not task.attributes or _fits(__import__(task.name), task)
        ):
            return f"import {task.name}"
    return ""


def _as_the_library_has_it(task: FindImport, library: str) -> str:
    """Return the import by which most of the library's modules get this name, or ""."""
    name, found = task.name, Counter[str]()
    for module_name, module in sorted(sys.modules.items()):
        if module_name.partition(".")[0] != library or name not in getattr(module, "__dict__", ()):
            continue
        if not _fits(value := vars(module)[name], task):
            continue
        if isinstance(value, ModuleType):
            found[_import_statement(value.__name__, name)] += 1
        elif module_name == library:
            return f"from {library} import {name}"
        else:
            home = getattr(value, "__module__", None)
            is_there = getattr(sys.modules.get(str(home)), name, None) is value
            found[f"from {home if is_there else module_name} import {name}"] += 1
    return found.most_common(1)[0][0] if found else ""


def _as_an_abbreviation(
    task: FindImport, library: str, installed: dict[str, pkgutil.ModuleInfo]
) -> str:
    """Return the import of a package that the name abbreviates and that has the attributes."""
    names = sorted({library, *installed}, key=lambda name: (name != library, len(name), name))
    for name in names if task.attributes else ():
        # One letter stands for too many packages, but may well for the library.
        if not _abbreviates(task.name.lower(), name) or (len(task.name) < 2 and name != library):
            continue
        available = set(dir(sys.modules[name])) if name in sys.modules else _words(installed[name])
        if available.issuperset(task.attributes):
            return _import_statement(name, task.name)
    return ""


def _abbreviates(short: str, name: str) -> bool:
    """Return whether the name starts like ``short``, and has all its letters in order."""
    rest = iter(name)
    return short[0] == name[0] and all(letter in rest for letter in short)


def _words(module: pkgutil.ModuleInfo) -> set[str]:
    """Return the words in a module's source file, as a stand-in for its attributes."""
    stem = os.path.join(getattr(module.module_finder, "path", ""), module.name)
    path = os.path.join(stem, "__init__.py") if module.ispkg else stem + ".py"
    try:
        with open(path, "rb") as file:
            return {word.decode() for word in re.findall(rb"\w+", file.read())}
    except OSError:
        return set()


def _import_statement(module: str, name: str) -> str:
    package, _, last = module.rpartition(".")
    if last != name:
        return f"import {module} as {name}"
    return f"from {package} import {name}" if package else f"import {name}"
