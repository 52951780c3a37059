"""All the libraries of one build, and the threads that wait on their processes."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from ..core.names import in_release, top_level, without_label
from ..model.settings import Settings
from .cache.database import Cache
from .description import Description, Detail
from .dispatch import Cores
from .environment import Environment, Progress
from .interpreter import Interpreter
from .library import Library

T = TypeVar("T")
R = TypeVar("R")

#: Enough queued items that no thread waits for work. A future for every item of a large site would
#: take more memory than the items.
_QUEUED_PER_JOB = 16
#: Results are saved this often, so an interrupted build loses no more than this. A transaction for
#: each result would cost as much as a fork.
_SAVE_SECONDS = 0.5

_unclosed: set[Libraries] = set()


def _close_interrupted() -> None:
    for libraries in list(_unclosed):
        if libraries.is_of_this_process:
            libraries.close()


# Sphinx does not tell extensions of an interrupt. At exit, Python would then wait for our threads,
# which wait for the library. A plain ``atexit`` function is called only after that wait.
threading._register_atexit(_close_interrupted)  # type: ignore[attr-defined]


class Libraries:
    """The libraries of one build, with the cache and the cores that they share.

    Use it as a context manager, so that results are saved and all processes end.
    """

    def __init__(
        self,
        settings: Settings,
        environment: Environment | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.environment = environment or Environment()
        self.progress = progress or Progress()
        self._interpreter = Interpreter.of_this_build(settings.confdir, self.environment)
        self.settings = settings
        #: When the build began, in nanoseconds.
        self.since = self._interpreter.since
        self.secrets = self._interpreter.secrets
        self._cache = Cache(
            Path(settings.cache_dir) if settings.cache_dir else None, self.progress.notice
        )
        self._cores = Cores(settings.jobs)
        self._next_save = 0.0
        self._libraries: dict[str, Library] = {}
        self._pid = os.getpid()
        _unclosed.add(self)

    @property
    def is_of_this_process(self) -> bool:
        """Whether this process made the object. It did not in a fork, such as a parallel reader."""
        return self._pid == os.getpid()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception: object, *details: object) -> None:
        try:
            if not exception:
                for library in self._libraries.values():
                    library.finish()
        finally:
            self.close()

    def of(self, name: str) -> Library:
        """Return the library of a dotted name. The first call starts its background work."""
        top = top_level(name)
        if top not in self._libraries:
            self._libraries[top] = Library(
                top, self.settings, self._interpreter, self._cache, self._cores
            )
        return self._libraries[top]

    def describe(self, names: Iterable[str], detail: Detail) -> dict[str, Description]:
        """Return a description of each name, whichever library it belongs to."""
        groups: dict[str, list[str]] = defaultdict(list)
        for name in names:
            groups[top_level(name)].append(without_label(name))
        found = {}
        for library in [self.of(top) for top in groups]:  # All their probes start at once.
            for name, description in library.describe(groups[library.key], detail).items():
                found[in_release(library.key, name)] = _labelled(description, library)
        return found

    def each(
        self,
        work: Callable[[T], R],
        items: Sequence[T],
        what: str,
        name: Callable[[T], str] = lambda item: "",
    ) -> Iterator[tuple[T, R]]:
        """Call ``work`` on ``copyfrom_jobs`` items at once, and yield each item with its result.

        Items come in the order in which they finish. ``what`` and ``name`` label the progress
        report. Results that the caller caches meanwhile are saved at intervals.
        """
        if not items:
            return
        pool, waiting = ThreadPoolExecutor(self._cores.threads), iter(items)
        done: SimpleQueue[Future[tuple[T, R]]] = SimpleQueue()
        finished: list[tuple[T, R]] = []

        def submit(count: int) -> None:
            for item in islice(waiting, count):
                pool.submit(lambda item: (item, work(item)), item).add_done_callback(done.put)

        def names() -> Iterator[str]:
            for _ in items:
                finished.append(self._next(done).result())
                yield name(finished[-1][0])

        try:
            submit(self._cores.threads * _QUEUED_PER_JOB)
            for _ in self.progress.track(names(), what, len(items)):
                submit(1)
                yield finished.pop()
            pool.shutdown()
        finally:
            # After an interrupt the threads are freed by close(), which ends their processes.
            pool.shutdown(wait=False, cancel_futures=True)

    def _next(self, queue: SimpleQueue[T]) -> T:
        """Wait for the next item of the queue, saving the caches at intervals."""
        while True:
            if time.monotonic() >= self._next_save:
                for library in list(self._libraries.values()):
                    library.save()
                self._next_save = time.monotonic() + _SAVE_SECONDS
            with contextlib.suppress(Empty):
                return queue.get(timeout=_SAVE_SECONDS)

    def close(self) -> None:
        """End all processes and threads, and save the cache.

        No thread is left afterwards, so Sphinx can safely fork its writers.
        """
        self._cores.background.shutdown(wait=False, cancel_futures=True)
        for library in self._libraries.values():
            library.stop()
        self._cores.background.shutdown()
        _unclosed.discard(self)
        for library in self._libraries.values():
            library.close()
        self._cache.close()


def _labelled(description: Description, library: Library) -> Description:
    """Return a description with the library's label in the names that messages show."""
    if library.key == library.name:
        return description
    name, longest, broken = (
        name and in_release(library.key, name)
        for name in (description.name, description.longest, description.broken)
    )
    return replace(description, name=name, longest=longest, broken=broken, release=library.release)
