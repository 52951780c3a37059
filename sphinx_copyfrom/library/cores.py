"""The runs that a build may have going at once, and the threads of those that start early."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Cores:
    """Shared by all the libraries of a build."""

    def __init__(self, jobs: int) -> None:
        """A number of ``jobs`` is strict, since they may share a device or a port."""
        self._is_strict = bool(jobs)
        self._free = threading.BoundedSemaphore(jobs or _usable_cores())
        self._next_in_line = threading.Lock()
        #: How many it takes to keep the cores at work while some runs sleep.
        self.threads = jobs or 2 * _usable_cores()
        #: It has no thread until it is given work.
        self.background = ThreadPoolExecutor(self.threads)

    @contextlib.contextmanager
    def one(self) -> Iterator[Callable[[], None]]:
        """Hold a core. With it comes what to call if the run turns out not to need it."""
        with contextlib.ExitStack() as held:
            with self._next_in_line:  # Else the thread that has just let go would take it again.
                held.enter_context(self._free)
            yield (lambda: None) if self._is_strict else held.close
