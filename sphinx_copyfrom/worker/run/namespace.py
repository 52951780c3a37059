"""Prepare the namespace in which a job's code starts, and find the names that it lacks."""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib
import os
import shutil
import sys
import types
from collections import defaultdict
from importlib.machinery import ModuleSpec
from typing import Any

from ..identifiers import identifiers
from ..protocol.jobs import Job, Raised
from ..protocol.run import Run

_MAX_UNDEFINED_NAMES = 50
#: By module, the names that it has gained from imports that were made ahead of the example, as a
#: package does with each submodule. The example would have copied its names before those imports.
added_early: dict[str, set[str]] = defaultdict(set)
_identifiers = functools.cache(identifiers)


def prepare_namespace(task: Run, job: Job, file: str) -> dict[str, Any]:
    """Make a run's imports, copy its data files, and return its namespace.

    ``file`` holds the statements. An exception from an import or from the library's ``setup`` is
    passed on.
    """
    for name in task.preload:
        # A failure to import the checker's module is reported as `CheckerFailed`.
        if name != task.checker.partition(":")[0]:
            # Autodoc may have had mocks for what a docstring's module imports.
            with contextlib.suppress(Exception) if task.is_bare else contextlib.nullcontext():
                importlib.import_module(name)
    sys.path[:0] = task.path
    if task.subfolder:
        os.makedirs(task.subfolder, exist_ok=True)
        os.chdir(task.subfolder)
    for name, original in task.files:
        with contextlib.suppress(OSError):  # The example then fails as it would without the file.
            os.makedirs(os.path.dirname(name) or os.curdir, exist_ok=True)
            shutil.copyfile(original, name)
    if task.is_bare:
        names = run_setup({}, job)
        vars(main_module()).update(names)  # For a checker that the setup makes.
        return names
    is_script = task.is_script or any(code.is_script for code in task.statements)
    has_main_guard = any("__main__" in code.source for code in task.statements)
    script = file if is_script or has_main_guard else ""
    library = job.library if task.binds_library else ""
    module = main_module(library, task.names_from, script, is_script)
    return run_setup(vars(module), job)


def run_setup(names: dict[str, Any], job: Job) -> dict[str, Any]:
    """Run the library's ``setup`` code in a namespace, and return the namespace."""
    exec(compile(job.setup, "<setup>", "exec", dont_inherit=True), names)
    return names


def main_module(
    library: str = "", names_from: str = "", script: str = "", is_script: bool = False
) -> types.ModuleType:
    """Install and return a new ``__main__``, where pickle and multiprocessing find definitions.

    The module binds ``library`` and the globals of the module ``names_from``. ``script`` is
    the file that multiprocessing runs again in a new process.
    """
    # multiprocessing needs the script as the module's `__file__` attribute. Under doctest, the
    # global `__file__` is the library's file, so a property gives the attribute another value.
    module_type: type = types.ModuleType
    if script and not is_script:
        module_type = type("module", (types.ModuleType,), {"__file__": property(lambda _: script)})
    module: types.ModuleType = module_type("__main__")
    names = vars(module)
    if library:
        names[library] = sys.modules[library]
    if names_from:
        held, hidden = vars(importlib.import_module(names_from)), added_early[names_from]
        names.update({name: held[name] for name in held if name not in hidden} if hidden else held)
    for name in ("__getattr__", "__dir__", "__path__"):
        names.pop(name, None)
    # multiprocessing's "spawn" runs the main file again, unless the spec is named "__main__".
    # A relative import compares the spec's parent with `__package__`.
    spec = type("ModuleSpec", (ModuleSpec,), {"parent": names["__package__"] or ""})
    names.update(__name__="__main__", __loader__=None, __spec__=spec("__main__", None))
    if script:
        file = script if is_script else names.get("__file__", script)
        names.update(__file__=file, __spec__=None)
    sys.modules["__main__"] = module
    return module


def undefined_names(
    error: Raised, sources: list[str], namespace: dict[str, Any]
) -> tuple[str, ...]:
    """Return all the names that an example lacks after a ``NameError``, for one piece of advice.

    Return none if the name in the error is one that the example itself should have bound.
    """
    if not error.text.startswith("NameError: name '"):
        return ()
    names = _identifiers(*sources)
    free = [name for name in names.free if name not in namespace and name not in vars(builtins)]
    uses = [
        *free,
        *(f"{name}.{attribute}" for name in free for attribute in names.attributes_of(name)),
    ]
    return tuple(uses[:_MAX_UNDEFINED_NAMES]) if error.text.split("'")[1] in free else ()
