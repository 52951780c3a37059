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

from ..core.codec import digest
from ..core.names import label_of, without_label
from ..model.findings import Problem
from ..model.settings import EVERY_LIBRARY, Settings
from ..worker.protocol.describe import Broken, Describe
from ..worker.protocol.jobs import ImportFailed, Job, Raised, Started, Task, Tracing
from ..worker.protocol.run import Run
from .cache.database import Cache
from .cache.fingerprints import Fingerprints, InterpreterError
from .cache.results import ResultStore
from .cache.runs import RunStore
from .confirmation import Repeat, confirm_failure
from .describer import Describer, Listener
from .description import Description, Detail, ObjectKind
from .dispatch import Cores, Dispatcher
from .foreground import ForegroundRun
from .import_problems import bad_interpreter, no_interpreter, not_installed, sudden_end
from .interpreter import Interpreter
from .outcome import Outcome
from .private_inputs import PrivateInputs, withheld

T = TypeVar("T")


class Library:
    """Describes a library's names, runs tasks in its processes, and caches the results.

    The library is imported only when something is asked that the cache cannot answer. ``run`` is
    thread-safe. The other methods are for the main thread.
    """

    def __init__(
        self, key: str, settings: Settings, interpreter: Interpreter, cache: Cache, cores: Cores
    ) -> None:
        #: The name that pages and settings use, such as ``numpy@1``, and the one that is imported.
        self.key = key
        self.name = name = without_label(key)
        self.settings = settings.library(key)
        self.interpreter = interpreter.for_library(key, settings)
        #: Hints that outlive a change to the library. No verdict depends on them.
        self.notes = cache.scope(f"notes:{key}", f"notes:{key}")
        #: The files that the pages use, to be compared with the ``source`` checkout.
        self.files_used: set[str] = set()
        self._listed_libraries = settings.libraries
        self._cache = cache
        self._cores = cores
        self._dispatcher = Dispatcher(key, settings, self.interpreter)
        self._carries_over = settings.rerun == "touched"
        self._describer = Describer(name, self._dispatcher, self.showable_error)
        #: The descriptions that this build has got. The cache alone would not do, since it refuses
        #: a result that depends on an input which it cannot track.
        self._described: dict[str, Description] = {}
        self._problem: Problem | None = None
        #: The lock is needed because runs that start early read the cache from other threads.
        self._lock = threading.RLock()
        self._is_open = False
        self._results: ResultStore | None = None
        self._runs: RunStore | None = None
        self._early_runs: dict[str, Future[Outcome | None]] = {}
        self._may_run_ahead = True
        self._dependencies: set[frozenset[str]] = set()
        # With nothing cached the import is certain to be needed, so it overlaps other work.
        if self._dispatcher.forks and not self.notes.get("seen"):
            with contextlib.suppress(OSError):  # The probe reports an interpreter that is broken.
                self._dispatcher.processes.start_server()
                self._describer.start_prefetch()
        tracing = self._dispatcher.tracing
        self._fingerprints = Fingerprints(self.interpreter, name, self.notes, tracing, settings)

    @property
    def _store(self) -> ResultStore | None:
        """The result store, or None if there is no library. The first use waits for the probe."""
        with self._lock:
            if not self._is_open:
                self._open()
                self._is_open = True
            return self._results

    def _open(self) -> None:
        python = self.interpreter.python
        if self.key != self.name and not (self.settings.python or self.settings.path):
            self._problem = None if self.settings.optional else no_interpreter(self.key)
            return
        try:
            is_installed = self.has_module(self.name)
        except InterpreterError as error:
            if not self.settings.optional or os.path.exists(python):
                self._problem = bad_interpreter(self.key, python, str(error))
            return
        if is_installed or not self.settings.optional:
            scope = self._cache.scope(self._fingerprints.state, self.key)
            self._results = ResultStore(scope, self._fingerprints)
            self._runs = RunStore(
                self._results,
                lambda: self._cache.others(scope.name, self.key) if self._carries_over else (),
                self._fingerprints,
                self._dispatcher,
            )

    def settings_entry_for(self, key: str) -> str:
        """Return the entry of ``copyfrom_libraries`` that sets this setting of the library."""
        shared = self._listed_libraries.get(EVERY_LIBRARY)
        is_shared = shared and getattr(shared, key) == getattr(self.settings, key)
        return EVERY_LIBRARY if is_shared else self.key

    @property
    def state(self) -> str:
        """A digest of the library and its environment, or "" if there is no library."""
        return self._store.scope.name if self._store else ""

    @property
    def content(self) -> object:
        """A value that is equal for two copies of the same release."""
        return self._fingerprints.survey.rest, self._fingerprints.sources

    @property
    def release(self) -> str:
        """For a labelled library, its version as readers see it, such as ``1.26``. Else ""."""
        label = label_of(self.key)
        return label and (".".join(self.version.split(".")[:2]) or label)

    @property
    def place(self) -> str:
        """The path of the library's package or module, or "" if there is no library."""
        return self._fingerprints.survey.place if self._store else ""

    @property
    def _version(self) -> str | None:
        reported = self._describer.version
        return self.recall(str, "version") if reported is None else reported

    @property
    def version(self) -> str:
        return self._version or ""

    @property
    def was_loaded(self) -> bool:
        """Whether this build, or one whose results it uses, has imported the library."""
        return self.is_available and self._version is not None

    @property
    def label(self) -> str:
        """The library's name, version and folder, for a message."""
        named = f"{self.name} {self.version}".strip()
        return f"{named} at {os.path.dirname(self.place)}" if self.place else named

    @property
    def is_available(self) -> bool:
        """Whether the library can be asked, as far as is known yet."""
        return bool(self._store) and not self._problem

    def has_module(self, name: str) -> bool:
        """Return whether the library's interpreter can find a top-level module."""
        return self._fingerprints.of([name]) != [None]

    def recall(self, cls: type[T], key: str) -> T | None:
        """Return a cached result, or None if there is none or one of its inputs has changed."""
        with self._lock:
            result, inputs = self._store.recall(cls, key) if self._store else (None, frozenset())
            self._depend_on(inputs)
            return result

    def _depend_on(self, inputs: frozenset[str]) -> None:
        """Make every result that is cached from now on depend on these inputs too."""
        with self._lock:
            if inputs not in self._dependencies:
                self._dependencies.add(inputs)
                self._describer.imports |= inputs

    def remember(self, key: str, value: object, imports: Iterable[str] = ()) -> None:
        """Cache a result that depends on ``imports``, and on all that was described or recalled."""
        with self._lock:
            if self._store:
                inputs = self._describer.imports.union(imports)
                self._store.remember(key, value, inputs)

    def answer(self, task: Task, cls: type[T]) -> T | None:
        """Return the one event of this class that a task gives, from the cache if it is there."""
        key = digest(cls.__name__, task)
        if not (found := self.recall(cls, key)):
            outcome = self.run(task)
            if (found := outcome.first(cls)) and outcome.finished:
                self.remember(key, found, outcome.imports)
        return found

    def expect(self, name: str, detail: Detail, then: Listener | None = None) -> None:
        """Announce that ``describe`` will be asked for this name, so that it can be prefetched.

        If the answer comes early, a later call of this method passes it to ``then``.
        """
        self._describer.expect(name, detail, then)

    def describe(self, names: Collection[str], detail: Detail) -> dict[str, Description]:
        """Return a description of each name, from the cache where possible.

        Docstrings and sources are not cached. They are large, and the results that are derived from
        them are cached instead.
        """
        is_cacheable = detail not in (Detail.DOCSTRING, Detail.SOURCE, Detail.CLAIMS)
        found = {}
        if is_cacheable:
            for name in names:
                key = f"{detail.value}:{name}"
                if description := self._described.get(key) or self.recall(Description, key):
                    found[name] = description
        if self.is_available and not self.has_module(self.name):
            # No process is needed to learn this, so a rebuild starts none.
            self._problem = not_installed(self.key, self.interpreter.python)
        while waiting := [name for name in dict.fromkeys(names) if name not in found]:
            if not self.is_available:
                found.update((name, self._unavailable(name)) for name in waiting)
                break
            for description in self._describer.ask(waiting, detail):
                found[description.name] = description
                if is_cacheable and description.kind is not ObjectKind.UNAVAILABLE:
                    key = f"{detail.value}:{description.name}"
                    self._described[key] = description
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

    def expect_examples_of(self, module: str) -> None:
        """Announce that a module's examples will be run, so that their set-up can start now."""
        self._dispatcher.start_session(module)

    def expect_run(self, task: Task) -> None:
        """Announce that ``run`` will be given this task, so that tasks can share more work."""
        self._dispatcher.expect(task)

    def run(self, task: Task, *, fresh: bool = False, seconds: float | None = None) -> Outcome:
        """Run a task in a separate process, or take the outcome from ``run_ahead``."""
        job = self._dispatcher.job(task, seconds)
        early = (
            self._early_runs.pop(self._early_key(job, fresh), None) if self._early_runs else None
        )
        outcome = early.result() if early and not early.cancel() else None
        if outcome is None:
            outcome = self._perform(job, fresh)
        if not task.runs_code:
            self._depend_on(outcome.imports)
        return outcome

    def in_foreground(self, task: Run, failing_step: int) -> ForegroundRun:
        """Return a run of the task on a terminal. It opens pdb at the step, unless that is -1."""
        shown = tuple(replace(code, observed=True) for code in task.statements)
        job = self._dispatcher.job(replace(task, statements=shown))
        job = replace(job, debugged_step=failing_step, tracing=Tracing.NEVER)
        command = self.interpreter.command("processes.child")
        return ForegroundRun(command, self.interpreter.variables, job)

    def confirm(
        self,
        task: Task,
        first: Outcome,
        failing_steps: Callable[[Outcome], Collection[int]],
        seconds: float | None = None,
    ) -> Outcome:
        """Repeat a failed run, and return the outcome that counts. See ``confirmation.py``."""
        repeat = functools.partial(self._repeat, self._dispatcher.job(task, seconds), first)
        return confirm_failure(first, repeat, failing_steps, self._private.causes)

    def without_private_inputs(self, task: Task, outcome: Outcome) -> Outcome:
        """Return the outcome, or if the task read private inputs, that of a repeat without them."""
        if not self._private.among(outcome.task_inputs):
            return outcome
        public = self._repeat(self._dispatcher.job(task), outcome, Repeat.PUBLIC)
        return replace(public, imports=public.imports | outcome.imports)

    def showable_error(self, module: str, error: Raised, first: Outcome) -> tuple[Raised, str]:
        """Return an import's error and log, without any text that depends on private inputs."""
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
        with self._cores.hold():
            return self._dispatcher.repeat(job, how, first, self._private)

    def run_ahead(self, task: Task, *, fresh: bool = False, seconds: float | None = None) -> None:
        """Start a task in the background for a later ``run``, unless its outcome is cached."""
        job = self._dispatcher.job(task, seconds)

        def work() -> Outcome | None:
            if not (self._may_run_ahead and self.is_available and self.has_module(self.name)):
                return None
            if self.recall_run(task, fresh=fresh, seconds=seconds):
                return None
            outcome = self._perform(job, fresh)
            if not outcome.first(Started):  # The import fails, and would for every other task.
                self._may_run_ahead = False
            return outcome

        if (key := self._early_key(job, fresh)) not in self._early_runs:
            self.expect_run(task)
            self._early_runs[key] = self._cores.background.submit(work)

    def _early_key(self, job: Job, fresh: bool) -> str:
        """Return the key of a run that starts early.

        Two names of one object share a run, whichever modules lead to the object.
        """
        if isinstance(job.task, Run) and job.task.names_from:
            job = replace(job, task=replace(job.task, preload=()))
        return self._dispatcher.key(job, fresh)

    def _perform(self, job: Job, fresh: bool) -> Outcome:
        with self._cores.hold() as release_core:
            return self._dispatcher.perform(job, fresh, release_core)

    def recall_run(
        self, task: Task, *, fresh: bool = False, seconds: float | None = None
    ) -> Outcome | None:
        """Return the outcome that ``keep_run`` cached, if running the task would give the same."""
        key = self._dispatcher.key(self._dispatcher.job(task, seconds), fresh)
        with self._lock:
            return self._runs.recall(key) if self._store and self._runs else None

    def why_not_cached(self, task: Task, *, fresh: bool, seconds: float | None) -> str:
        """Return why ``recall_run`` has no outcome, as words that can follow "since"."""
        key = self._dispatcher.key(self._dispatcher.job(task, seconds), fresh)
        with self._lock:
            return self._runs.why_missing(key) if self._store and self._runs else ""

    def keep_run(
        self, task: Task, outcome: Outcome, *, fresh: bool = False, seconds: float | None = None
    ) -> None:
        """Cache the outcome of a run for ``recall_run``."""
        key = self._dispatcher.key(self._dispatcher.job(task, seconds), fresh)
        with self._lock:
            if self._store and self._runs:
                self._runs.keep(key, outcome)

    def save(self) -> None:
        """Write the new results and notes to the cache."""
        with self._lock:
            if self._results:
                self.notes.put("seen", True)
                self._results.scope.save()
            self.notes.save()

    def finish(self) -> None:
        """Complete the cache entries that only a later build needs."""
        if self._results and self._runs:
            with self._lock:
                self._runs.finish()
                self._results.invalidate_changed()

    def stop(self) -> None:
        """End the library's processes, which frees the threads that wait on them."""
        self._dispatcher.processes.close()
        self._describer.close()
        self._fingerprints.close()

    def close(self) -> None:
        """Save the results, but discard them if the library was edited during the build."""
        self.save()
        if self._runs:
            self._runs.close()
            if self._runs.was_edited_during_build():
                self._cache.forget(self.state)
