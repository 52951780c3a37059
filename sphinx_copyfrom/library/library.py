"""One library, as the checks see it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from ..core import limits
from ..core.codec import digest
from ..core.findings import Problem, quote
from ..core.kinds import IMPORT
from ..core.settings import Settings
from .cache import Cache
from .description import Description, Detail, ObjectKind
from .fingerprints import Fingerprints, InterpreterError
from .interpreter import Interpreter
from .outcome import Outcome
from .prefetch import Prefetch
from .processes import Processes
from .results import ResultStore
from .worker.protocol import wire
from .worker.protocol.describe import Broken, Describe, Facts, Importing, Version
from .worker.protocol.jobs import Ending, ImportFailed, Job, Limits, Raised, Started, Task

T = TypeVar("T")


class Library:
    """It is imported only when something is asked that the cache cannot answer."""

    def __init__(self, name: str, settings: Settings, cache: Cache) -> None:
        self.name = name
        self.settings = settings.library(name)
        self.interpreter = Interpreter.named(self.settings.python)
        self._build = settings
        self._cache = cache
        #: Hints that outlive a change to the library, and on which no verdict rests.
        self.notes = cache.scope(f"notes:{name}", f"notes:{name}")
        self._fingerprints = Fingerprints(self.interpreter, name, self.notes)
        self._limits = Limits(
            seconds=settings.timeout,
            import_seconds=max(settings.timeout, limits.IMPORT_SECONDS),
            memory_bytes=settings.memory_mb * 2**20,
            output_bytes=limits.OUTPUT_BYTES,
            log_bytes=limits.LOG_BYTES,
            value_elements=limits.VALUE_ELEMENTS,
            value_depth=limits.VALUE_DEPTH,
            docstring_characters=limits.DOCSTRING_CHARACTERS,
        )
        self.processes = Processes(self.interpreter, self._job(Task(), settings.timeout))
        self._import_problem: Problem | None = None
        self._broken_modules: list[Broken] = []
        self._version: str | None = None
        self._imports: set[str] = set()
        #: The files that the pages use, to be held against the ``source`` checkout.
        self.files_used: set[str] = set()
        self._prefetch: Prefetch | None = None
        self._told_ahead: dict[tuple[Detail, str], Description] = {}
        # With nothing cached the import is certain to be needed, so it overlaps other work.
        is_new = not self.notes.get("seen")
        if is_new and self.settings.isolation == "fork":
            with contextlib.suppress(OSError):  # The probe reports an interpreter that is none.
                self.processes.start_server()
                self._prefetch = Prefetch(
                    lambda *asked: self.processes.forked(self._question(*asked))
                )

    @cached_property
    def _store(self) -> ResultStore | None:
        """None if there is no library to ask."""
        try:
            if self.settings.optional and not self.has_module(self.name):
                return None
            return ResultStore(
                self._cache.scope(self._fingerprints.state, self.name), self._fingerprints
            )
        except InterpreterError as error:
            if not self.settings.optional or os.path.exists(self.interpreter.python):
                self._import_problem = Problem(
                    IMPORT,
                    f"{self.name} cannot be imported with {self.interpreter.python}: {error}.\n"
                    f"Correct copyfrom_libraries['{self.name}']['python'].",
                )
            return None

    @property
    def state(self) -> str:
        return self._store.scope.name if self._store else ""

    @property
    def place(self) -> str:
        return self._fingerprints.place if self._store else ""

    @property
    def version(self) -> str:
        if self._version is None:
            self._version = self.recall(str, "version")
        return self._version or ""

    @property
    def was_loaded(self) -> bool:
        """Whether this build, or one whose results it uses, has imported the library."""
        return self.is_available and (bool(self.version) or self._version is not None)

    @property
    def label(self) -> str:
        named = f"{self.name} {self.version}".strip()
        return f"{named} at {os.path.dirname(self.place)}" if self.place else named

    @property
    def is_available(self) -> bool:
        return bool(self._store) and not self._import_problem

    def has_module(self, name: str) -> bool:
        return self._fingerprints.of([name])[name] is not None

    def recall(self, cls: type[T], key: str) -> T | None:
        return self._store.recall(cls, key) if self._store else None

    def remember(self, key: str, value: object, imports: Iterable[str] = ()) -> None:
        """Store a result that rests on the descriptions given so far, and on ``imports``."""
        if self._store:
            self._store.remember(key, value, self._imports.union(imports) - {self.name})

    def save(self) -> None:
        if memory := vars(self).get("_store"):
            self.notes.put("seen", True)
            memory.scope.save()
        self.notes.save()

    def close(self) -> None:
        self.processes.close()
        if self._prefetch:
            self._prefetch.finish()
        self._fingerprints.close()
        self.save()

    def expect(self, name: str, detail: Detail) -> None:
        """A hint that ``describe`` will be asked for this."""
        if self._prefetch:
            self._prefetch.expect(name, detail)

    def describe(self, names: Collection[str], detail: Detail) -> dict[str, Description]:
        """Docstrings and sources are not cached: they are large, and what is made of them is."""
        small = detail not in (Detail.DOCSTRING, Detail.SOURCE)
        found = {}
        for name in names if small else ():
            if description := self.recall(Description, f"{detail.value}:{name}"):
                found[name] = description
        if found and self._store:
            self._imports |= self._store.imports
        if self.is_available and not self.has_module(self.name):
            # No process is needed to learn this, so a rebuild starts none.
            error = Raised(f"ModuleNotFoundError: No module named '{self.name}'")
            self._import_problem = self._cannot_import(self.name, error, Outcome(Ending.EXIT))
        while waiting := [name for name in dict.fromkeys(names) if name not in found]:
            if not self.is_available:
                found.update((name, self._unavailable(name)) for name in waiting)
                break
            for description in self._ask(waiting, detail):
                found[description.name] = description
                if small and description.kind is not ObjectKind.UNAVAILABLE:
                    self.remember(f"{detail.value}:{description.name}", description)
        self.files_used.update(description.file for description in found.values())
        return found

    def run(self, task: Task, *, fresh: bool = False, seconds: float | None = None) -> Outcome:
        """Do a task in a process of its own. Safe to call from many threads."""
        return self._perform(self._job(task, seconds or self._build.timeout), fresh)

    def recall_run(
        self, task: Task, *, fresh: bool = False, seconds: float | None = None
    ) -> Outcome | None:
        """What ``keep_run`` stored for this very run, if running it now would give the same."""
        told = self.recall(str, self._run_key(task, fresh, seconds))
        return Outcome.read(told.encode()) if told else None

    def keep_run(
        self, task: Task, outcome: Outcome, *, fresh: bool = False, seconds: float | None = None
    ) -> None:
        """Like ``recall_run``, ``recall`` and ``remember``, it is for the main thread only."""
        self.remember(self._run_key(task, fresh, seconds), outcome.dump(), outcome.imports)

    def _run_key(self, task: Task, fresh: bool, seconds: float | None) -> str:
        job = replace(self._job(task, seconds or self._build.timeout), path=None)
        return "run " + digest(wire.dump(job).decode(), fresh, self.settings.isolation)

    def _job(self, task: Task, seconds: float) -> Job:
        held_to, path = replace(self._limits, seconds=seconds), self.interpreter.path
        return Job(task, self.name, path, held_to, self.settings.setup, self._build.network)

    def _perform(self, job: Job, fresh: bool = False) -> Outcome:
        if not fresh and self.settings.isolation == "fork":
            outcome = self.processes.forked(job)
            never_imported = outcome.ending is not Ending.LOST and not outcome.first(Started)
            over_a_limit = outcome.ending in (Ending.MEMORY, Ending.OUTPUT)
            if outcome.finished or over_a_limit or (never_imported and not job.task.runs_code):
                return outcome
        # The fork itself may be why the job crashed or hung.
        return self.processes.fresh(job)

    def _ask(self, names: list[str], detail: Detail) -> list[Description]:
        """Describe some of the names: at least one, unless the library cannot be imported."""
        advance, self._prefetch = self._prefetch, None
        for wanted, outcome in advance.finish() if advance else ():
            self._told_ahead.update(((wanted, each.name), each) for each in self._told(outcome))
        if ahead := [
            found for name in names if (found := self._told_ahead.pop((detail, name), None))
        ]:
            return ahead
        outcome = self._perform(self._question(names, detail))
        if not outcome.first(Version):
            failed = outcome.first(ImportFailed)
            error = failed.error if failed else self._as_error(outcome)
            self._import_problem = self._cannot_import(self.name, error, outcome)
            return []
        told = self._told(outcome)
        if len(told) < len(names):  # One has brought the process down.
            culprit, last = names[len(told)], outcome.events[-1]
            module = (last.module if isinstance(last, Importing) else "") or culprit
            self._broken_modules.append(Broken(culprit, module, self._as_error(outcome)))
            told.append(self._read(self._broken_modules[-1], outcome))
        return told

    def _question(self, names: list[str], detail: Detail) -> Job:
        task = Describe(names=tuple(names), detail=detail, broken=tuple(self._broken_modules))
        return self._job(task, self._limits.import_seconds)

    def _told(self, outcome: Outcome) -> list[Description]:
        self._imports |= outcome.imports
        self._version = outcome.all(Version)[0].text
        self.remember("version", self._version)
        return [self._read(e, outcome) for e in outcome.events if isinstance(e, Facts | Broken)]

    def _read(self, told: Facts | Broken, outcome: Outcome) -> Description:
        if isinstance(told, Facts):
            return Description(**vars(told))
        problem = self._cannot_import(told.module, told.error, outcome)
        return Description(told.name, ObjectKind.UNAVAILABLE, broken=told.module, problem=problem)

    def _as_error(self, outcome: Outcome) -> Raised:
        if outcome.ending is Ending.TIMEOUT:
            seconds = self._limits.import_seconds
            return Raised(f"It hung for {seconds:g} s. If it is only slow, raise copyfrom_timeout.")
        if outcome.ending in (Ending.MEMORY, Ending.OUTPUT):
            return Raised(f"It went past the {outcome.ending.value} limit.")
        return Raised(f"It {outcome.cause}.")

    def _cannot_import(self, module: str, error: Raised, outcome: Outcome) -> Problem:
        lines = [f"{module} cannot be imported with {self.interpreter.python}:", quote(error.text)]
        if error.frame:
            lines.append(f"Raised at {error.frame}")
        if module == self.name and not self.has_module(module):
            lines.append(
                "Check the spelling. Install it, add its folder to sys.path in conf.py, or set "
                f"'python' or 'optional' in copyfrom_libraries['{module}']."
            )
        else:
            lines.append(f"Mend the install until `import {module}` works in that interpreter.")
        message, log = (outcome.without_scratch(text) for text in ("\n".join(lines), outcome.log))
        return Problem(IMPORT, message, log=log.strip() if module == self.name else "")

    def _unavailable(self, name: str) -> Description:
        problem = self._import_problem
        is_absent = not self.has_module(self.name) if self._store else problem is None
        return Description(
            name, ObjectKind.UNAVAILABLE, broken=self.name, problem=problem, is_absent=is_absent
        )
