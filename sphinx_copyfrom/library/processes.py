"""Start and stop the worker processes: fresh interpreters, and forks of an imported library."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from ..worker.protocol import wire
from ..worker.protocol.forks import Forked
from ..worker.protocol.jobs import Ending, Job, Serve
from ..worker.scratch import BUILD_CACHE, remove
from .branches import Branches, Parent
from .interpreter import Interpreter
from .outcome import Outcome


class ClosedError(Exception):
    """The build is ending, so the job was not done."""


def _new_folder() -> str:
    parent = os.path.realpath(tempfile.gettempdir())
    # A Unix socket's path has at most 103 characters, of which multiprocessing takes 32.
    return tempfile.mkdtemp(prefix="copyfrom-" if len(parent) < 45 else "", dir=parent)


class _Supervisor:
    """One fresh interpreter, under a supervisor that ends it on request or when the build dies."""

    def __init__(self, interpreter: Interpreter, job: Job) -> None:
        self.folder = _new_folder()
        inherited_fds = [job.task.socket] if isinstance(job.task, Serve) else []
        try:
            self._process = interpreter.start(
                "processes.supervisor", stderr=subprocess.DEVNULL, pass_fds=inherited_fds
            )
        except OSError:
            remove(self.folder)
            raise
        self._lock = threading.Lock()
        self._outcome: Outcome | None = None
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.write(wire.dump(replace(job, folder=self.folder)))
            self._process.stdin.flush()

    def wait(self) -> Outcome:
        """Wait for the job's outcome, and remove its scratch folder."""
        with self._lock:
            if self._outcome is None:
                assert self._process.stdout
                self._outcome = Outcome.read(self._process.stdout.read())
                self._process.stdout.close()
                self.dismiss()
                self._process.wait()
                remove(self.folder)
            return self._outcome

    def dismiss(self) -> None:
        """Ask the supervisor to end the job, without waiting."""
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()


class _Server:
    """The process that has imported the library, and all that was forked from it."""

    def __init__(self, interpreter: Interpreter, job: Job) -> None:
        control, server_end = socket.socketpair()
        with server_end:
            self.supervisor = _Supervisor(
                interpreter, replace(job, task=Serve(socket=server_end.fileno()))
            )
        control.setblocking(True)
        self.root = Parent(control)
        self.branches = Branches(self.root)

    @cached_property
    def greeting(self) -> Forked | None:
        """The server's first message, sent after the import, or None if the import has failed."""
        with self.root.control.makefile("rb") as answers:
            line = answers.readline()
        return wire.load(line) if line else None

    def close(self) -> None:
        self.supervisor.dismiss()
        self.supervisor.wait()
        self.root.control.close()
        self.branches.close()


class Processes:
    """Runs jobs for one library. ``forked`` and ``fresh`` may be called from many threads."""

    def __init__(self, interpreter: Interpreter, base: Job) -> None:
        """Prepare to run jobs. The server's job is ``base`` with another task."""
        self._interpreter = interpreter
        self._base = base
        self._lock = threading.RLock()
        self._server: _Server | None = None
        self._supervisors: set[_Supervisor] = set()
        self._closed = False

    def start_server(self) -> _Server:
        """Start importing the library, without waiting for the import."""
        with self._lock:
            self._check_open()
            self._server = self._server or _Server(self._interpreter, self._base)
            return self._server

    def forked(self, job: Job, on_idle: Callable[[], None] = lambda: None) -> Outcome:
        """Run the job in a fork of the imported library."""
        with self._lock:
            server = self.start_server()
            if server.greeting and server.root.is_gone():
                server.close()
                self._server = None
                server = self.start_server()
            if not server.greeting:
                return server.supervisor.wait()
        if job.task.runs_code and not server.greeting.can_run_code:
            return Outcome(Ending.LOST)
        outcome = server.branches.perform(job, on_idle)
        self._check_open()
        return outcome

    def fresh(self, job: Job, variables: dict[str, str] | None = None) -> Outcome:
        """Run the job in a new interpreter, with other environment variables if they are given."""
        interpreter = replace(self._interpreter, variables=variables or self._interpreter.variables)
        with self._lock:
            self._check_open()
            if self._server and os.path.isdir(folder := self._server.supervisor.folder):
                job = replace(job, build_cache=os.path.join(folder, BUILD_CACHE))
            supervisor = _Supervisor(interpreter, job)
            self._supervisors.add(supervisor)
        outcome = supervisor.wait()
        self._supervisors.discard(supervisor)
        self._check_open()
        return outcome

    def close(self) -> None:
        """End all processes. Running and later jobs raise ``ClosedError``."""
        self._closed = True
        if server := self._server:
            server.supervisor.dismiss()  # Frees a thread that holds the lock and awaits the import.
        with self._lock:
            supervisors, server, self._server = list(self._supervisors), self._server, None
        for supervisor in supervisors:
            supervisor.dismiss()
        for supervisor in supervisors:
            supervisor.wait()
        if server:
            server.close()
            # A fresh interpreter may have written to the server's build cache.
            remove(server.supervisor.folder)

    def _check_open(self) -> None:
        if self._closed:
            raise ClosedError
