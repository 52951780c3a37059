"""The tree of parent processes that jobs are forked from.

The root has imported the library. Each branch is a fork of its parent that has made one more
import, so jobs that begin with the same imports pay for them only once.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import signal
import socket
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ..worker.protocol import wire
from ..worker.protocol.forks import AlreadyImported, Fork, Forked, Idle, Prelude
from ..worker.protocol.jobs import Ending, Job
from .outcome import Outcome
from .preludes import collection, first_imports

#: A branch costs only the memory that its import has added or touched.
_MOST_BRANCHES = 16
_MOST_RUNNERS_OF_A_SLOT = 4
_IDLE = wire.dump(Idle())


@dataclass
class _StepState:
    """What is known about one step, such as an import, that may be made from a parent process."""

    #: Whether an example has made the step itself, within the example's limits.
    is_proven: bool = False
    was_tried: bool = False
    #: The process that has made the step. It is the parent itself if the step changes nothing, and
    #: None if the step cannot be shared between jobs.
    process: Parent | None = None
    #: Held while the step is being tried.
    lock: threading.Lock = field(default_factory=threading.Lock)


class Parent:
    """A process that jobs and further parent processes are forked from."""

    def __init__(self, control: socket.socket, grown: tuple[str, ...] = ()) -> None:
        self.control = control
        #: The modules that have gained a name through the step that this process made.
        self.grown = grown
        self.steps: dict[Prelude, _StepState] = defaultdict(_StepState)

    def is_gone(self) -> bool:
        """Return whether the process has ended."""
        try:
            return not self.control.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        except OSError:
            return True

    def fork(
        self, request: Fork, seconds: float
    ) -> tuple[socket.socket, Forked] | AlreadyImported | None:
        """Ask the process to fork, and return a socket to the fork with the fork's reply.

        Return ``AlreadyImported`` if no fork is needed, and None if no fork is ready in time.
        """
        channel, child_end = socket.socketpair()
        answer = None
        channel.settimeout(min(seconds, 1e6))
        with contextlib.suppress(OSError, ValueError), channel.makefile("rb") as answers:
            with child_end:
                channel.sendall(wire.dump(request))
                socket.send_fds(self.control, [b"!"], [child_end.fileno()])
            answer = wire.load(answers.readline())
            try:
                if answer != AlreadyImported():
                    answer = wire.load(answers.readline())
            except TimeoutError:
                os.kill(answer.pid, signal.SIGKILL)
        if isinstance(answer, Forked):
            channel.setblocking(True)
            return channel, answer
        channel.close()
        return answer if isinstance(answer, AlreadyImported) else None


@dataclass
class _Slot:
    """The runner processes for one job at a time. Only one thread uses a slot at once."""

    #: The source of fork numbers. Each number names two scratch folders.
    numbers: Iterator[int]
    #: The runners, by their parent and their pytest collection step, least recently used first.
    runners: dict[tuple[Parent, Prelude | None], socket.socket] = field(default_factory=dict)

    def runner(self, parent: Parent, job: Job) -> socket.socket | None:
        """Return a socket to a runner for the job, or None if the parent cannot fork one."""
        step = collection(job)
        if step and parent.steps[step].was_tried:
            step = None
        if not (channel := self.runners.pop((parent, step), None)):
            forked = parent.fork(Fork(step, next(self.numbers), True), job.limits.import_seconds)
            if not isinstance(forked, tuple):
                if not step:
                    return None
                # Each job then collects for itself, and reports how the collection fails.
                parent.steps[step].was_tried = True
                return self.runner(parent, job)
            channel = forked[0]
        self.runners[parent, step] = channel
        if len(self.runners) > _MOST_RUNNERS_OF_A_SLOT:
            self.runners.pop(next(iter(self.runners))).close()
        return channel

    def close(self) -> None:
        while self.runners:
            self.runners.popitem()[1].close()


class Branches:
    """Runs each job in a fork of the most suitable parent process. It is thread-safe."""

    def __init__(self, root: Parent) -> None:
        self._root = root
        self._lock = threading.Lock()
        #: The live branches, least recently used first.
        self._branches: dict[Parent, None] = {}
        self._free_slots: list[_Slot] = []
        self._slot_count = 0
        self._numbers = itertools.count(1, 2)
        self._is_closed = False

    def perform(self, job: Job, on_idle: Callable[[], None]) -> Outcome:
        """Run the job in a fork that has already made as many of its first imports as is safe."""
        with self._lock:
            if self._free_slots:
                slot = self._free_slots.pop()
            else:
                self._slot_count += 1
                slot = _Slot(self._numbers)
        parent, next_import = self._parent_for(job)
        runner = slot.runner(parent, job)
        outcome = _run_in(runner, job, on_idle) if runner else Outcome(Ending.LOST)
        with self._lock:
            if next_import and outcome.finished:
                parent.steps[next_import].is_proven = True
            if outcome.ending is Ending.LOST or self._is_closed:
                slot.close()
            else:
                self._free_slots.append(slot)
        return outcome

    def close(self) -> None:
        """End all branches and all idle runners."""
        with self._lock:
            self._is_closed = True
            for branch in list(self._branches):
                self._end_branch(branch)
            while self._free_slots:
                self._free_slots.pop().close()

    def _parent_for(self, job: Job) -> tuple[Parent, Prelude | None]:
        """Return the process to fork the job from, and the first import that is left to the job."""
        path, next_import = [self._root], None
        names_from = getattr(job.task, "names_from", "")
        for step in first_imports(job):
            child = self._branch_for(path[-1], step, job.limits.import_seconds)
            # The example copies the names of that module before its imports could add to them.
            adds_names = child and child is not path[-1] and names_from in child.grown
            if not child or adds_names:
                next_import = step
                break
            path.append(child)
        with self._lock:
            for branch in (parent for parent in reversed(path) if parent in self._branches):
                self._branches[branch] = self._branches.pop(branch)
            while len(self._branches) > max(_MOST_BRANCHES + self._slot_count, len(path)):
                self._end_branch(next(iter(self._branches)))
        return path[-1], next_import

    def _end_branch(self, branch: Parent) -> None:
        del self._branches[branch]
        branch.control.close()

    def _branch_for(self, parent: Parent, step: Prelude, seconds: float) -> Parent | None:
        """Return the process that has made the step, or None if each job has to make it."""
        with self._lock:
            state = parent.steps[step]
        with state.lock:
            has_died = state.process and state.process is not parent and state.process.is_gone()
            if state.was_tried and not has_died:
                return state.process
            # An import that only one example makes is not worth a process. Also, an import that
            # never ends would not be held to the example's limits here.
            request = Fork(step, next(self._numbers), wanted=not step.is_own or state.is_proven)
            answer = parent.fork(request, seconds)
            state.was_tried = bool(answer) or request.wanted
            state.process = None
            if isinstance(answer, AlreadyImported):
                state.process = parent
            elif answer:
                state.process = Parent(answer[0], answer[1].grown)
                with self._lock:
                    self._branches[state.process] = None
            return state.process


def _run_in(runner: socket.socket, job: Job, on_idle: Callable[[], None]) -> Outcome:
    """Send a job to a runner, and wait for the outcome."""
    # The runner enforces the job's limits. This timeout only guards against a runner that hangs.
    timeout = job.limits.import_seconds + job.limits.seconds + 30
    runner.settimeout(min(timeout, 1e6) if job.task.runs_code else None)
    try:
        runner.sendall(wire.dump(job))
        with runner.makefile("rb") as answers:
            while (answer := answers.readline()) == _IDLE:
                on_idle()
            return Outcome.read(answer)
    except OSError:
        return Outcome(Ending.LOST)
