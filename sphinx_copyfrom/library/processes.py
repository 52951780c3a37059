"""Start and stop the worker processes: fresh interpreters, and forks of an imported library."""

from __future__ import annotations

import contextlib
import os
import select
import socket
import subprocess
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..worker.protocol import wire
from ..worker.protocol.forks import Forked
from ..worker.protocol.jobs import Ending, Job, PytestSession, Serve
from ..worker.protocol.run import PytestFile
from ..worker.scratch import BUILD_CACHE, remove
from .branches import Branches, Parent
from .interpreter import Interpreter
from .outcome import Outcome

#: How long the project's pytest may take to finish its session.
_FINISH_SECONDS = 10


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

    def await_end(self, seconds: float) -> None:
        """Wait until the job has ended by itself, but no longer than this."""
        assert self._process.stdout
        with contextlib.suppress(ValueError):  # The outcome has already been read.
            select.select([self._process.stdout], [], [], seconds)

    def dismiss(self) -> None:
        """Ask the supervisor to end the job, without waiting."""
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()


class _Server:
    """The process that has imported the library, and all that was forked from it."""

    def __init__(self, interpreter: Interpreter, job: Job, files: dict[PytestFile, None]) -> None:
        control, server_end = socket.socketpair()
        with server_end:
            self.supervisor = _Supervisor(
                interpreter, replace(job, task=Serve(socket=server_end.fileno()))
            )
        control.setblocking(True)
        self.root = Parent(control)
        self.branches = Branches(self.root, files)
        self._has_session = bool(job.pytest)
        self._lock = threading.Lock()
        self._has_answered = False
        self._greeting: Forked | None = None

    def greeting(self) -> Forked | None:
        """Wait for the message that the server sends after the import. A failure gives None."""
        with self._lock:
            if not self._has_answered:
                with contextlib.suppress(OSError), self.root.control.makefile("rb") as answers:
                    line = answers.readline()
                    self._greeting = wire.load(line) if line else None
                self._has_answered = True
                if self._has_session and self._greeting and not self._greeting.can_run_code:
                    self._finish_session()  # Each job will start the same services for itself.
            return self._greeting

    def has_died(self) -> bool:
        """Return whether the server was able to run jobs, and has ended since."""
        return bool(self._greeting and self._greeting.can_run_code) and self.root.is_gone()

    def _finish_session(self) -> None:
        """Have the server leave pytest's run loop, and give pytest some time to finish."""
        with contextlib.suppress(OSError):
            self.root.control.shutdown(socket.SHUT_WR)
        self.supervisor.await_end(_FINISH_SECONDS)

    def close(self) -> None:
        if self._has_session and self._greeting:
            self._finish_session()
        self.supervisor.dismiss()
        self.supervisor.wait()
        self.root.control.close()
        self.branches.close()


class Processes:
    """Runs jobs for one library. ``forked`` and ``fresh`` may be called from many threads."""

    def __init__(self, interpreter: Interpreter, base: Job) -> None:
        """Prepare to run jobs. A server's job is ``base`` with another task."""
        self._interpreter = interpreter
        self._base = base
        self._lock = threading.RLock()
        #: One server for each pytest session, and one for the jobs that have none.
        self._servers: dict[PytestSession | None, _Server] = {}
        self._expected: dict[PytestSession | None, dict[PytestFile, None]] = defaultdict(dict)
        self._supervisors: set[_Supervisor] = set()
        self._closed = False

    def expect(self, file: PytestFile) -> None:
        """Announce a job for this file, so that pytest can collect it together with others."""
        self._expected[file.session][replace(file, left_out=())] = None

    def start_server(self, session: PytestSession | None = None) -> _Server:
        """Start importing the library, without waiting for the import."""
        with self._lock:
            self._check_open()
            if (server := self._servers.get(session)) and server.has_died():
                self._servers.pop(session).close()
            if session not in self._servers:
                job = self._with_build_cache(replace(self._base, pytest=session))
                self._servers[session] = _Server(self._interpreter, job, self._expected[session])
            return self._servers[session]

    def forked(self, job: Job, on_idle: Callable[[], None] = lambda: None) -> Outcome:
        """Run the job in a fork of the imported library."""
        server = self.start_server(job.pytest)
        if not (greeting := server.greeting()):
            outcome = server.supervisor.wait()
        elif job.task.runs_code and not greeting.can_run_code:
            outcome = Outcome(Ending.LOST)
        else:
            outcome = server.branches.perform(job, on_idle)
        self._check_open()
        return outcome

    def fresh(self, job: Job, variables: dict[str, str] | None = None) -> Outcome:
        """Run the job in a new interpreter, with other environment variables if they are given."""
        interpreter = replace(self._interpreter, variables=variables or self._interpreter.variables)
        with self._lock:
            self._check_open()
            supervisor = _Supervisor(interpreter, self._with_build_cache(job))
            self._supervisors.add(supervisor)
        outcome = supervisor.wait()
        self._supervisors.discard(supervisor)
        self._check_open()
        return outcome

    def _with_build_cache(self, job: Job) -> Job:
        """Return the job with the cache folder of the oldest server, if there is one."""
        folders = (server.supervisor.folder for server in self._servers.values())
        folder = next(filter(os.path.isdir, folders), None)
        return replace(job, build_cache=os.path.join(folder, BUILD_CACHE)) if folder else job

    def close(self) -> None:
        """End all processes. Running and later jobs raise ``ClosedError``."""
        with self._lock:
            self._closed = True
            supervisors, servers = list(self._supervisors), list(self._servers.values())
            self._servers.clear()
        for supervisor in supervisors:
            supervisor.dismiss()
        for supervisor in supervisors:
            supervisor.wait()
        for server in reversed(servers):
            server.close()
        for server in servers:  # Other processes may have written to its build cache meanwhile.
            remove(server.supervisor.folder)

    def _check_open(self) -> None:
        if self._closed:
            raise ClosedError
