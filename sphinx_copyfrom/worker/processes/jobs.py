"""Import modules and run jobs, recording everything that their outcome depends on."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from types import ModuleType

from ..containment import guard
from ..dependencies import places
from ..dependencies.children import Children
from ..dependencies.inputs import InputLog
from ..dependencies.tracing import Tracer, in_test_runner
from ..protocol.describe import Describe
from ..protocol.forks import Collect, Forked, Import, Prelude
from ..protocol.jobs import Done, InputsRead, Job, Serve, Started, Task
from ..protocol.run import Run
from ..protocol.trace import Traced
from ..run import deprecations
from ..scratch import Events, Scratch
from . import slow_imports
from .font_list import FontList


def _worker_module(name: str) -> ModuleType:
    return importlib.import_module(f"..{name}", __package__)


def load_performers(task: Task) -> None:
    """Import the task's worker module before the library or a fork, so that no job pays for it."""
    for expected in (Describe, Run) if isinstance(task, Serve) else (task,):
        _worker_module(expected.performer)


class Worker:
    """Runs the imports and jobs of one interpreter, with its guard, tracer and input log."""

    def __init__(self, job: Job, scratch: Scratch) -> None:
        self._tracer = Tracer(places.traced(job.library, job.tracing))
        caches = [folder for folder in (job.persistent_cache, job.build_cache) if folder]
        # The library's files are not logged as inputs: they are compared function by function.
        library_paths = places.homes(job.library) or ()
        self.inputs = InputLog(sys.path, [scratch.root, *caches, *library_paths])
        self._children = Children(self.inputs)
        self._fonts = FontList(os.path.join(caches[0], "fonts"))
        self.guard = guard.install(job.containment, scratch.root, caches)
        if job.public:
            from ..containment.privacy import hide_private_files

            hide_private_files(job.public, [scratch.root, *caches])
        if job.is_disguised:
            from ..containment.disguise import disguise

            disguise()
        # A loose module may be a script, so contain its import too.
        self._is_loose = places.is_loose_module(job.library)
        if self._is_loose:
            self._contain(job)

    def _contain(self, job: Job) -> None:
        if job.pytest:
            self.guard.begin()  # The kernel's limits must wait until pytest's set-up is done.
        else:
            self.guard.enforce()

    def report_refusals(self, events: Events) -> None:
        """Emit an event for each write or connection that the guard refuses from now on."""
        self.guard.on_refusal = events.emit_once

    @contextlib.contextmanager
    def _recording(self, scratch: Scratch, module: str = "") -> Iterator[None]:
        """Record the code and the child processes that run in this context."""
        with self._children.collecting_inputs(scratch.children), self._tracer.stage(module):
            yield
        self._fonts.save()

    @contextlib.contextmanager
    def starting_pytest(self, library: str, scratch: Scratch) -> Iterator[None]:
        """Record the start of pytest as an import of the library, which it may well include."""
        self.guard.begin()
        with self._recording(scratch, library), self.guard.lifted():
            yield

    def import_library(self, library: str, scratch: Scratch) -> None:
        """Import the library. A package's import may write, as pytest's start may."""
        with contextlib.nullcontext() if self._is_loose else self.guard.lifted():
            self.load(Import(library), scratch)

    def load(self, step: Prelude, scratch: Scratch) -> None:
        """Make an import or a collection, and record what it depends on."""
        if isinstance(step, Collect):
            # A collection is recorded as if it were an import.
            with self._recording(scratch, "builtins"), in_test_runner(), self.guard.lifted():
                paths = _worker_module("runners.collection").collect(step.files)
            for path in paths:  # Each job depends only on its own file.
                self.inputs.forget_file(str(path))
            return
        with self._recording(scratch, step.module), deprecations.saved_for_statement(step.module):
            # With `import_module`, a warning would name importlib as the importer.
            __import__(step.module)

    def hand_over(self) -> Forked:
        """Return and forget what was recorded so far, so that no job has to report it again."""
        greeting = Forked(inputs=tuple(self.inputs.names), stages=tuple(self._tracer.stages or ()))
        self.inputs.names = set()
        if self._tracer.stages:
            self._tracer.stages.clear()
        return greeting

    def prepare(self, scratch: Scratch) -> None:
        """Do the work once that each job forked from this process would otherwise repeat."""
        self._tracer.prepare()
        with self._children.collecting_inputs(scratch.children):
            pass

    def perform(self, job: Job, scratch: Scratch, events: Events) -> None:
        """Run one job. The process must not be used again afterwards."""
        task = job.task
        events.emit(Started())
        events.emit(InputsRead(tuple(self.inputs.names)))
        self.inputs.names = set()  # Report an input again if the job itself reads it.
        self.inputs.on_new_input = lambda name: events.emit(InputsRead((name,)))
        self.report_refusals(events)
        self.guard.pass_to_children(scratch.events)
        if not task.runs_code:
            self._tracer.stop()
        self._contain(job)
        if scratch.is_fork and isinstance(task, Run):
            slow_imports.watch(job, events)
        with self._recording(scratch):
            _worker_module(task.performer).perform(task, job, scratch, events)
        if self._tracer.stages:
            events.emit(Traced(tuple(self._tracer.stages)))
        events.emit(Done())
