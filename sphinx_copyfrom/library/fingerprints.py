"""The state of the library's environment, learnt without importing anything of it."""

from __future__ import annotations

import contextlib
import os
import subprocess
import threading
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from ..core.codec import digest
from ..core.own_code import own_digest
from ..core.trees import is_installed
from ..model.settings import Settings
from ..worker.dependencies.hashing import Hasher
from ..worker.protocol import wire
from ..worker.protocol.jobs import Tracing
from ..worker.protocol.probe import Probe, Probed, Survey, Surveyed
from .cache import CacheScope
from .interpreter import Interpreter
from .private_inputs import PrivateInputs
from .roots import Roots
from .surroundings import KINDS, Surroundings, content_key

T = TypeVar("T")

_MOST_HASHES = 2000
_PROBE_SECONDS = 600


class InterpreterError(Exception):
    """The interpreter cannot be started, or is too old."""


class Fingerprints:
    """Digests of inputs by name. Packages' come from a probe that works from the start."""

    def __init__(
        self,
        interpreter: Interpreter,
        library: str,
        notes: CacheScope,
        tracing: Tracing,
        settings: Settings,
    ) -> None:
        self._library = library
        self._interpreter = interpreter
        self._settings = settings
        self._notes = notes
        self._hasher = Hasher(notes.get("hashes", {}))
        self._portable = cache(lambda name: self._surroundings.portable(name))
        self._content = cache(lambda name: self._surroundings.content(name, self._folders))
        self._digests: dict[str, str | None] = {}
        self._surveyed: Surveyed | None = None
        self._failure = ""
        self._lock = threading.RLock()
        try:
            self._probe: subprocess.Popen[bytes] | None = interpreter.start(
                "dependencies.probe", stderr=subprocess.STDOUT
            )
        except OSError as error:
            self._probe, self._failure = None, f"it cannot be started: {error.strerror}"
        likely = Probe(tuple(notes.get("watched", [])))
        self._send(Survey(interpreter.path, library, tracing, notes.get("hashes", {}), likely))

    @property
    def survey(self) -> Surveyed:
        with self._lock:
            if self._surveyed is None:
                surveyed = self._receive(Surveyed)
                self._learn()
                self._digests[self._library] = surveyed.rest
                self._surveyed = surveyed
            return self._surveyed

    @cached_property
    def _surroundings(self) -> Surroundings:
        roots = Roots(self._interpreter.site, self.survey)
        return Surroundings(self._interpreter, roots, self._hasher)

    @cached_property
    def private(self) -> PrivateInputs:
        return PrivateInputs(self._settings, self._interpreter, self.survey.place)

    def sources_of_secrets(self, names: Iterable[str]) -> list[str]:
        """Return those of the inputs that exist and could hold a secret."""
        return [name for name in names if self._surroundings.may_hold_a_secret(name, self._folders)]

    def seal(self, sources: Iterable[str]) -> bytes:
        """Return a key that follows from their content, and from nothing that the cache holds."""
        contents = [self._content(name) for name in sources]
        return digest("seal", contents, self._ignored_in_library).encode()

    @cached_property
    def _ignored_in_library(self) -> list[str]:
        return [content_key(str(path)) for path in self.private.ignored_in_library]

    @cached_property
    def _folders(self) -> list[str]:
        """The folders on the path whose modules are not installed ones."""
        return [each for each in self.survey.path if not is_installed(Path(each))]

    @cached_property
    def footing(self) -> str:
        """A digest of all that every run depends on: the state, less what a run may not use.

        That includes our own code, such as the rules that compare outputs.
        """
        common = self._surroundings.of_every_job(self.survey.path)
        return digest(self.survey.interpreter, self.survey.rest, own_digest(), common)

    @property
    def sources(self) -> dict[str, str]:
        """The digest of each source file, if the library is traced."""
        return {name: content for name, (content, _) in self.survey.sources.items()}

    @property
    def state(self) -> str:
        """A digest of the interpreter, the installed versions and the library's files."""
        return digest(self.footing, self.survey.installed, self.sources)

    def path_of(self, source: str) -> str:
        return os.path.join(os.path.dirname(self.survey.place), *source.split("/"))

    def portable(self, names: Iterable[str]) -> list[str]:
        """Inputs as the cache names them. The library is not one: it is the state."""
        return sorted(set(map(self._portable, names)) - {"", self._library})

    def of(self, names: Sequence[str]) -> list[str | None]:
        """The digest of each input. None is for a module that cannot be imported."""
        with self._lock:
            assert self.survey
            new = [name for name in names if name not in self._digests]
            self._digests.update(
                (n, self._surroundings.digest(n)) for n in new if n.startswith(KINDS)
            )
            if packages := tuple(name for name in new if not name.startswith(KINDS)):
                self._send(Probe(packages))
                self._learn()
                # An example may have computed the name of a module that does not exist.
                found = (name for name, known in self._digests.items() if known)
                watched = sorted(n for n in found if not n.startswith(KINDS) and n != self._library)
                self._notes.put("watched", watched[:_MOST_HASHES])
            return [self._digests[name] for name in names]

    def look_again(self) -> None:
        """Forget the digests of variables and files."""
        with self._lock:
            self._digests = {
                n: known for n, known in self._digests.items() if not n.startswith(KINDS)
            }
            self._note_hashes(self._hasher.learnt)

    def close(self) -> None:
        if probe := self._probe:
            probe.kill()  # Frees a thread that holds the lock and awaits an answer.
            with self._lock, contextlib.suppress(OSError), probe:
                self._probe, self._failure = None, self._failure or "the build has ended"

    def _send(self, question: object) -> None:
        if self._probe and self._probe.stdin:
            with contextlib.suppress(OSError):  # It has exited, and its output says why.
                self._probe.stdin.write(wire.dump(question))
                self._probe.stdin.flush()

    def _receive(self, cls: type[T]) -> T:
        if self._failure or not self._probe or not self._probe.stdout:
            raise InterpreterError(self._failure)
        patience = threading.Timer(_PROBE_SECONDS, self._probe.kill)
        patience.daemon = True  # An interrupt may come before it is certain to be cancelled.
        patience.start()
        last = b""
        try:
            for line in self._probe.stdout:
                last = line.strip() or last
                with contextlib.suppress(ValueError):
                    if isinstance(answer := wire.load(line), cls):
                        return answer
            if patience.finished.is_set():
                self._failure = f"it gave no answer in {_PROBE_SECONDS} s"
        finally:
            patience.cancel()
            patience.join()
        said = os.fsdecode(last) or "no output"
        self._failure = self._failure or f"it is not a working Python 3.10 or later ({said})"
        raise InterpreterError(self._failure)

    def _learn(self) -> None:
        answer = self._receive(Probed)
        self._digests.update(answer.digests)
        self._note_hashes(answer.hashes)

    def _note_hashes(self, new: dict[str, list[str]]) -> None:
        if new:
            hashes = {**self._notes.get("hashes", {}), **new}
            self._notes.put("hashes", dict(list(hashes.items())[-_MOST_HASHES:]))
