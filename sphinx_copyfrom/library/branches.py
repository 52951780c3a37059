"""The processes that jobs are forked from: the library, and further imports on top of it."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import threading
from dataclasses import dataclass, field

from ..worker.protocol import wire
from ..worker.protocol.forks import AlreadyImported, Fork, Forked, Prelude
from ..worker.protocol.jobs import Ending, Job
from .outcome import Outcome
from .preludes import collection, first_imports

#: Each holds only the memory that its own import has added or touched.
_MOST_BRANCHES = 16
_MOST_RUNNERS_OF_A_SLOT = 4

#: A step, and the slot that it was done for if it can serve no other.
_Way = tuple[Prelude, int | None]


class Parent:
    """One process to fork from."""

    def __init__(self, control: socket.socket, forked: Forked | None = None) -> None:
        self.control = control
        self.forked = forked or Forked()
        #: What comes of each step: itself if that does nothing, and None if it cannot be shared.
        self.after: dict[_Way, Parent | None] = {}
        #: Those that an example has made itself, within its limits.
        self.proven: set[Prelude] = set()
        #: Those that have failed once. A first import may have to fill a cache, and no later one.
        self.refused: set[Prelude] = set()
        #: Those that each slot has to make for itself.
        self.bound: set[Prelude] = set()
        #: Held while a step is tried.
        self.trying: dict[_Way, threading.Lock] = {}

    def is_gone(self) -> bool:
        try:
            return not self.control.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        except OSError:
            return True

    def fork(self, request: Fork, seconds: float) -> Parent | None:
        (channel, theirs), answer = socket.socketpair(), None
        channel.settimeout(min(seconds, 1e6))
        with contextlib.suppress(OSError, ValueError), channel.makefile("rb") as answers:
            with theirs:
                channel.sendall(wire.dump(request))
                socket.send_fds(self.control, [b"!"], [theirs.fileno()])
            answer = wire.load(answers.readline())
            try:
                answer = answer if answer == AlreadyImported() else wire.load(answers.readline())
            except TimeoutError:
                os.kill(answer.pid, signal.SIGKILL)
        if isinstance(answer, Forked):
            channel.setblocking(True)
            return Parent(channel, answer)
        channel.close()
        return self if answer == AlreadyImported() else None


@dataclass
class _Slot:
    """One thread has it at a time."""

    number: int
    #: By their parent and what they have collected, from the one that was used longest ago.
    runners: dict[tuple[Parent, Prelude | None], socket.socket] = field(default_factory=dict)

    def runner(self, parent: Parent, job: Job) -> socket.socket | None:
        step = collection(job)
        if not (channel := self.runners.pop((parent, step), None)):
            # If collecting fails, each job tries for itself and tells how.
            requests = (Fork(each, self.number, True) for each in dict.fromkeys((step, None)))
            forks = (parent.fork(each, job.limits.import_seconds) for each in requests)
            if not (made := next(filter(None, forks), None)):
                return None
            channel = made.control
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
        self._is_closed = False

    def perform(self, job: Job) -> Outcome:
        """In a fork that has imported as much as it may of what the job begins with."""
        with self._lock:
            self._slots += not self._free
            slot = self._free.pop() if self._free else _Slot(self._slots)
        parent, next_import = self._parent_for(job, slot.number)
        runner = slot.runner(parent, job)
        outcome = _ask(runner, job) if runner else Outcome(Ending.LOST)
        with self._lock:
            if next_import and outcome.finished:
                parent.proven.add(next_import)
            # A job that is lost may still be running in the slot's folder.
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

    def _parent_for(self, job: Job, slot: int) -> tuple[Parent, Prelude | None]:
        """With it comes the first import that the job has to make itself."""
        path, next_import = [self._root], None
        names_from = getattr(job.task, "names_from", "")
        for step in first_imports(job):
            further = self._after(path[-1], step, slot, job.limits.import_seconds)
            # The example takes that module's names before its own imports could add to them.
            is_seen = further and further is not path[-1] and names_from in further.forked.grown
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

    def _after(self, parent: Parent, step: Prelude, slot: int, seconds: float) -> Parent | None:
        with self._lock:
            # An import that only one example makes is not worth a process, and nothing here
            # would hold one that never ends to the example's limits.
            request = Fork(step, slot, wanted=not step.is_own or step in parent.proven)
            way = step, slot if step in parent.bound else None
            trying = parent.trying.setdefault(way, threading.Lock())
        with trying:
            if (step in parent.bound) == (way[1] is not None):
                return self._tried(parent, way, request, seconds)
        return self._after(parent, step, slot, seconds)  # It has turned out to be bound.

    def _tried(self, parent: Parent, way: _Way, request: Fork, seconds: float) -> Parent | None:
        known = parent.after.get(way)
        if way in parent.after and not (known and known is not parent and known.is_gone()):
            return known
        further = parent.fork(request, seconds)
        if further and further is not parent:
            with self._lock:
                self._branches[further] = None
                if further.forked.is_bound:
                    parent.bound.add(way[0])
                    way = way[0], request.slot
        if further or (request.wanted and (way[0] in parent.refused or not way[0].is_own)):
            parent.after[way] = further
        elif request.wanted:
            parent.refused.add(way[0])
        return further


def _ask(runner: socket.socket, job: Job) -> Outcome:
    # The runner enforces the limits. This one only guards against a runner that hangs.
    patience = job.limits.import_seconds + job.limits.seconds + 30
    runner.settimeout(min(patience, 1e6) if job.task.runs_code else None)
    try:
        runner.sendall(wire.dump(job))
        with runner.makefile("rb") as answers:
            return Outcome.read(answers.readline())
    except OSError:
        return Outcome(Ending.LOST)
