"""One library, as the checks see it."""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Future
from dataclasses import replace
from typing import TypeVar

from ..model.findings import Problem
from ..model.settings import EVERY_LIBRARY, Settings
from ..worker.protocol.describe import Broken, Describe
from ..worker.protocol.jobs import ImportFailed, Job, Raised, Started, Task
from ..worker.protocol.run import Run
from .cache import Cache
from .confirmation import Repeat, confirmed
from .cores import Cores
from .describer import Describer, Listener
from .description import Description, Detail, ObjectKind
from .dispatch import Dispatcher
from .fingerprints import Fingerprints, InterpreterError
from .import_problems import bad_interpreter, not_installed, sudden_end
from .interpreter import Interpreter
from .outcome import Outcome
from .private_inputs import PrivateInputs, withheld
from .results import ResultStore
from .runs import RunStore

T = TypeVar("T")


class Library:
    """It is imported only when something is asked that the cache cannot answer.

    ``run`` is safe to call from many threads. All else is for the main thread.
    """

    def __init__(
        self, name: str, settings: Settings, interpreter: Interpreter, cache: Cache, cores: Cores
    ) -> None:
        self.name = name
        self.settings = settings.library(name)
        self.interpreter = interpreter.for_library(name, settings)
        #: Hints that outlive a change to the library, and on which no verdict rests.
        self.notes = cache.scope(f"notes:{name}", f"notes:{name}")
        #: The files that the pages use, to be held against the ``source`` checkout.
        self.files_used: set[str] = set()
        self._listed = settings.libraries
        self._cache = cache
        self._cores = cores
        self._dispatcher = Dispatcher(name, settings, self.interpreter)
        self._carries_over = settings.rerun == "touched"
        self._describer = Describer(name, self._dispatcher, self.showable_error)
        #: By this build. The cache refuses what rests on an input that it cannot follow.
        self._described: dict[str, Description] = {}
        self._problem: Problem | None = None
        #: Runs that start early look in the cache from their own threads.
        self._lock = threading.RLock()
        self._is_open = False
        self._results: ResultStore | None = None
        self._runs: RunStore | None = None
        self._ahead: dict[str, Future[Outcome | None]] = {}
        self._runs_ahead = True
        self._rested_on: set[frozenset[str]] = set()
        # With nothing cached the import is certain to be needed, so it overlaps other work.
        if self._dispatcher.forks and not self.notes.get("seen"):
            with contextlib.suppress(OSError):  # The probe reports an interpreter that is none.
                self._dispatcher.processes.start_server()
                self._describer.listen()
        tracing = self._dispatcher.tracing
        self._fingerprints = Fingerprints(self.interpreter, name, self.notes, tracing, settings)

    @property
    def _store(self) -> ResultStore | None:
        """None if there is no library to ask. The first use waits for the probe."""
        with self._lock:
            if not self._is_open:
                self._open()
                self._is_open = True
            return self._results

    def _open(self) -> None:
        python = self.interpreter.python
        try:
            is_installed = self.has_module(self.name)
        except InterpreterError as error:
            if not self.settings.optional or os.path.exists(python):
                self._problem = bad_interpreter(self.name, python, str(error))
            return
        if is_installed or not self.settings.optional:
            scope = self._cache.scope(self._fingerprints.state, self.name)
            self._results = ResultStore(scope, self._fingerprints)
            self._runs = RunStore(
                self._results,
                lambda: self._cache.others(scope.name, self.name) if self._carries_over else (),
                self._fingerprints,
                self._dispatcher,
            )

    def owner_of(self, key: str) -> str:
        """The entry of ``copyfrom_libraries`` from which one of its settings comes."""
        shared = self._listed.get(EVERY_LIBRARY)
        is_shared = shared and getattr(shared, key) == getattr(self.settings, key)
        return EVERY_LIBRARY if is_shared else self.name

    @property
    def state(self) -> str:
        return self._store.scope.name if self._store else ""

    @property
    def place(self) -> str:
        return self._fingerprints.survey.place if self._store else ""

    @property
    def _version(self) -> str | None:
        told = self._describer.version
        return self.recall(str, "version") if told is None else told

    @property
    def version(self) -> str:
        return self._version or ""

    @property
    def was_loaded(self) -> bool:
        """Whether this build, or one whose results it uses, has imported the library."""
        return self.is_available and self._version is not None

    @property
    def label(self) -> str:
        named = f"{self.name} {self.version}".strip()
        return f"{named} at {os.path.dirname(self.place)}" if self.place else named

    @property
    def is_available(self) -> bool:
        return bool(self._store) and not self._problem

    def has_module(self, name: str) -> bool:
        return self._fingerprints.of([name]) != [None]

    def recall(self, cls: type[T], key: str) -> T | None:
        with self._lock:
            result, inputs = self._store.recall(cls, key) if self._store else (None, frozenset())
            self._rest_on(inputs)
            return result

    def _rest_on(self, inputs: frozenset[str]) -> None:
        with self._lock:
            if inputs not in self._rested_on:
                self._rested_on.add(inputs)
                self._describer.imports |= inputs

    def remember(self, key: str, value: object, imports: Iterable[str] = ()) -> None:
        """Store a result that rests on ``imports``, and on all that was asked or recalled."""
        with self._lock:
            if self._store:
                rests_on = self._describer.imports.union(imports)
                self._store.remember(key, value, rests_on)

    def expect(self, name: str, detail: Detail, then: Listener | None = None) -> None:
        """A hint that ``describe`` will be asked for this.

        If the answer comes early, a later call of this method hands it to ``then``.
        """
        self._describer.expect(name, detail, then)

    def describe(self, names: Collection[str], detail: Detail) -> dict[str, Description]:
        """Docstrings and sources are not cached: they are large, and what is made of them is."""
        small = detail not in (Detail.DOCSTRING, Detail.SOURCE, Detail.CLAIMS)
        found = {}
        for name in names if small else ():
            key = f"{detail.value}:{name}"
            if description := self._described.get(key) or self.recall(Description, key):
                found[name] = description
        if self.is_available and not self.has_module(self.name):
            # No process is needed to learn this, so a rebuild starts none.
            self._problem = not_installed(self.name, self.interpreter.python)
        while waiting := [name for name in dict.fromkeys(names) if name not in found]:
            if not self.is_available:
                found.update((name, self._unavailable(name)) for name in waiting)
                break
            for description in self._describer.ask(waiting, detail):
                found[description.name] = description
                if small and description.kind is not ObjectKind.UNAVAILABLE:
                    self._described[key := f"{detail.value}:{description.name}"] = description
                    self.remember(key, description)
            self._problem = self._describer.problem
            if not self._problem:
                self.remember("version", self._describer.version)
        self.files_used.update(description.file for description in found.values())
        return found

    def _unavailable(self, name: str) -> Description:
        problem = self._problem
        is_absent = not self.has_module(self.name) if self._store else problem is None
        return Description(
            name,
            ObjectKind.UNAVAILABLE,
            broken=self.name,
            problem=problem,
            is_absent=is_absent,
            error=self._describer.errors.get(self.name, ""),
        )

    def run(self, task: Task, *, fresh: bool = False, seconds: float | None = None) -> Outcome:
        """Do a task in a process of its own, or take what ``run_ahead`` has made of it."""
        job = self._dispatcher.job(task, seconds)
        early = self._ahead.pop(self._early_key(job, fresh), None) if self._ahead else None
        outcome = (early and not early.cancel() and early.result()) or self._perform(job, fresh)
        if not task.runs_code:
            self._rest_on(outcome.imports)
        return outcome

    def confirm(
        self,
        task: Task,
        first: Outcome,
        failing_steps: Callable[[Outcome], Collection[int]],
        seconds: float | None = None,
    ) -> Outcome:
        """Return the outcome that counts for a run that has failed. See ``confirmation.py``."""
        repeat = functools.partial(self._repeat, self._dispatcher.job(task, seconds), first)
        return confirmed(first, repeat, failing_steps, self._private.causes)

    def without_private_inputs(self, task: Task, outcome: Outcome) -> Outcome:
        """Return the outcome, or that of a repeat without them if the task has read any."""
        if not self._private.among(outcome.own_inputs):
            return outcome
        public = self._repeat(self._dispatcher.job(task), outcome, Repeat.PUBLIC)
        return replace(public, imports=public.imports | outcome.imports)

    def showable_error(self, module: str, error: Raised, first: Outcome) -> tuple[Raised, str]:
        """Return an import's error and log, less what rests on private inputs."""
        task = Describe(names=(module,), detail=Detail.EXISTENCE)
        job = self._dispatcher.job(task, self._dispatcher.limits.import_seconds)
        public = self._repeat(job, first, Repeat.PUBLIC)
        failed = public.first(ImportFailed) or public.first(Broken)
        again = failed.error if failed else sudden_end(public, 0)
        if public.without_scratch(again.text) == first.without_scratch(error.text):
            return error, public.without_scratch(public.log)
        return Raised(withheld(self._private.causes(first)), error.frame), ""

    @property
    def _private(self) -> PrivateInputs:
        return self._fingerprints.private

    def _repeat(self, job: Job, first: Outcome, how: Repeat) -> Outcome:
        with self._cores.one():
            return self._dispatcher.repeat(job, how, first, self._private)

    def run_ahead(self, task: Task, *, fresh: bool = False, seconds: float | None = None) -> None:
        """Begin what ``run`` will be asked for, unless it is cached. It returns at once."""
        job = self._dispatcher.job(task, seconds)

        def work() -> Outcome | None:
            if not (self._runs_ahead and self.is_available and self.has_module(self.name)):
                return None
            if self.recall_run(task, fresh=fresh, seconds=seconds):
                return None
            outcome = self._perform(job, fresh)
            if not outcome.first(Started):  # The import fails, and would for every other task.
                self._runs_ahead = False
            return outcome

        if (key := self._early_key(job, fresh)) not in self._ahead:
            self._ahead[key] = self._cores.background.submit(work)

    def _early_key(self, job: Job, fresh: bool) -> str:
        """Two names of one object share a run, whichever modules lead to it."""
        if isinstance(job.task, Run) and job.task.names_from:
            job = replace(job, task=replace(job.task, preload=()))
        return self._dispatcher.key(job, fresh)

    def _perform(self, job: Job, fresh: bool) -> Outcome:
        with self._cores.one() as let_go:
            return self._dispatcher.perform(job, fresh, let_go)

    def recall_run(
        self, task: Task, *, fresh: bool = False, seconds: float | None = None
    ) -> Outcome | None:
        """What ``keep_run`` stored for this very run, if running it now would give the same."""
        key = self._dispatcher.key(self._dispatcher.job(task, seconds), fresh)
        with self._lock:
            return self._runs.recall(key) if self._store and self._runs else None

    def keep_run(
        self, task: Task, outcome: Outcome, *, fresh: bool = False, seconds: float | None = None
    ) -> None:
        key = self._dispatcher.key(self._dispatcher.job(task, seconds), fresh)
        with self._lock:
            if self._store and self._runs:
                self._runs.keep(key, outcome)

    def save(self) -> None:
        with self._lock:
            if self._results:
                self.notes.put("seen", True)
                self._results.scope.save()
            self.notes.save()

    def finish(self) -> None:
        """Complete what only a later build needs."""
        if self._results and self._runs:
            with self._lock:
                self._runs.finish()
                self._results.drop_overtaken()

    def stop(self) -> None:
        """End its processes, which frees the threads that wait on them."""
        self._dispatcher.processes.close()
        self._describer.close()
        self._fingerprints.close()

    def close(self) -> None:
        self.save()
        if self._runs:
            self._runs.close()
            if self._runs.was_overtaken():
                self._cache.forget(self.state)
