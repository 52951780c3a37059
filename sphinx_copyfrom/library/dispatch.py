"""Turn a task into a job with the build's limits, and choose the process that does it."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace

from ..core import limits
from ..core.settings import Settings
from ..worker.dependencies.hashing import digest_of
from ..worker.protocol import wire
from ..worker.protocol.jobs import Ending, Job, Limits, Started, Task, Tracing
from ..worker.protocol.run import Run, Step
from ..worker.protocol.trace import Traced
from .interpreter import Interpreter
from .outcome import Outcome
from .processes import Processes

#: Before Python 3.12, tracing holds one more reference to a method's object, and NumPy counts them.
_SEES_THE_PROFILER = "cannot resize an array that references"


class Dispatcher:
    """Safe to use from many threads."""

    def __init__(self, library: str, settings: Settings, interpreter: Interpreter) -> None:
        own = settings.library(library)
        self.interpreter = interpreter
        self.forks = own.isolation == "fork"
        self.limits = Limits(
            seconds=settings.timeout,
            import_seconds=max(settings.timeout, limits.IMPORT_SECONDS),
            memory_bytes=settings.memory_mb * 2**20,
            output_bytes=limits.OUTPUT_BYTES,
            log_bytes=limits.LOG_BYTES,
            value_elements=limits.VALUE_ELEMENTS,
            value_depth=limits.VALUE_DEPTH,
            docstring_characters=limits.DOCSTRING_CHARACTERS,
        )
        # With a checkout to compare with, an installed library is one that is being worked on.
        self.tracing = Tracing.ALWAYS if own.source else Tracing.WORKING_TREE
        if settings.rerun == "library" or not settings.run:
            self.tracing = Tracing.NEVER
        self._base = Job(
            Task(),
            library,
            interpreter.path,
            self.limits,
            own.setup,
            settings.network,
            self.tracing,
        )
        self.processes = Processes(interpreter, self._base)

    def job(self, task: Task, seconds: float | None = None) -> Job:
        held_to = replace(self.limits, seconds=seconds) if seconds else self.limits
        return replace(self._base, task=task, limits=held_to)

    def key(self, job: Job, fresh: bool) -> str:
        """Equal for two runs that differ at most in the folder that the project is in."""
        bare = replace(job, task=self._movable(job.task), path=None, tracing=Tracing.NEVER)
        return digest_of(wire.dump(bare) + bytes([fresh, self.forks]))

    def _movable(self, task: Task) -> Task:
        def relative(path: str) -> str:
            try:
                return os.path.relpath(path, self.interpreter.site)
            except ValueError:  # On another drive.
                return path

        if not (isinstance(task, Run) and (task.path or task.pytest)):
            return task
        file = task.pytest and replace(task.pytest, root=relative(task.pytest.root))
        return replace(task, path=tuple(map(relative, task.path)), pytest=file)

    def before_import(self, task: Task) -> Outcome:
        """Do a task in an interpreter that has not imported the library."""
        job = self.job(task, self.limits.import_seconds)
        return self.processes.fresh(replace(job, library="builtins"))

    def perform(
        self, job: Job, fresh: bool = False, on_idle: Callable[[], None] = lambda: None
    ) -> Outcome:
        outcome = self._perform(job, fresh, on_idle)
        errors = (step.error.text for step in outcome.all(Step) if step.error)
        if outcome.first(Traced) and any(_SEES_THE_PROFILER in text for text in errors):
            return self.processes.fresh(replace(job, tracing=Tracing.NEVER))
        return outcome

    def _perform(self, job: Job, fresh: bool, on_idle: Callable[[], None]) -> Outcome:
        if self.forks and not fresh:
            outcome = self.processes.forked(job, on_idle)
            never_imported = outcome.ending is not Ending.LOST and not outcome.first(Started)
            is_slow = outcome.ending is Ending.TIMEOUT and outcome.was_busy
            over_a_limit = is_slow or outcome.ending in (Ending.MEMORY, Ending.OUTPUT)
            if outcome.finished or over_a_limit or (never_imported and not job.task.runs_code):
                return outcome
        # The fork itself may be why the job crashed or hung.
        return self.processes.fresh(job)
