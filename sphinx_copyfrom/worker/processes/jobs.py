"""Import modules and do jobs, noting all that their outcome depends on."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Iterator
from types import ModuleType

from ..dependencies import places
from ..dependencies.children import Children
from ..dependencies.inputs import InputLog
from ..dependencies.tracing import Tracer, runner_at_work
from ..protocol.describe import Describe
from ..protocol.forks import Prelude, SharedCall
from ..protocol.jobs import Done, InputsRead, Job, NetworkRefused, Serve, Started, Task
from ..protocol.run import Run
from ..protocol.trace import Traced
from ..scratch import Events, Scratch
from . import network


def _worker_module(name: str) -> ModuleType:
    return importlib.import_module(f"..{name}", __package__)


def load_performers(task: Task) -> None:
    """Import our own code before the library is, or before a fork, so that no job pays for it."""
    for each in (Describe, Run) if isinstance(task, Serve) else (task,):
        _worker_module(each.performer)


class Worker:
    """One for each interpreter."""

    def __init__(self, job: Job, scratch: Scratch) -> None:
        self._tracer = Tracer(places.traced(job.library, job.tracing))
        # The library's own files are its state, and are judged function by function.
        self._inputs = InputLog(sys.path, [scratch.root, *(places.homes(job.library) or ())])
        self._children = Children(self._inputs)

    @contextlib.contextmanager
    def _noting(self, scratch: Scratch, module: str = "") -> Iterator[None]:
        with self._children.followed(scratch.children), self._tracer.stage(module):
            yield

    def load(self, step: Prelude, scratch: Scratch) -> None:
        if isinstance(step, SharedCall):
            function = getattr(_worker_module(step.module), step.function)
            with self._noting(scratch, "builtins"), runner_at_work():  # It counts as an import.
                function(*step.arguments)
            return
        with self._noting(scratch, f"{step.module} {step.name}".strip()):
            importlib.import_module(step.module)
            if step.name:
                getattr(__import__(step.module, fromlist=[step.name]), step.name)

    def prepare(self, scratch: Scratch) -> None:
        """Do once what would be the same in each job that is forked from here."""
        self._tracer.prepare()
        with self._children.followed(scratch.children):
            pass

    def perform(self, job: Job, scratch: Scratch, events: Events) -> None:
        """Do one job. The process is to be thrown away afterwards."""
        task = job.task
        events.emit(Started())
        events.emit(InputsRead(tuple(self._inputs.names)))
        self._inputs.tell = lambda name: events.emit(InputsRead((name,)))
        if not task.runs_code:
            self._tracer.stop()
        elif not job.network:
            network.forbid(lambda host: events.emit_once(NetworkRefused(host)))
        with self._noting(scratch):
            _worker_module(task.performer).perform(task, job, scratch, events)
        if self._tracer.stages:
            events.emit(Traced(tuple(self._tracer.stages)))
        events.emit(Done())
