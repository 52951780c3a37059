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
from ..protocol.forks import Prelude, SharedCall
from ..protocol.jobs import Done, InputsRead, Job, Serve, Started, Task
from ..protocol.run import Run
from ..protocol.trace import Traced
from ..run import deprecations
from ..scratch import Events, Scratch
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
        if places.is_loose_module(job.library):
            self._contain(job.task)

    def _contain(self, task: Task) -> None:
        if isinstance(task, Run) and task.pytest:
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

    def load(self, step: Prelude, scratch: Scratch) -> None:
        """Make an import or a shared call, and record what it depends on."""
        if isinstance(step, SharedCall):
            function = getattr(_worker_module(step.module), step.function)
            # A shared call is recorded as if it were an import.
            with self._recording(scratch, "builtins"), in_test_runner(), self.guard.lifted():
                function(*step.arguments)
            return
        recording = self._recording(scratch, f"{step.module} {step.name}".strip())
        with recording, deprecations.saved_for_statement(step):
            # With `import_module`, a warning would name importlib as the importer.
            __import__(step.module)
            if step.name:
                getattr(__import__(step.module, fromlist=[step.name]), step.name)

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
        self._contain(task)
        with self._recording(scratch):
            _worker_module(task.performer).perform(task, job, scratch, events)
        if self._tracer.stages:
            events.emit(Traced(tuple(self._tracer.stages)))
        events.emit(Done())
