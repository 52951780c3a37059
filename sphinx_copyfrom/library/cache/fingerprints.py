"""Compute digests of the library and its environment, without importing the library."""

from __future__ import annotations

import contextlib
import os
import subprocess
import threading
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from ...core.codec import digest, package_digest
from ...core.trees import is_installed
from ...model.settings import Settings
from ...worker.dependencies.hashing import Hasher
from ...worker.protocol import wire
from ...worker.protocol.jobs import Tracing
from ...worker.protocol.probe import Probe, Probed, Survey, Surveyed
from ..interpreter import Interpreter
from ..private_inputs import PrivateInputs
from .database import CacheScope
from .input_digests import INPUT_PREFIXES, InputDigests, Roots, content_key

T = TypeVar("T")

_MOST_HASHES = 2000
_PROBE_SECONDS = 600


class InterpreterError(Exception):
    """The interpreter cannot be started, or is too old."""


class Fingerprints:
    """Gives the digest of each input that a job may read, by the input's name.

    The digests of packages come from a probe process, which starts at once in the background.
    """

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
        self._portable = cache(lambda name: self._input_digests.portable(name))
        self._content = cache(lambda name: self._input_digests.content(name, self._module_folders))
        self._digests: dict[str, str | None] = {}
        self._surveyed: Surveyed | None = None
        self._failure = ""
        self._lock = threading.RLock()
        try:
            self._probe: subprocess.Popen[bytes] | None = interpreter.start(
                "dependencies.probe", stderr=subprocess.STDOUT
            )
        except OSError as error:
            self._probe = None
            self._failure = f"it cannot be started: {error.strerror}"
        likely = Probe(tuple(notes.get("watched", [])))
        self._send(Survey(interpreter.path, library, tracing, notes.get("hashes", {}), likely))

    @property
    def survey(self) -> Surveyed:
        """The probe's report on the interpreter and the library. The first use waits for it."""
        with self._lock:
            if self._surveyed is None:
                surveyed = self._receive(Surveyed)
                self._receive_digests()
                self._digests[self._library] = surveyed.rest
                self._surveyed = surveyed
            return self._surveyed

    @cached_property
    def _input_digests(self) -> InputDigests:
        roots = Roots(self._interpreter.site, self.survey)
        return InputDigests(self._interpreter, roots, self._hasher)

    @cached_property
    def private(self) -> PrivateInputs:
        """The variables and files that no output may show."""
        return PrivateInputs(self._settings, self._interpreter, self.survey.place)

    def sources_of_secrets(self, names: Iterable[str]) -> list[str]:
        """Return the inputs that exist and could hold a secret."""
        return [
            name
            for name in names
            if self._input_digests.may_hold_a_secret(name, self._module_folders)
        ]

    def seal(self, sources: Iterable[str]) -> bytes:
        """Return an encryption key derived from the content of these inputs.

        The key cannot be derived from anything that the cache holds.
        """
        contents = [self._content(name) for name in sources]
        return digest("seal", contents, self._ignored_in_library).encode()

    @cached_property
    def _ignored_in_library(self) -> list[str]:
        return [content_key(str(path)) for path in self.private.ignored_in_library]

    @cached_property
    def _module_folders(self) -> list[str]:
        """The folders on ``sys.path`` that do not hold installed packages."""
        return [folder for folder in self.survey.path if not is_installed(Path(folder))]

    @cached_property
    def base_key(self) -> str:
        """The part of the cache key that all runs share.

        It is ``state`` without the source files and distributions that a run may not use. It covers
        the code of this package too, such as the rules that compare outputs.
        """
        common = self._input_digests.of_every_job(self.survey.path)
        return digest(self.survey.interpreter, self.survey.rest, package_digest(), common)

    @property
    def sources(self) -> dict[str, str]:
        """The digest of each source file, if the library is traced."""
        return {name: content for name, (content, _) in self.survey.sources.items()}

    @property
    def state(self) -> str:
        """A digest of the interpreter, the installed versions and the library's files."""
        return digest(self.base_key, self.survey.installed, self.sources)

    def path_of(self, source: str) -> str:
        """Return the path of a source file that is named like ``mylib/core.py``."""
        return os.path.join(os.path.dirname(self.survey.place), *source.split("/"))

    def portable(self, names: Iterable[str]) -> list[str]:
        """Return the names under which the cache stores these inputs.

        The library itself is left out, because ``state`` covers it.
        """
        return sorted(set(map(self._portable, names)) - {"", self._library})

    def of(self, names: Sequence[str]) -> list[str | None]:
        """Return the digest of each input, or None for a module that cannot be imported."""
        with self._lock:
            assert self.survey
            new = [name for name in names if name not in self._digests]
            self._digests.update(
                (name, self._input_digests.digest(name))
                for name in new
                if name.startswith(INPUT_PREFIXES)
            )
            if packages := tuple(name for name in new if not name.startswith(INPUT_PREFIXES)):
                self._send(Probe(packages))
                self._receive_digests()
                # An example may have computed the name of a module that does not exist.
                found = (name for name, value in self._digests.items() if value)
                watched = sorted(
                    name
                    for name in found
                    if not name.startswith(INPUT_PREFIXES) and name != self._library
                )
                self._notes.put("watched", watched[:_MOST_HASHES])
            return [self._digests[name] for name in names]

    def refresh(self) -> None:
        """Forget the digests of variables and files, so that they are computed again."""
        with self._lock:
            self._digests = {
                name: value
                for name, value in self._digests.items()
                if not name.startswith(INPUT_PREFIXES)
            }
            self._store_hashes(self._hasher.learnt)

    def close(self) -> None:
        """End the probe process."""
        if probe := self._probe:
            probe.kill()  # Frees a thread that holds the lock and awaits an answer.
            with self._lock, contextlib.suppress(OSError), probe:
                self._probe = None
                self._failure = self._failure or "the build has ended"

    def _send(self, question: object) -> None:
        if self._probe and self._probe.stdin:
            with contextlib.suppress(OSError):  # The probe has exited, and its output says why.
                self._probe.stdin.write(wire.dump(question))
                self._probe.stdin.flush()

    def _receive(self, cls: type[T]) -> T:
        """Wait for the probe's next answer of this class, or raise ``InterpreterError``."""
        if self._failure or not self._probe or not self._probe.stdout:
            raise InterpreterError(self._failure)
        watchdog = threading.Timer(_PROBE_SECONDS, self._probe.kill)
        watchdog.daemon = True  # An interrupt may come before the ``try`` that cancels the timer.
        watchdog.start()
        last_line = b""
        try:
            for line in self._probe.stdout:
                last_line = line.strip() or last_line
                with contextlib.suppress(ValueError):
                    if isinstance(answer := wire.load(line), cls):
                        return answer
            if watchdog.finished.is_set():
                self._failure = f"it gave no answer in {_PROBE_SECONDS} s"
        finally:
            watchdog.cancel()
            watchdog.join()
        output = os.fsdecode(last_line) or "no output"
        self._failure = self._failure or f"it is not a working Python 3.10 or later ({output})"
        raise InterpreterError(self._failure)

    def _receive_digests(self) -> None:
        answer = self._receive(Probed)
        self._digests.update(answer.digests)
        self._store_hashes(answer.hashes)

    def _store_hashes(self, new: dict[str, list[str]]) -> None:
        if new:
            hashes = {**self._notes.get("hashes", {}), **new}
            self._notes.put("hashes", dict(list(hashes.items())[-_MOST_HASHES:]))
