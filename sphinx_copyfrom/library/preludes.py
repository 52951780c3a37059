"""Find the steps that a job begins with, which a parent process can make before the fork."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, takewhile

from ..worker.protocol.forks import Import, Prelude, SharedCall
from ..worker.protocol.jobs import Job
from ..worker.protocol.run import Run

_PYTEST = "runners.pytest_session"


def first_imports(job: Job) -> Iterator[Prelude]:
    """Yield the imports that the job begins with, in their order."""
    task = job.task
    if isinstance(task, Run) and task.pytest:
        yield SharedCall(_PYTEST, "start", (task.pytest.collection_root,))
        yield from map(Import, _with_parents(task.pytest.module) if task.pytest.module else ())
    for module in task.preload:
        yield from map(Import, _with_parents(module))
    if isinstance(task, Run):
        if task.names_from:
            yield from map(Import, _with_parents(task.names_from))
        # A statement that needs a flag may not run at all.
        certain = takewhile(lambda statement: not statement.needs, task.statements)
        sources = [job.setup, *(statement.source for statement in certain)]
        for number, source in enumerate(sources):
            steps, has_only_imports = _leading_imports(source, is_captured=number > 0)
            yield from steps
            if not has_only_imports:
                return


def collection(job: Job) -> Prelude | None:
    """Return the step in which pytest collects the job's file, or None without pytest.

    The step comes after the imports, so that the examples of many files can share the imports.
    """
    if not (isinstance(job.task, Run) and job.task.pytest):
        return None
    return SharedCall(_PYTEST, "collect", (replace(job.task.pytest, left_out=()),))


def _with_parents(module: str) -> Iterator[str]:
    """Yield ``a``, ``a.b`` and ``a.b.c`` for the module ``a.b.c``."""
    return accumulate(module.split("."), "{}.{}".format)


@functools.lru_cache(maxsize=1000)
def _leading_imports(source: str, is_captured: bool) -> tuple[tuple[Import, ...], bool]:
    """Return the imports that some code begins with, and whether the code has nothing else."""
    if "import" not in source:
        return (), not source.strip()
    steps: list[Import] = []
    written_import = functools.partial(Import, is_own=True, is_captured=is_captured)
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return (), False
    for node in body:
        if isinstance(node, ast.Import):
            modules, names = [alias.name for alias in node.names], []
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules, names = [node.module], [alias.name for alias in node.names]
        else:
            return tuple(steps), False
        steps += [
            written_import(package) for module in modules for package in _with_parents(module)
        ]
        if names == ["*"]:
            return tuple(steps), False
        steps += [written_import(modules[0], name) for name in names]
    return tuple(steps), True
