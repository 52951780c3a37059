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
    """Limits how many runs go on at once, across all the libraries of a build."""

    def __init__(self, jobs: int) -> None:
        """Allow ``jobs`` runs at once, or if that is 0, one busy run for each usable core.

        An explicit number also counts the runs that sleep, since runs may share a device or a port.
        """
        self._is_strict = bool(jobs)
        self._free = threading.BoundedSemaphore(jobs or _usable_cores())
        self._next_in_line = threading.Lock()
        #: The number of threads that keeps the cores busy while some runs sleep.
        self.threads = jobs or 2 * _usable_cores()
        #: The pool for runs that start early. It starts no thread until it is given work.
        self.background = ThreadPoolExecutor(self.threads)

    @contextlib.contextmanager
    def hold(self) -> Iterator[Callable[[], None]]:
        """Hold a core, and yield a function to call if the run turns out to be idle."""
        with contextlib.ExitStack() as held:
            # Without the queue, the thread that has just released a core would take it again.
            with self._next_in_line:
                held.enter_context(self._free)
            yield (lambda: None) if self._is_strict else held.close
