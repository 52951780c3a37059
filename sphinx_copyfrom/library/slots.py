"""The runs that a build may have going at once, and the threads of those that start early."""

from __future__ import annotations

import os
import threading
from concurrent.futures import ThreadPoolExecutor


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Slots:
    """Shared by all the libraries of a build."""

    def __init__(self, jobs: int) -> None:
        self.count = jobs or _usable_cores()
        #: Held for as long as a run's process lives.
        self.free = threading.BoundedSemaphore(self.count)
        #: It has no thread until it is given work.
        self.background = ThreadPoolExecutor(self.count)
