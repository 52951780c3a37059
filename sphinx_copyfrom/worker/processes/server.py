"""Fork from the imported library, for each socket that the build hands over.

A *runner* does jobs. A *branch* imports one more module, and then serves as the server does, so
that what many jobs need is imported once.
"""

from __future__ import annotations

import contextlib
import gc
import os
import socket

from ..protocol import wire
from ..protocol.forks import RUNNER, AlreadyImported, Branch, Branched, Branching, Import, Prelude
from ..protocol.jobs import Job
from ..scratch import Scratch
from . import early_imports, runner
from .jobs import Worker


class Server:
    def __init__(self, job: Job, scratch: Scratch, worker: Worker) -> None:
        self._job = job
        self._scratch = scratch
        self._worker = worker

    def serve(self, control: socket.socket, greeting: bytes = b"!") -> None:
        control.setblocking(True)  # The library may have set a default timeout.
        self._worker.prepare(self._scratch)
        # A collection in a child would touch, and so copy, every page of the library's objects.
        gc.freeze()
        control.sendall(greeting)
        while (request := socket.recv_fds(control, 1, 1))[1]:
            with socket.socket(fileno=request[1][0]) as channel, contextlib.suppress(OSError):
                channel.setblocking(True)
                if request[0] == RUNNER:
                    runner.fork(control, runner.run_jobs, channel, self._scratch.root, self._worker)
                elif branch := next(runner.requests(channel), None):
                    self._answer(branch, control, channel)
            with contextlib.suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass

    def _answer(self, branch: Branch, control: socket.socket, channel: socket.socket) -> None:
        if isinstance(branch.step, Import) and early_imports.is_done(branch.step):
            channel.sendall(wire.dump(AlreadyImported()))
        elif branch.wanted:
            runner.fork(control, self._be_branch, branch.step, channel)

    def _be_branch(self, step: Prelude, control: socket.socket) -> None:
        def load() -> None:
            self._worker.load(step, self._scratch)

        control.sendall(wire.dump(Branching(os.getpid())))
        grown: tuple[str, ...] | None = ()
        try:
            if step.is_own:
                grown = early_imports.attempt(load, self._job, self._scratch)
            else:
                load()
        except BaseException:
            return  # Each job will try for itself, and report the failure.
        if grown is not None:
            self.serve(control, wire.dump(Branched(grown)))
