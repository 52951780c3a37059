"""The names and the surroundings with which a job's code starts."""

from __future__ import annotations

import contextlib
import importlib
import os
import shutil
import sys
import types
from importlib.machinery import ModuleSpec
from typing import Any

from ..protocol.jobs import Job
from ..protocol.run import Run


def of_run(task: Run, job: Job, file: str) -> dict[str, Any]:
    """``file`` holds the statements. Raises what importing or the library's ``setup`` does."""
    for name in task.preload:
        if name != task.checker.partition(":")[0]:  # Its failure is told as the checker's.
            # Autodoc may have had mocks for what a docstring's module imports.
            with contextlib.suppress(*[Exception] * task.is_bare):
                importlib.import_module(name)
    sys.path[:0] = task.path
    for name, original in task.files:
        with contextlib.suppress(OSError):  # The example then fails as it would without the file.
            os.makedirs(os.path.dirname(name) or os.curdir, exist_ok=True)
            shutil.copyfile(original, name)
    if task.is_bare:
        names = after_setup({}, job)
        vars(main_module()).update(names)  # For a checker that the setup makes.
        return names
    is_script = task.is_script or any(each.is_script for each in task.statements)
    has_guard = any("__main__" in each.source for each in task.statements)
    script = file if is_script or has_guard else ""
    module = main_module(job.library * task.binds_library, task.names_from, script, is_script)
    return after_setup(vars(module), job)


def after_setup(names: dict[str, Any], job: Job) -> dict[str, Any]:
    exec(compile(job.setup, "<setup>", "exec", dont_inherit=True), names)
    return names


def main_module(
    library: str = "", names_from: str = "", script: str = "", is_script: bool = False
) -> types.ModuleType:
    """A real ``__main__`` module, where pickle and so multiprocessing can find definitions."""
    # multiprocessing asks the module for its file. Under doctest the name is the library's file.
    own = {"__file__": property(lambda _: script)}
    kind = (
        type("module", (types.ModuleType,), own) if script and not is_script else types.ModuleType
    )
    module: types.ModuleType = kind("__main__")
    names = vars(module)
    if library:
        names[library] = sys.modules[library]
    if names_from:
        names.update(vars(importlib.import_module(names_from)))
    for name in ("__getattr__", "__dir__", "__path__"):
        names.pop(name, None)
    # multiprocessing's "spawn" runs the main file again, unless the spec is named "__main__".
    # A relative import holds its parent against `__package__`.
    spec = type("ModuleSpec", (ModuleSpec,), {"parent": names["__package__"] or ""})
    names.update(__name__="__main__", __loader__=None, __spec__=spec("__main__", None))
    if script:
        file = script if is_script else names.get("__file__", script)
        names.update(__file__=file, __spec__=None)
    sys.modules["__main__"] = module
    return module
