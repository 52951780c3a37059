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
from ..protocol.forks import AlreadyImported, Fork, Forked, Forking, Import
from ..protocol.jobs import Job
from ..scratch import Scratch
from . import early_imports, runner
from .jobs import Worker


class Server:
    def __init__(self, job: Job, scratch: Scratch, worker: Worker) -> None:
        self._job = job
        self._worker = worker
        #: The folders in which the imports so far were made. A module may have noted their paths.
        self._folders = [scratch]

    def serve(self, control: socket.socket, greeting: Forked) -> None:
        control.setblocking(True)  # The library may have set a default timeout.
        self._worker.prepare(self._folders[-1])
        self._folders[-1].settle()
        # A collection in a child would touch, and so copy, every page of the library's objects.
        gc.freeze()
        control.sendall(wire.dump(greeting))
        while handed_over := socket.recv_fds(control, 1, 1)[1]:
            with socket.socket(fileno=handed_over[0]) as channel, contextlib.suppress(OSError):
                channel.setblocking(True)
                if request := next(runner.requests(channel), None):
                    self._answer(request, control, channel)
            with contextlib.suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass

    def _answer(self, request: Fork, control: socket.socket, channel: socket.socket) -> None:
        if isinstance(request.step, Import) and early_imports.is_done(request.step):
            channel.sendall(wire.dump(AlreadyImported()))
        elif request.wanted:
            runner.fork(control, self._be_fork, request, channel)

    def _be_fork(self, request: Fork, channel: socket.socket) -> None:
        channel.sendall(wire.dump(Forking(os.getpid())))
        step, parent = request.step, self._folders[-1]
        own, forked = Scratch(parent.root, request.number), Forked()
        try:
            if step:
                own.renew(parent)
                own.log_output()
                self._folders.append(own)
                if isinstance(step, Import):  # Else it is the project's own pytest set-up.
                    self._worker.guard.enforce()
                if not (made := early_imports.attempt(step, self._worker, self._job, own)):
                    return
                forked = made
        except BaseException:
            return  # Each job will try for itself, and report the failure.
        if request.is_runner:
            channel.sendall(wire.dump(forked))
            for_jobs = Scratch(parent.root, request.number + 1)
            runner.run_jobs(channel, for_jobs, self._folders, self._worker)
        else:
            self.serve(channel, forked)
