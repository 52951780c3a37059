"""Run code in two libraries for one verdict, and cache both the runs and the verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

from ...core.codec import digest
from ...library.library import Library
from ...library.outcome import Outcome
from ...model.settings import LibrarySettings, Settings
from ...worker.protocol.jobs import Task
from ...worker.protocol.replay import Record
from ...worker.protocol.run import WHOLE_RUN, Run

T = TypeVar("T")

#: Every build loads the whole cache, so a run with a longer outcome is repeated instead of cached.
_MOST_CHARACTERS_KEPT = 10_000


class Runs:
    """The runs behind one verdict.

    One worker thread calls ``of``. Everything else is for the main thread.
    """

    def __init__(self, unconfirmed: Runs | None = None) -> None:
        """Start with no runs. Each of ``unconfirmed`` will be confirmed in a fresh interpreter."""
        self._unconfirmed = unconfirmed._by_task if unconfirmed else {}
        self._by_task: dict[tuple[Library, Task], Outcome] = {}
        self._new: list[tuple[Library, Task, Outcome]] = []
        self.outcomes: list[tuple[Library, Outcome]] = []
        self.imports: dict[str, set[str]] = defaultdict(set)

    def of(self, library: Library, task: Task) -> Outcome:
        """Return the outcome of a task, from the cache if possible."""
        if isinstance(task, Run) and (first := self._unconfirmed.get((library, task))):
            outcome = library.confirm(task, first, lambda _: range(WHOLE_RUN, len(task.statements)))
        elif recalled := library.recall_run(task):
            outcome = recalled
        else:
            outcome = library.run(task)
            if isinstance(task, Record):  # Pages show the calls that it finds.
                outcome = library.without_private_inputs(task, outcome)
            self._new.append((library, task, outcome))
        if isinstance(task, Run):
            self._by_task[library, task] = outcome
        self.outcomes.append((library, outcome))
        self.imports[library.key] |= outcome.imports
        return outcome

    def keep(self) -> None:
        """Cache the new runs that finished and are small enough."""
        for library, task, outcome in self._new:
            if outcome.finished and len(outcome.dump()) <= _MOST_CHARACTERS_KEPT:
                library.keep_run(task, outcome)


@lru_cache(maxsize=64)
def _conditions(settings: LibrarySettings) -> str:
    return digest(replace(settings, python="", path="", source=""))


class SharedVerdict:
    """A verdict's entry in both libraries' caches. A change to either library invalidates it."""

    def __init__(self, sides: Sequence[Library], settings: Settings, *about: object) -> None:
        build = settings.timeout, settings.memory_mb, settings.network, settings.capabilities
        paths = settings.public, settings.writable
        states = [(side.state, _conditions(side.settings)) for side in sides]
        self._key = digest(about, states, build, paths)
        self._source, self._target = sides

    def recall(self, cls: type[T]) -> T | None:
        """Return the cached verdict, or None unless it is valid for both libraries."""
        is_valid = self._target.recall(bool, f"target {self._key}")
        return self._source.recall(cls, f"source {self._key}") if is_valid else None

    def remember(self, verdict: object, runs: Iterable[Runs]) -> None:
        """Cache a verdict, with the imports of the runs as its dependencies."""
        imports: dict[str, set[str]] = defaultdict(set)
        for name, found in (item for group in runs for item in group.imports.items()):
            imports[name] |= found
        self._source.remember(f"source {self._key}", verdict, imports[self._source.key])
        self._target.remember(f"target {self._key}", True, imports[self._target.key])
