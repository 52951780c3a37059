"""One library, as the checks see it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, TypeVar

from .. import limits
from ..codec import decode
from ..config import Settings
from ..findings import Kind, Problem, quote
from .advance import Advance
from .cache import Cache
from .description import Description, ObjectKind, Want
from .fingerprints import Fingerprints, InterpreterError
from .interpreter import Interpreter
from .memory import Memory
from .outcome import Ending, Outcome, Raised
from .processes import Job, Processes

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
        self._limits = {
            "seconds": settings.timeout,
            "import_seconds": max(settings.timeout, limits.IMPORT_SECONDS),
            "memory_bytes": settings.memory_mb * 2**20,
            "output_bytes": limits.OUTPUT_BYTES,
            "log_bytes": limits.LOG_BYTES,
            "value_elements": limits.VALUE_ELEMENTS,
            "value_depth": limits.VALUE_DEPTH,
            "docstring_characters": limits.DOCSTRING_CHARACTERS,
        }
        self.processes = Processes(self.interpreter, {"library": name, "limits": self._limits})
        self._import_problem: Problem | None = None
        self._broken_modules: dict[str, Any] = {}
        self._version: str | None = None
        self._imports: set[str] = set()
        #: The files that the pages use, to be held against the ``source`` checkout.
        self.files_used: set[str] = set()
        self._advance: Advance | None = None
        self._told_ahead: dict[tuple[Want, str], Description] = {}
        # With nothing cached the import is certain to be needed, so it overlaps other work.
        is_new = not self.notes.get("seen")
        if is_new and self.settings.isolation == "fork":
            with contextlib.suppress(OSError):  # The probe reports an interpreter that is none.
                self.processes.start_server()
                self._advance = Advance(lambda *asked: self.processes.forked(self._job(*asked)))

    @cached_property
    def _memory(self) -> Memory | None:
        """None if there is no library to ask."""
        try:
            if self.settings.optional and not self.has_module(self.name):
                return None
            return Memory(
                self._cache.scope(self._fingerprints.state, self.name), self._fingerprints
            )
        except InterpreterError as error:
            if not self.settings.optional or os.path.exists(self.interpreter.python):
                self._import_problem = Problem(
                    Kind.IMPORT,
                    f"{self.name} cannot be imported with {self.interpreter.python}: {error}.\n"
                    f"Correct copyfrom_libraries['{self.name}']['python'].",
                )
            return None

    @property
    def state(self) -> str:
        return self._memory.scope.name if self._memory else ""

    @property
    def place(self) -> str:
        return self._fingerprints.place if self._memory else ""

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
        return bool(self._memory) and not self._import_problem

    def has_module(self, name: str) -> bool:
        return self._fingerprints.of([name])[name] is not None

    def recall(self, cls: type[T], key: str) -> T | None:
        return self._memory.recall(cls, key) if self._memory else None

    def remember(self, key: str, value: object, imports: Iterable[str] = ()) -> None:
        """Store a result that rests on the descriptions given so far, and on ``imports``."""
        if self._memory:
            self._memory.remember(key, value, self._imports.union(imports) - {self.name})

    def save(self) -> None:
        if memory := vars(self).get("_memory"):
            self.notes.put("seen", True)
            memory.scope.save()
        self.notes.save()

    def close(self) -> None:
        self.processes.close()
        if self._advance:
            self._advance.finish()
        self._fingerprints.close()
        self.save()

    def expect(self, name: str, want: Want) -> None:
        """A hint that ``describe`` will be asked for this."""
        if self._advance:
            self._advance.expect(name, want)

    def describe(self, names: Collection[str], want: Want) -> dict[str, Description]:
        """Docstrings and sources are not cached: they are large, and what is made of them is."""
        small = want not in (Want.DOCSTRING, Want.SOURCE)
        found = {}
        for name in names if small else ():
            if description := self.recall(Description, f"{want}:{name}"):
                found[name] = description
        if found and self._memory:
            self._imports |= self._memory.imports
        if self.is_available and not self.has_module(self.name):
            # No process is needed to learn this, so a rebuild starts none.
            error = Raised(f"ModuleNotFoundError: No module named '{self.name}'")
            self._import_problem = self._cannot_import(self.name, error, Outcome(Ending.EXIT))
        while waiting := [name for name in dict.fromkeys(names) if name not in found]:
            if not self.is_available:
                found.update((name, self._unavailable(name)) for name in waiting)
                break
            for description in self._ask(waiting, want):
                found[description.name] = description
                if small and description.kind is not ObjectKind.UNAVAILABLE:
                    self.remember(f"{want}:{description.name}", description)
        self.files_used.update(description.file for description in found.values())
        return found

    def run(self, job: Job, *, fresh: bool = False, seconds: float | None = None) -> Outcome:
        """Run code in a process of its own. Safe to call from many threads."""
        job = {
            "op": "run",
            "setup": self.settings.setup,
            "network": self._build.network,
            "limits": {**self._limits, "seconds": seconds or self._build.timeout},
            **job,
        }
        return self._perform(job, fresh)

    def _perform(self, job: Job, fresh: bool = False) -> Outcome:
        if not fresh and self.settings.isolation == "fork":
            outcome = self.processes.forked(job)
            never_imported = outcome.ending is not Ending.LOST and not outcome.all("imported")
            over_a_limit = outcome.ending in (Ending.MEMORY, Ending.OUTPUT)
            if outcome.finished or over_a_limit or (never_imported and job["op"] == "describe"):
                return outcome
        # The fork itself may be why the job crashed or hung.
        return self.processes.fresh(job)

    def _ask(self, names: list[str], want: Want) -> list[Description]:
        """Describe some of the names: at least one, unless the library cannot be imported."""
        advance, self._advance = self._advance, None
        for wanted, outcome in advance.finish() if advance else ():
            self._told_ahead.update(((wanted, each.name), each) for each in self._told(outcome))
        if ahead := [
            found for name in names if (found := self._told_ahead.pop((want, name), None))
        ]:
            return ahead
        outcome = self._perform(self._job(names, want))
        if not outcome.all("version"):
            error = outcome.raised("import_error") or self._as_error(outcome)
            self._import_problem = self._cannot_import(self.name, error, outcome)
            return []
        told = self._told(outcome)
        if len(told) < len(names):  # One has brought the process down.
            culprit, error = names[len(told)], self._as_error(outcome)
            module = outcome.events[-1].get("importing") or culprit
            self._broken_modules[module] = vars(error)
            told.append(self._read(culprit, {"broken": module, "error": vars(error)}, outcome))
        return told

    def _job(self, names: list[str], want: Want) -> Job:
        job = {"op": "describe", "names": names, "want": want, "broken": self._broken_modules}
        return {**job, "limits": {**self._limits, "seconds": self._limits["import_seconds"]}}

    def _told(self, outcome: Outcome) -> list[Description]:
        self._imports |= outcome.imports
        self._version = outcome.all("version")[0]
        self.remember("version", self._version)
        events = (event for event in outcome.events if "facts" in event)
        return [self._read(event["name"], event["facts"], outcome) for event in events]

    def _read(self, name: str, facts: dict[str, Any], outcome: Outcome) -> Description:
        if "broken" not in facts:
            return decode(Description, {"name": name, **facts})
        problem = self._cannot_import(facts["broken"], Raised(**facts["error"]), outcome)
        return Description(name, ObjectKind.UNAVAILABLE, broken=facts["broken"], problem=problem)

    def _as_error(self, outcome: Outcome) -> Raised:
        if outcome.ending is Ending.TIMEOUT:
            seconds = self._limits["import_seconds"]
            return Raised(f"It hung for {seconds:g} s. If it is only slow, raise copyfrom_timeout.")
        if outcome.ending in (Ending.MEMORY, Ending.OUTPUT):
            return Raised(f"It went past the {outcome.ending} limit.")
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
        return Problem(Kind.IMPORT, message, log=log.strip() if module == self.name else "")

    def _unavailable(self, name: str) -> Description:
        problem = self._import_problem
        is_absent = not self.has_module(self.name) if self._memory else problem is None
        return Description(
            name, ObjectKind.UNAVAILABLE, broken=self.name, problem=problem, is_absent=is_absent
        )
