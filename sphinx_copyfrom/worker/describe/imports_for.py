"""Work out the import that examples take for granted. No other package is imported to learn it."""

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

_STANDARD = sys.stdlib_module_names


def perform(task: FindImport, job: Job, scratch: Scratch, events: Events) -> None:
    installed = {module.name: module for module in pkgutil.iter_modules()}
    statement = (
        _as_the_library_has_it(task, job.library)
        or (f"import {task.name}" if task.name in installed.keys() - _STANDARD else "")
        or _as_a_standard_module(task)
        or _as_an_abbreviation(task, job.library, installed)
    )
    events.emit(FoundImport(statement))


def _fits(value: object, task: FindImport) -> bool:
    """``tree.query()`` means no module ``tree``. Some attributes may be stale, but not all."""
    return not task.attributes or any(hasattr(value, each) for each in task.attributes)


def _as_a_standard_module(task: FindImport) -> str:
    with contextlib.suppress(ImportError):
        if task.name in _STANDARD and (not task.attributes or _fits(__import__(task.name), task)):
            return f"import {task.name}"
    return ""


def _as_the_library_has_it(task: FindImport, library: str) -> str:
    name, found = task.name, Counter[str]()
    for where, module in sorted(sys.modules.items()):
        if where.partition(".")[0] != library or name not in getattr(module, "__dict__", ()):
            continue
        if not _fits(value := vars(module)[name], task):
            continue
        if isinstance(value, ModuleType):
            found[_import(value.__name__, name)] += 1
        elif where == library:
            return f"from {library} import {name}"
        else:
            home = getattr(value, "__module__", None)
            is_there = getattr(sys.modules.get(str(home)), name, None) is value
            found[f"from {home if is_there else where} import {name}"] += 1
    return found.most_common(1)[0][0] if found else ""


def _as_an_abbreviation(
    task: FindImport, library: str, installed: dict[str, pkgutil.ModuleInfo]
) -> str:
    """The package whose name holds these letters in order, and which has the attributes."""
    names = sorted({library, *installed}, key=lambda name: (name != library, len(name), name))
    for name in names if task.attributes else ():
        # One letter stands for too many packages, but may well for the library.
        if not _abbreviates(task.name.lower(), name) or (len(task.name) < 2 and name != library):
            continue
        has = set(dir(sys.modules[name])) if name in sys.modules else _words(installed[name])
        if has.issuperset(task.attributes):
            return _import(name, task.name)
    return ""


def _abbreviates(short: str, name: str) -> bool:
    rest = iter(name)
    return short[0] == name[0] and all(letter in rest for letter in short)


def _words(module: pkgutil.ModuleInfo) -> set[str]:
    stem = os.path.join(getattr(module.module_finder, "path", ""), module.name)
    try:
        with open(
            os.path.join(stem, "__init__.py") if module.ispkg else stem + ".py", "rb"
        ) as file:
            return {word.decode() for word in re.findall(rb"\w+", file.read())}
    except OSError:
        return set()


def _import(module: str, name: str) -> str:
    package, _, last = module.rpartition(".")
    if last != name:
        return f"import {module} as {name}"
    return f"from {package} import {name}" if package else f"import {name}"
