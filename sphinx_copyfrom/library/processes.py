"""The build's end of the worker processes: fresh interpreters, and forks of an imported one."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable
from dataclasses import replace

from ..core.folders import shared_cache
from ..worker.protocol import wire
from ..worker.protocol.jobs import Job, Serve
from ..worker.protocol.run import Run
from ..worker.scratch import remove
from .branches import Branches
from .interpreter import Interpreter
from .outcome import Outcome
from .parents import Parent


class ClosedError(Exception):
    """The build is ending, so the job was not done."""


def _new_folder() -> str:
    parent = os.path.realpath(tempfile.gettempdir())
    # A Unix socket's path has at most 103 characters, of which multiprocessing takes 32.
    return tempfile.mkdtemp(prefix="copyfrom-" if len(parent) < 45 else "", dir=parent)


def _font_lists(otherwise: str) -> str:
    """They are the machine's, whereas a site's cache may move to another."""
    try:
        return str(shared_cache().absolute() / "fonts")
    except RuntimeError:
        return otherwise


class _Supervisor:
    """One fresh interpreter, under a supervisor that ends it when told to or when we die."""

    def __init__(self, interpreter: Interpreter, job: Job) -> None:
        self._folder = _new_folder()
        handed_on = [job.task.socket] if isinstance(job.task, Serve) else []
        try:
            self._process = interpreter.start(
                "processes.supervisor",
                self._folder,
                _font_lists(self._folder),
                stderr=subprocess.DEVNULL,
                pass_fds=handed_on,
            )
        except OSError:
            remove(self._folder)
            raise
        self._lock = threading.Lock()
        self._outcome: Outcome | None = None
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.write(wire.dump(replace(job, folder=self._folder)))
            self._process.stdin.flush()

    def wait(self) -> Outcome:
        with self._lock:
            if self._outcome is None:
                assert self._process.stdout
                self._outcome = Outcome.read(self._process.stdout.read())
                self._process.stdout.close()
                self.dismiss()
                self._process.wait()
                remove(self._folder)
            return self._outcome

    def dismiss(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()


class _Server:
    """The imported library, and all that was forked from it."""

    def __init__(self, interpreter: Interpreter, job: Job) -> None:
        control, theirs = socket.socketpair()
        with theirs:
            self.supervisor = _Supervisor(
                interpreter, replace(job, task=Serve(socket=theirs.fileno()))
            )
        control.setblocking(True)
        self.root = Parent(control)
        self.branches = Branches(self.root)
        self._ready: bool | None = None

    def imported(self) -> bool:
        if self._ready is None:
            self._ready = bool(self.root.control.recv(1))
        return self._ready

    def close(self) -> None:
        self.supervisor.dismiss()
        self.supervisor.wait()
        self.root.control.close()
        self.branches.close()


class Processes:
    """Runs jobs for one library. ``forked`` and ``fresh`` may be called from many threads."""

    def __init__(self, interpreter: Interpreter, base: Job) -> None:
        """``base`` is the server's job, but for its task."""
        self._interpreter = interpreter
        self._base = base
        self._lock = threading.RLock()
        #: By whether it is for runs that repeat one, and so must share no import with it.
        self._servers: dict[bool, _Server] = {}
        self._supervisors: set[_Supervisor] = set()
        self._closed = False

    def start_server(self, is_second: bool = False) -> _Server:
        """Begin the import, without waiting for it."""
        with self._lock:
            self._check_open()
            if is_second not in self._servers:
                self._servers[is_second] = _Server(self._interpreter, self._base)
            return self._servers[is_second]

    def forked(self, job: Job, on_idle: Callable[[], None] = lambda: None) -> Outcome:
        is_second = isinstance(job.task, Run) and job.task.is_repeat
        server = self.start_server(is_second)
        with self._lock:
            if server.imported() and server.root.is_gone():
                if server is self._servers.get(is_second):
                    self._servers.pop(is_second).close()
                server = self.start_server(is_second)
            if not server.imported():
                return server.supervisor.wait()
        outcome = server.branches.perform(job, on_idle)
        self._check_open()
        return outcome

    def fresh(self, job: Job) -> Outcome:
        with self._lock:
            self._check_open()
            supervisor = _Supervisor(self._interpreter, job)
            self._supervisors.add(supervisor)
        outcome = supervisor.wait()
        self._supervisors.discard(supervisor)
        self._check_open()
        return outcome

    def close(self) -> None:
        self._closed = True
        for server in list(self._servers.values()):
            server.supervisor.dismiss()  # Frees a thread that holds the lock and awaits the import.
        with self._lock:
            supervisors, servers, self._servers = list(self._supervisors), self._servers, {}
        for supervisor in supervisors:
            supervisor.dismiss()
        for supervisor in supervisors:
            supervisor.wait()
        for server in servers.values():
            server.close()

    def _check_open(self) -> None:
        if self._closed:
            raise ClosedError
