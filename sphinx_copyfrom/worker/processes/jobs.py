"""Import modules and do jobs, noting all that their outcome depends on."""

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
from ..dependencies.tracing import Tracer, runner_at_work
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
    """Import our own code before the library is, or before a fork, so that no job pays for it."""
    for each in (Describe, Run) if isinstance(task, Serve) else (task,):
        _worker_module(each.performer)


class Worker:
    """One for each interpreter."""

    def __init__(self, job: Job, scratch: Scratch) -> None:
        self._tracer = Tracer(places.traced(job.library, job.tracing))
        caches = [each for each in (job.lasting_cache, job.build_cache) if each]
        # The library's own files are its state, and are judged function by function.
        homes = places.homes(job.library) or ()
        self.inputs = InputLog(sys.path, [scratch.root, *caches, *homes])
        self._children = Children(self.inputs)
        self._fonts = FontList(os.path.join(caches[0], "fonts"))
        self.guard = guard.install(job.containment, scratch.root, caches)
        if job.public:
            from ..containment.privacy import hide_private_files

            hide_private_files(job.public, [scratch.root, *caches])
        if job.is_disguised:
            from ..containment.disguise import disguise

            disguise()
        if places.is_loose_module(job.library):  # It may be a script, so its import is contained.
            self._contain(job.task)

    def _contain(self, task: Task) -> None:
        if isinstance(task, Run) and task.pytest:
            self.guard.begin()  # The kernel has to wait for the project's own set-up.
        else:
            self.guard.enforce()

    def tell_refusals(self, events: Events) -> None:
        self.guard.tell = events.emit_once

    @contextlib.contextmanager
    def _noting(self, scratch: Scratch, module: str = "") -> Iterator[None]:
        with self._children.followed(scratch.children), self._tracer.stage(module):
            yield
        self._fonts.keep()

    def load(self, step: Prelude, scratch: Scratch) -> None:
        if isinstance(step, SharedCall):
            function = getattr(_worker_module(step.module), step.function)
            # It counts as an import.
            with self._noting(scratch, "builtins"), runner_at_work(), self.guard.lifted():
                function(*step.arguments)
            return
        noting = self._noting(scratch, f"{step.module} {step.name}".strip())
        with noting, deprecations.kept_for_later(step):
            __import__(step.module)  # `import_module` would be the importer that a warning names.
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
        events.emit(InputsRead(tuple(self.inputs.names)))
        self.inputs.names = set()  # So that what the job itself reads is told again.
        self.inputs.tell = lambda name: events.emit(InputsRead((name,)))
        self.tell_refusals(events)
        self.guard.hand_on(scratch.events)
        if not task.runs_code:
            self._tracer.stop()
        self._contain(task)
        with self._noting(scratch):
            _worker_module(task.performer).perform(task, job, scratch, events)
        if self._tracer.stages:
            events.emit(Traced(tuple(self._tracer.stages)))
        events.emit(Done())
