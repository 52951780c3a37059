"""Do one job in a process that has imported the library and will then be thrown away."""

from __future__ import annotations

import importlib
from types import ModuleType

from . import imports, network
from .protocol.describe import Describe
from .protocol.jobs import Done, Job, Serve, Started, Task
from .protocol.run import Run
from .scratch import Events, Scratch


def _performer(task: Task | type[Task]) -> ModuleType:
    return importlib.import_module(f"{__package__}.{task.performer}")


def load_performers(task: Task) -> None:
    """Import our own code before the library is, or before a fork, so that no job pays for it."""
    for each in (Describe, Run) if isinstance(task, Serve) else (task,):
        _performer(each)


def perform(job: Job, scratch: Scratch, events: Events) -> None:
    events.emit(Started(tuple(imports.sought())))
    if job.task.runs_code and not job.network:
        network.forbid(events)
    _performer(job.task).perform(job.task, job, scratch, events)
    events.emit(Done((*imports.sought(), *imports.found_off_the_path(scratch.path))))
