"""The tree of parent processes that jobs are forked from.

The root has imported the library. Each branch is a fork of its parent that has made one more step:
an import, or pytest's collection of some files. Jobs that need the same steps pay for them once.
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
from dataclasses import dataclass, field, replace

from ..core.names import top_level
from ..worker.identifiers import with_parents
from ..worker.protocol import wire
from ..worker.protocol.forks import (
    AlreadyImported,
    Collect,
    Fork,
    Forked,
    Idle,
    Import,
    ImportWanted,
    Prelude,
    SlowImport,
)
from ..worker.protocol.jobs import Ending, Job
from ..worker.protocol.run import PytestFile, Run, Step
from .outcome import Outcome

#: Besides one for each job that is running. A branch costs the memory that its step has touched.
_MOST_BRANCHES = 4
_MOST_RUNNERS_OF_A_SLOT = 3
_IDLE = wire.dump(Idle())


@dataclass
class _StepState:
    """What is known about one step that may be made from a parent process."""

    was_tried: bool = False
    #: The process that has made the step. It is the parent itself if the step changes nothing, and
    #: None if the step cannot be shared between jobs.
    process: Parent | None = None
    #: Held while the step is being tried.
    lock: threading.Lock = field(default_factory=threading.Lock)


class Parent:
    """A process that jobs and further parent processes are forked from."""

    def __init__(self, control: socket.socket) -> None:
        self.control = control
        self.steps: dict[Prelude, _StepState] = defaultdict(_StepState)
        #: For each file, the step in which a branch of this process collects it.
        self.collections: dict[PytestFile, Collect] = {}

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
                socket.send_fds(self.control, [b"!"], [child_end.fileno()])
            channel.sendall(wire.dump(request))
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


class _Runner:
    """A process that runs one job at a time, each in a fork."""

    def __init__(self, channel: socket.socket, greeting: Forked) -> None:
        self.channel = channel
        self._inputs, self._stages = frozenset(greeting.inputs), greeting.stages

    def run(self, job: Job, on_idle: Callable[[], None]) -> Outcome:
        """Send a job, and wait for its outcome."""
        # The runner enforces the job's limits. This timeout only guards against one that hangs.
        timeout = job.limits.import_seconds + job.limits.seconds + 30
        self.channel.settimeout(min(timeout, 1e6) if job.task.runs_code else None)
        try:
            self.channel.sendall(wire.dump(job))
            with self.channel.makefile("rb") as answers:
                while (answer := answers.readline()) == _IDLE:
                    on_idle()
        except OSError:
            return Outcome(Ending.LOST)
        return Outcome.read(answer).after(self._inputs, self._stages)


@dataclass
class _Slot:
    """The runners for one job at a time. Only one thread uses a slot at once."""

    #: The source of the numbers of scratch folders.
    numbers: Iterator[int]
    #: The runners, by their parent, least recently used first.
    runners: dict[Parent, _Runner] = field(default_factory=dict)

    def run(self, parent: Parent, job: Job, on_idle: Callable[[], None]) -> Outcome:
        """Run the job in a fork of the parent."""
        if not (runner := self.runners.pop(parent, None)):
            forked = parent.fork(Fork(None, next(self.numbers)), job.limits.import_seconds)
            if not isinstance(forked, tuple):
                return Outcome(Ending.LOST)
            runner = _Runner(*forked)
        self.runners[parent] = runner
        if len(self.runners) > _MOST_RUNNERS_OF_A_SLOT:
            self.runners.pop(next(iter(self.runners))).channel.close()
        return runner.run(job, on_idle)

    def close(self) -> None:
        while self.runners:
            self.runners.popitem()[1].channel.close()


class Branches:
    """Runs each job in a fork of the most suitable parent process. It is thread-safe."""

    def __init__(self, root: Parent, expected: dict[PytestFile, None]) -> None:
        """``expected`` are the files of the jobs to come, which pytest then collects together."""
        self._root = root
        self._expected = expected
        self._lock = threading.Lock()
        #: The live branches, least recently used first.
        self._branches: dict[Parent, None] = {}
        #: The processor time of each slow import that a job has made so far.
        self._slow_imports: dict[str, float] = {}
        #: For each kind of set-up, the slow imports that it makes before any statement.
        self._setup_imports: dict[object, dict[Import, None]] = defaultdict(dict)
        self._free_slots: list[_Slot] = []
        self._slot_count = 0
        self._numbers = itertools.count(1)
        self._is_closed = False

    def perform(self, job: Job, on_idle: Callable[[], None]) -> Outcome:
        """Run the job in a fork that has already made as many of its slow steps as is safe."""
        with self._lock:
            if self._free_slots:
                slot = self._free_slots.pop()
            else:
                self._slot_count += 1
                slot = _Slot(self._numbers)
        outcome = self._run(job, slot, on_idle)
        with self._lock:
            if outcome.ending is Ending.LOST or self._is_closed:
                slot.close()
            else:
                self._free_slots.append(slot)
        return outcome.without(SlowImport)

    def close(self) -> None:
        """End all branches and all idle runners."""
        with self._lock:
            self._is_closed = True
            for branch in list(self._branches):
                self._end_branch(branch)
            while self._free_slots:
                self._free_slots.pop().close()

    def _run(self, job: Job, slot: _Slot, on_idle: Callable[[], None]) -> Outcome:
        """Run the job, and each time that it asks for a slow import, again in a branch that has it.

        If the statements before the import then give another result, the job makes its own imports.
        """
        path = self._first_steps(job)
        first_parent, asked, earlier_steps = path[-1], set[str](), list[Step]()
        while True:
            self._note_use(path)
            shared = replace(job, slow_imports=self._shareable(path[-1], asked))
            outcome = slot.run(path[-1], shared, on_idle)
            with self._lock:
                for slow in outcome.all(SlowImport):
                    self._slow_imports[slow.module] = slow.seconds
            steps = outcome.all(Step)
            if steps[: len(earlier_steps)] != earlier_steps:
                return slot.run(first_parent, job, on_idle)
            wanted = outcome.first(ImportWanted)
            if not wanted or wanted.step.module in asked:
                return outcome
            asked.add(wanted.step.module)
            branch = self._branch_for(path[-1], wanted.step, job)
            if branch:
                path.append(branch)
                earlier_steps = steps
                is_foreign = top_level(wanted.step.module) != job.library
                if is_foreign and not wanted.step.is_captured:
                    with self._lock:
                        self._setup_imports[_setup_of(job)][wanted.step] = None

    def _shareable(self, parent: Parent, asked: set[str]) -> dict[str, float]:
        """Return the slow imports that a branch of the parent may be able to make."""
        with self._lock:
            refused = {
                step.module
                for step, state in parent.steps.items()
                if isinstance(step, Import) and state.was_tried and not state.process
            }
            known = self._slow_imports
            return {module: known[module] for module in known.keys() - refused - asked}

    def _first_steps(self, job: Job) -> list[Parent]:
        """Return the processes, from the root down, that have made what the job needs first."""
        path, task = [self._root], job.task

        def make(step: Prelude) -> bool:
            branch = self._branch_for(path[-1], step, job)
            if branch and branch is not path[-1]:
                path.append(branch)
            return bool(branch)

        with self._lock:
            setup_imports = list(self._setup_imports[_setup_of(job)])
        for step in setup_imports:
            make(step)
        if isinstance(task, Run) and task.pytest:
            file, package = replace(task.pytest, left_out=()), ""
            for module in with_parents(file.module):
                depth = len(path)
                if not make(Import(module)):
                    return path
                package = module if len(path) > depth else package
            if not make(self._collection(path[-1], file, package)):
                return path
        names_from = task.names_from if isinstance(task, Run) else ""
        for module in with_parents(*task.preload, names_from):
            if not make(Import(module)):
                break
        return path

    def _collection(self, parent: Parent, file: PytestFile, package: str) -> Collect:
        """Return the step that collects the file, with the expected files of the same package.

        ``package`` is what the parent has imported last, or "" for the root.
        """
        with self._lock:
            if file not in parent.collections:
                others = (
                    other
                    for other in list(self._expected)
                    if other not in parent.collections
                    and (not package or package in with_parents(other.module))
                )
                step = Collect(tuple(dict.fromkeys((file, *others))))
                parent.collections.update(dict.fromkeys(step.files, step))
            return parent.collections[file]

    def _note_use(self, path: list[Parent]) -> None:
        """Mark the branches of a path as recently used, and end those that are too many."""
        with self._lock:
            for branch in (parent for parent in reversed(path) if parent in self._branches):
                self._branches[branch] = self._branches.pop(branch)
            while len(self._branches) > max(_MOST_BRANCHES + self._slot_count, len(path)):
                self._end_branch(next(iter(self._branches)))

    def _end_branch(self, branch: Parent) -> None:
        del self._branches[branch]
        branch.control.close()

    def _branch_for(self, parent: Parent, step: Prelude, job: Job) -> Parent | None:
        """Return the process that has made the step, or None if each job has to make it."""
        with self._lock:
            state = parent.steps[step]
        with state.lock:
            has_died = state.process and state.process is not parent and state.process.is_gone()
            if state.was_tried and not has_died:
                return state.process
            answer = parent.fork(Fork(step, next(self._numbers)), job.limits.import_seconds)
            if isinstance(answer, tuple):
                state.process = Parent(answer[0])
                with self._lock:
                    self._branches[state.process] = None
            else:
                state.process = parent if answer else None
            state.was_tried = True
            return state.process


def _setup_of(job: Job) -> object:
    """Return a value that is equal for the jobs of one server that begin with the same set-up."""
    file = job.task.pytest if isinstance(job.task, Run) else None
    return type(job.task), job.setup, file and bool(file.page)
