"""Import modules and do jobs, noting all that their outcome depends on."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Iterator
from types import ModuleType

from ..dependencies import imports, places
from ..dependencies.tracing import Tracer
from ..protocol.describe import Describe
from ..protocol.forks import Import
from ..protocol.jobs import Done, Job, NetworkRefused, Serve, Started, Task
from ..protocol.run import Run
from ..protocol.trace import Traced
from ..scratch import Events, Scratch
from . import network


def _performer(task: Task | type[Task]) -> ModuleType:
    return importlib.import_module(f"..{task.performer}", __package__)


def load_performers(task: Task) -> None:
    """Import our own code before the library is, or before a fork, so that no job pays for it."""
    for each in (Describe, Run) if isinstance(task, Serve) else (task,):
        _performer(each)


class Worker:
    """One for each interpreter. A fork carries on from what its parent has noted."""

    def __init__(self, job: Job, scratch: Scratch) -> None:
        self._tracer = Tracer(places.traced(job.library, job.tracing))
        self._witness = imports.Witness(scratch.root)

    @contextlib.contextmanager
    def _noting(self, scratch: Scratch, module: str = "") -> Iterator[None]:
        with self._witness.following_children(scratch.children), self._tracer.stage(module):
            yield

    def load(self, step: Import, scratch: Scratch) -> None:
        with self._noting(scratch, f"{step.module} {step.name}".strip()):
            importlib.import_module(step.module)
            if step.name:
                getattr(__import__(step.module, fromlist=[step.name]), step.name)

    def prepare(self, scratch: Scratch) -> None:
        """Do once what would be the same in each job that is forked from here."""
        self._tracer.prepare()
        with self._witness.following_children(scratch.children):
            pass

    def perform(self, job: Job, scratch: Scratch, events: Events) -> None:
        """Do one job. The process is to be thrown away afterwards."""
        task = job.task
        events.emit(Started(imports.sought()))
        if not task.runs_code:
            self._tracer.stop()
        elif not job.network:
            network.forbid(lambda host: events.emit(NetworkRefused(host)))
        with self._noting(scratch) if task.runs_code else contextlib.nullcontext():
            _performer(task).perform(task, job, scratch, events)
        if self._tracer.stages:
            events.emit(Traced(tuple(self._tracer.stages)))
        events.emit(Done(imports.sought()))
