"""Make and cache the outlines of the source files that runs have used.

An outline is the structure of a file without its text. A later build compares outlines to learn
which functions an edit has changed.
"""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from ...worker.protocol.trace import MakeOutlines, Outline
from ..dispatch import Dispatcher
from ..processes import ClosedError
from .database import CacheScope
from .fingerprints import Fingerprints


def stored_outline(scope: CacheScope, digest: str) -> Outline | None:
    """Return the cached outline of the file that has this digest, or None."""
    data = scope.get(f"outline {digest}")
    return Outline(**data) if data else None


class Outlines:
    """Makes outlines in the background.

    An outline must be made while the file is still as the runs saw it, but no run waits for one.
    """

    def __init__(
        self, scope: CacheScope, fingerprints: Fingerprints, dispatcher: Dispatcher
    ) -> None:
        self._scope = scope
        self._fingerprints = fingerprints
        self._sources = fingerprints.sources
        self._dispatcher = dispatcher
        self._pool = ThreadPoolExecutor(1)
        self._batch: Future[list[Outline]] | None = None
        self._waiting: list[str] = []
        self._tried: set[str] = set()
        self._wanted: set[str] = set()

    def now(self, files: Collection[str]) -> dict[str, Outline | None]:
        """Return the outline of each file at once, or None for a file that does not compile."""
        self._store(self._make(self._missing(files), compiles=True))
        return {file: stored_outline(self._scope, self._sources[file]) for file in files}

    def want(self, files: Iterable[str], earlier: Iterable[CacheScope]) -> None:
        """Queue imported files to be outlined by ``finish``, unless an earlier scope has them."""
        new = [file for file in files if file not in self._wanted]
        self._wanted.update(new)
        for key in (f"outline {self._sources[file]}" for file in new):
            for scope in earlier:
                if not self._scope.get(key) and (known := scope.get(key)):
                    self._scope.put(key, known)
        self._waiting += self._missing(new)
        if self._waiting and (not self._batch or self._batch.done()):
            self._next_batch()

    def finish(self) -> None:
        """Wait until all the queued files are outlined."""
        while self._batch or self._waiting:
            self._next_batch()

    def close(self) -> None:
        self._pool.shutdown()

    def _missing(self, files: Iterable[str]) -> list[str]:
        """Return the files that have no outline and were not tried yet, and mark them as tried."""
        untried = [file for file in files if file not in self._tried]
        self._tried.update(untried)
        return [file for file in untried if not self._scope.get(f"outline {self._sources[file]}")]

    def _next_batch(self) -> None:
        if self._batch:
            self._store(self._batch.result())
        files, self._waiting = self._waiting, []
        self._batch = self._pool.submit(self._make, files) if files else None

    def _make(self, files: list[str], compiles: bool = False) -> list[Outline]:
        named = tuple((self._fingerprints.path_of(file), self._sources[file]) for file in files)
        task, dispatcher = MakeOutlines(files=named, compiles=compiles), self._dispatcher
        with contextlib.suppress(ClosedError):
            if files:
                job = dispatcher.job(task, dispatcher.limits.import_seconds)
                return dispatcher.perform(job).all(Outline)
        return []

    def _store(self, outlines: list[Outline]) -> None:
        for outline in outlines:
            self._scope.put(f"outline {outline.digest}", outline)
