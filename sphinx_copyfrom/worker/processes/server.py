"""Fork from the imported library, once for each socket that the build passes in.

A *runner* runs jobs. A *branch* makes one more step, such as an import, and then serves as the
server does. So a step that many jobs need is made once.
"""

from __future__ import annotations

import contextlib
import gc
import os
import socket
import sys

from ..protocol import wire
from ..protocol.forks import AlreadyImported, Fork, Forked, Forking, Import
from ..protocol.jobs import Job
from ..scratch import Scratch
from . import early_imports, runner
from .jobs import Worker


class Server:
    """A process that has imported the library and forks on request."""

    def __init__(self, job: Job, scratch: Scratch, worker: Worker) -> None:
        self._job = job
        self._worker = worker
        #: The scratch folders of the imports so far. A module may have stored their paths.
        self._folders = [scratch]

    def serve(self, control: socket.socket, greeting: Forked) -> None:
        """Send the greeting, then answer requests to fork until the control socket closes."""
        control.setblocking(True)  # The library may have set a default timeout.
        self._worker.prepare(self._folders[-1])
        self._folders[-1].record_state()
        # Garbage collection in a fork would touch, and so copy, every page of the library's
        # objects.
        gc.freeze()
        control.sendall(wire.dump(greeting))
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            with socket.socket(fileno=descriptors[0]) as channel, contextlib.suppress(OSError):
                channel.setblocking(True)
                if request := next(runner.requests(channel), None):
                    self._answer(request, control, channel)
            with contextlib.suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass

    def _answer(self, request: Fork, control: socket.socket, channel: socket.socket) -> None:
        if isinstance(request.step, Import) and sys.modules.get(request.step.module):
            channel.sendall(wire.dump(AlreadyImported()))
        else:
            runner.fork(control, self._fork_main, request, channel)

    def _fork_main(self, request: Fork, channel: socket.socket) -> None:
        """Run jobs in the new fork, or make the requested step and serve as a branch."""
        channel.sendall(wire.dump(Forking(os.getpid())))
        step, parent = request.step, self._folders[-1]
        scratch = Scratch(parent.root, request.number)
        if step is None:
            runner.run_jobs(channel, scratch, self._folders, self._worker)
            return
        try:
            scratch.renew(parent)
            scratch.log_output()
            self._folders.append(scratch)
            if isinstance(step, Import):  # A collection is pytest's set-up, which may write.
                self._worker.guard.enforce()
            greeting = early_imports.attempt(step, self._worker, self._job, scratch)
        except BaseException:
            return  # Each job will try for itself, and report the failure.
        if greeting:
            self.serve(channel, greeting)
