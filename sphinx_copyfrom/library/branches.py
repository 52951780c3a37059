"""The processes that jobs are forked from: the library, and further imports on top of it."""

from __future__ import annotations

import itertools
import socket
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..worker.protocol import wire
from ..worker.protocol.forks import AlreadyImported, Fork, Idle, Prelude
from ..worker.protocol.jobs import Ending, Job
from .outcome import Outcome
from .parents import Parent
from .preludes import collection, first_imports

#: Each holds only the memory that its own import has added or touched.
_MOST_BRANCHES = 16
_MOST_RUNNERS_OF_A_SLOT = 4
_IDLE = wire.dump(Idle())


@dataclass
class _Slot:
    """One thread has it at a time."""

    #: Each of them names two scratch folders.
    numbers: Iterator[int]
    #: By their parent and what they have collected, from the one that was used longest ago.
    runners: dict[tuple[Parent, Prelude | None], socket.socket] = field(default_factory=dict)

    def runner(self, parent: Parent, job: Job) -> socket.socket | None:
        step = collection(job)
        if step and parent.ways[step].was_tried:
            step = None
        if not (channel := self.runners.pop((parent, step), None)):
            made = parent.fork(Fork(step, next(self.numbers), True), job.limits.import_seconds)
            if not isinstance(made, tuple):
                if not step:
                    return None
                # Each job then collects for itself, and tells how that fails.
                parent.ways[step].was_tried = True
                return self.runner(parent, job)
            channel = made[0]
        self.runners[parent, step] = channel
        if len(self.runners) > _MOST_RUNNERS_OF_A_SLOT:
            self.runners.pop(next(iter(self.runners))).close()
        return channel

    def close(self) -> None:
        while self.runners:
            self.runners.popitem()[1].close()


class Branches:
    """Safe to use from many threads."""

    def __init__(self, root: Parent) -> None:
        self._root = root
        self._lock = threading.Lock()
        #: From the one that was used longest ago.
        self._branches: dict[Parent, None] = {}
        self._free: list[_Slot] = []
        self._slots = 0
        self._numbers = itertools.count(1, 2)
        self._is_closed = False

    def perform(self, job: Job, on_idle: Callable[[], None]) -> Outcome:
        """In a fork that has imported as much as it may of what the job begins with."""
        with self._lock:
            self._slots += not self._free
            slot = self._free.pop() if self._free else _Slot(self._numbers)
        parent, next_import = self._parent_for(job)
        runner = slot.runner(parent, job)
        outcome = _ask(runner, job, on_idle) if runner else Outcome(Ending.LOST)
        with self._lock:
            if next_import and outcome.finished:
                parent.ways[next_import].is_proven = True
            if outcome.ending is Ending.LOST or self._is_closed:
                slot.close()
            else:
                self._free.append(slot)
        return outcome

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for branch in list(self._branches):
                self._end(branch)
            while self._free:
                self._free.pop().close()

    def _parent_for(self, job: Job) -> tuple[Parent, Prelude | None]:
        """With it comes the first import that the job has to make itself."""
        path, next_import = [self._root], None
        names_from = getattr(job.task, "names_from", "")
        for step in first_imports(job):
            further = self._after(path[-1], step, job.limits.import_seconds)
            # The example takes that module's names before its own imports could add to them.
            is_seen = further and further is not path[-1] and names_from in further.grown
            if not further or is_seen:
                next_import = step
                break
            path.append(further)
        with self._lock:
            for branch in (each for each in reversed(path) if each in self._branches):
                self._branches[branch] = self._branches.pop(branch)
            while len(self._branches) > max(_MOST_BRANCHES + self._slots, len(path)):
                self._end(next(iter(self._branches)))
        return path[-1], next_import

    def _end(self, branch: Parent) -> None:
        del self._branches[branch]
        branch.control.close()

    def _after(self, parent: Parent, step: Prelude, seconds: float) -> Parent | None:
        """Return the process that has made the step, or None if each job has to make it."""
        with self._lock:
            way = parent.ways[step]
        with way.lock:
            if way.was_tried and not (way.end and way.end is not parent and way.end.is_gone()):
                return way.end
            # An import that only one example makes is not worth a process, and nothing here would
            # hold one that never ends to the example's limits.
            request = Fork(step, next(self._numbers), wanted=not step.is_own or way.is_proven)
            answer = parent.fork(request, seconds)
            way.was_tried, way.end = bool(answer) or request.wanted, None
            if isinstance(answer, AlreadyImported):
                way.end = parent
            elif answer:
                way.end = Parent(answer[0], answer[1].grown)
                with self._lock:
                    self._branches[way.end] = None
            return way.end


def _ask(runner: socket.socket, job: Job, on_idle: Callable[[], None]) -> Outcome:
    # The runner enforces the limits. This one only guards against a runner that hangs.
    patience = job.limits.import_seconds + job.limits.seconds + 30
    runner.settimeout(min(patience, 1e6) if job.task.runs_code else None)
    try:
        runner.sendall(wire.dump(job))
        with runner.makefile("rb") as answers:
            while (answer := answers.readline()) == _IDLE:
                on_idle()
            return Outcome.read(answer)
    except OSError:
        return Outcome(Ending.LOST)
