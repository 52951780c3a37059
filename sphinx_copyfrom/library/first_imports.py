"""What a job will have imported before it does anything else."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, takewhile

from ..worker.protocol.forks import Import, Prelude, SharedCall
from ..worker.protocol.jobs import Job
from ..worker.protocol.run import Run


def first_imports(job: Job) -> Iterator[Prelude]:
    """In the order that the job itself would keep."""
    task = job.task
    if isinstance(task, Run) and task.pytest:
        file = replace(task.pytest, left_out=())
        yield SharedCall("runners.pytest_session", "start", (file.outermost,))
        yield SharedCall("runners.pytest_session", "collect", (file,))
    for module in task.preload:
        yield from map(Import, _with_parents(module))
    if isinstance(task, Run):
        if task.names_from:
            yield from map(Import, _with_parents(task.names_from))
        # A statement that needs a flag may not run at all.
        certain = takewhile(lambda statement: not statement.needs, task.statements)
        for source in (job.setup, *(statement.source for statement in certain)):
            steps, is_all = _leading(source)
            yield from steps
            if not is_all:
                return


def _with_parents(module: str) -> Iterator[str]:
    return accumulate(module.split("."), "{}.{}".format)


@functools.lru_cache(maxsize=1000)
def _leading(source: str) -> tuple[tuple[Import, ...], bool]:
    """The imports that some code begins with, and whether it has nothing else."""
    if "import" not in source:
        return (), not source.strip()
    steps: list[Import] = []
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
        steps += [Import(each, is_own=True) for module in modules for each in _with_parents(module)]
        if names == ["*"]:
            return tuple(steps), False
        steps += [Import(modules[0], name, is_own=True) for name in names]
    return tuple(steps), True
