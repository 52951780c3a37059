"""The state of the library's environment, learnt without importing anything of it."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
from collections.abc import Collection
from pathlib import Path

from ..core.codec import digest
from .cache import Scope
from .interpreter import Interpreter
from .worker.protocol import wire
from .worker.protocol.probe import Probe, Probed

#: Results also depend on our own code, such as the rules that compare outputs.
_OURSELVES = str(Path(__file__).parent.parent)
_MOST_HASHES = 2000
_PROBE_SECONDS = 600


class InterpreterError(Exception):
    """The interpreter cannot be started, or is too old."""


class Fingerprints:
    """Digests of packages by name. The first probe runs in the background from the start."""

    def __init__(self, interpreter: Interpreter, library: str, notes: Scope) -> None:
        self._interpreter = interpreter
        self._library = library
        self._notes = notes
        self._digests: dict[str, str | None] = {}
        self._environment = ""
        self._places: list[str] = []
        self._probe: subprocess.Popen[bytes] | None = None
        self._failure = ""
        self._lock = threading.RLock()
        self._start([library, _OURSELVES, *notes.get("watched", [])])

    @property
    def state(self) -> str:
        """A digest of the interpreter, the installed versions and the library's files."""
        self._finish()
        return digest(self._environment, self._digests[self._library], self._digests[_OURSELVES])

    @property
    def place(self) -> str:
        """The library's folder or file, or nothing if it has none."""
        self._finish()
        return self._places[0] if self._places else ""

    def of(self, names: Collection[str]) -> dict[str, str | None]:
        """The digest of each module's files, or None for one that cannot be imported."""
        with self._lock:
            self._finish()
            if unknown := [name for name in names if name not in self._digests]:
                self._start(unknown)
                self._finish()
                watched = sorted(set(self._digests) - {_OURSELVES})
                self._notes.put("watched", watched[:_MOST_HASHES])
            return {name: self._digests[name] for name in sorted(names)}

    def close(self) -> None:
        if probe := self._probe:
            probe.kill()  # Frees a thread that holds the lock and awaits the answer.
        with self._lock:
            if self._probe:
                with self._probe:
                    self._probe.kill()
                self._probe = None

    def _start(self, names: list[str]) -> None:
        hashes = self._notes.get("hashes", {})
        try:
            self._probe = self._interpreter.start(
                "probe", tempfile.gettempdir(), stderr=subprocess.STDOUT
            )
            assert self._probe.stdin
            with self._probe.stdin as request:
                request.write(wire.dump(Probe(self._interpreter.path, tuple(names), hashes)))
        except BrokenPipeError:
            pass  # It has exited, and its output says why.
        except OSError as error:
            self._failure = f"it cannot be started: {error.strerror}"
        if self._probe:
            self._probe.stdin = None

    def _finish(self) -> None:
        with self._lock:
            if self._probe:
                try:
                    self._read(self._probe.communicate(timeout=_PROBE_SECONDS)[0])
                except subprocess.TimeoutExpired:
                    self._failure = f"it gave no answer in {_PROBE_SECONDS} s"
                finally:
                    self.close()
        if self._failure:
            raise InterpreterError(self._failure)

    def _read(self, output: bytes) -> None:
        last_line = os.fsdecode(output.strip().rpartition(b"\n")[2])
        try:
            answer: Probed = wire.load(last_line)
            version = answer.version
        except (ValueError, AttributeError):
            self._failure = f"it is not a working Python 3.10 or later ({last_line or 'no output'})"
            return
        if version < (3, 10):
            self._failure = "it is Python {}.{}, and 3.10 or later is needed".format(*version)
        self._digests.update(answer.digests)
        if not self._environment:
            self._environment = digest(answer.interpreter, answer.distributions)
            self._places = answer.places[self._library] or []
        hashes = {**self._notes.get("hashes", {}), **answer.hashes}
        self._notes.put("hashes", dict(list(hashes.items())[-_MOST_HASHES:]))
