"""The processes that jobs are forked from: the library, and further imports on top of it."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..worker.protocol import wire
from ..worker.protocol.forks import BRANCH, RUNNER, AlreadyImported, Branch, Branched, Prelude
from ..worker.protocol.jobs import Job
from .first_imports import first_imports

#: Each holds only the memory that its own import has added or touched.
_MOST_BRANCHES = 16
_MOST_IDLE_RUNNERS = 8


class Parent:
    """One process to fork from."""

    def __init__(self, control: socket.socket, grown: Iterable[str] = ()) -> None:
        self.control = control
        self.grown = frozenset(grown)
        #: What comes of each import: itself if that does nothing, and None if it cannot be shared.
        self.after: dict[Prelude, Parent | None] = {}
        #: Those that an example has made itself, within its limits.
        self.proven: set[Prelude] = set()
        #: Held while an import is tried.
        self.trying: dict[Prelude, threading.Lock] = {}

    def is_gone(self) -> bool:
        try:
            return not self.control.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        except OSError:
            return True

    def connect(self, role: bytes) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs, contextlib.suppress(OSError):
            socket.send_fds(self.control, [role], [theirs.fileno()])
        return ours

    def branch(self, step: Prelude, wanted: bool, seconds: float) -> Parent | None:
        channel, answer = self.connect(BRANCH), None
        channel.settimeout(min(seconds, 1e6))
        with contextlib.suppress(OSError, ValueError), channel.makefile("rb") as answers:
            channel.sendall(wire.dump(Branch(step, wanted)))
            answer = wire.load(answers.readline())
            try:
                answer = answer if answer == AlreadyImported() else wire.load(answers.readline())
            except TimeoutError:
                os.kill(answer.pid, signal.SIGKILL)
        if isinstance(answer, Branched):
            channel.setblocking(True)
            return Parent(channel, answer.grown)
        channel.close()
        return self if answer == AlreadyImported() else None


@dataclass(frozen=True)
class Runner:
    parent: Parent
    channel: socket.socket
    #: The first import that its job has to make itself.
    next_import: Prelude | None = None


class Branches:
    """Safe to use from many threads."""

    def __init__(self, root: Parent) -> None:
        self._root = root
        self._lock = threading.Lock()
        #: Both from the one that was used longest ago.
        self._branches: dict[Parent, None] = {}
        self._idle: list[Runner] = []

    def take(self, job: Job) -> Runner:
        """A runner that has imported as much as it may of what the job begins with."""
        path, next_import = [self._root], None
        for step in first_imports(job):
            further = self._after(path[-1], step, job.limits.import_seconds)
            # The example takes that module's names before its own imports could add to them.
            if not further or (
                further is not path[-1] and getattr(job.task, "names_from", "") in further.grown
            ):
                next_import = step
                break
            path.append(further)
        with self._lock:
            for branch in (each for each in reversed(path) if each in self._branches):
                self._branches[branch] = self._branches.pop(branch)
            while len(self._branches) > max(_MOST_BRANCHES, len(path)):
                self._end(next(iter(self._branches)))
            for index, idle in enumerate(self._idle):
                if idle.parent is path[-1]:
                    return replace(self._idle.pop(index), next_import=next_import)
            return Runner(path[-1], path[-1].connect(RUNNER), next_import)

    def give_back(self, runner: Runner, has_finished: bool) -> None:
        with self._lock:
            if runner.next_import and has_finished:
                runner.parent.proven.add(runner.next_import)
            self._idle.append(runner)
            if len(self._idle) > _MOST_IDLE_RUNNERS:
                self._idle.pop(0).channel.close()

    def close(self) -> None:
        with self._lock:
            for branch in list(self._branches):
                self._end(branch)
            while self._idle:
                self._idle.pop().channel.close()

    def _end(self, branch: Parent) -> None:
        del self._branches[branch]
        branch.control.close()

    def _after(self, parent: Parent, step: Prelude, seconds: float) -> Parent | None:
        with self._lock:
            # An import that only one example makes is not worth a process, and nothing here
            # would hold one that never ends to the example's limits.
            wanted = not step.is_own or step in parent.proven
            trying = parent.trying.setdefault(step, threading.Lock())
        with trying:
            known = parent.after.get(step)
            if step in parent.after and not (known and known is not parent and known.is_gone()):
                return known
            further = parent.branch(step, wanted, seconds)
            if further or wanted:
                parent.after[step] = further
            if further and further is not parent:
                with self._lock:
                    self._branches[further] = None
            return further
