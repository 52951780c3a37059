"""A job's scratch folder: its working directory, home, log and events."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import sys
from os import getpid, lstat
from typing import NoReturn

from .protocol.wire import dump

_APPEND = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
_LOG_TAIL_BYTES = 2000
#: The folder in a server's scratch folder that all the interpreters of its library may use.
BUILD_CACHE = "cache"


class Scratch:
    """The paths in one job's scratch folder, and the operations on that folder."""

    def __init__(self, root: str, number: int = 0) -> None:
        """Use ``root`` itself for a fresh interpreter, and a numbered folder in it for a fork."""
        self.root = self.path = root
        self.is_fork = bool(number)
        # Keep this path short, because the path of a Unix socket in it has a low length limit.
        self.temporary = os.path.join(root, "tmp")
        if number:
            self.path = os.path.join(root, f"job-{number}")
            self.temporary = os.path.join(root, str(number))
        self.events = os.path.join(self.path, "events")
        self.log = os.path.join(self.path, "log")
        #: The file in which the job's child processes report their inputs.
        self.children = os.path.join(self.path, "children")
        #: The job's working directory, home and temporary folder.
        self.folders = *(os.path.join(self.path, n) for n in ("work", "home")), self.temporary
        self._recorded_state: list[object] = []

    def create(self) -> None:
        """Create the folders, and empty files for the events and the log."""
        for folder in self.folders:
            os.makedirs(folder, exist_ok=True)
        for file in (self.events, self.log):
            os.close(os.open(file, _APPEND))

    def state(self) -> list[object]:
        """Return a value that changes whenever a file in the folders changes."""
        state: list[object] = []
        pending = list(self.folders)
        while pending:
            with contextlib.suppress(OSError):
                status = lstat(path := pending.pop())
                state.append((path, status.st_mode, status.st_size, status.st_ctime_ns))
                if stat.S_ISDIR(status.st_mode):
                    pending += (os.path.join(path, name) for name in os.listdir(path))
        return state

    def record_state(self) -> None:
        """Record the current state of the folders, for ``is_unchanged`` to compare with."""
        self._recorded_state = self.state()

    @property
    def is_unchanged(self) -> bool:
        return bool(self._recorded_state) and self.state() == self._recorded_state

    def renew(self, original: Scratch) -> None:
        """Reset the folders to a copy of ``original``, and move this process into them.

        ``original`` holds the files that the imports so far have left.
        """
        with contextlib.suppress(OSError):
            if self.is_unchanged:  # Most jobs leave no files behind.
                for name in os.listdir(self.path):
                    if name not in ("work", "home"):
                        os.unlink(f"{self.path}/{name}")
                return
        self.remove()
        for source, copy in zip(original.folders, self.folders, strict=True):
            shutil.copytree(source, copy, symlinks=True)
        self.create()
        self.enter()
        self.record_state()

    def remove(self) -> None:
        remove(self.temporary)
        remove(self.path)

    def enter(self) -> None:
        """Make the folders this process's working directory, home and temporary folder."""
        work, home, temporary = self.folders
        os.chdir(work)
        os.environ.update(PWD=work, HOME=home, TMPDIR=temporary)
        if os.name == "nt":
            os.environ.update(USERPROFILE=home, TEMP=temporary, TMP=temporary)
        # Do not import `tempfile` here: it imports `random`, which reseeds itself in every fork.
        if tempfile := sys.modules.get("tempfile"):
            vars(tempfile)["tempdir"] = None

    def log_output(self) -> None:
        """Redirect this process's stdout and stderr to the log."""
        log = os.open(self.log, _APPEND)
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.close(log)

    def open(self, keep_output: bool = False) -> Events:
        """Redirect this process's output to the log, and return the writer of its events."""
        if not keep_output:
            self.log_output()
        return Events(os.open(self.events, _APPEND))

    def read(self) -> tuple[str, str]:
        """Return the text of the events file, and the end of the log."""
        try:
            with open(self.events, "rb") as events, open(self.log, "rb") as log:
                log.seek(max(0, size(self.log) - _LOG_TAIL_BYTES))
                tail = log.read().decode("utf-8", "replace")
                return events.read().decode("utf-8", "replace"), tail
        except OSError:  # The example removed its own scratch folder.
            return "", ""


class Events:
    """Writes a job's events without buffering, so that a crash loses none."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._pid = getpid()
        # Kept on the instance, because a fake file system replaces `os` in every module.
        self.write = os.write
        self._recent: set[object] = set()

    def emit(self, event: object) -> None:
        """Write an event, unless this process is a fork that the example made."""
        self._recent = set()
        if getpid() == self._pid:
            self.write(self._descriptor, dump(event))

    def emit_once(self, event: object) -> None:
        """Write an event that a loop may repeat without end, and drop the repeats.

        After any call of ``emit``, the same event is written again.
        """
        if event not in (emitted := self._recent):
            self.emit(event)
            self._recent = emitted | {event}

    def close(self) -> None:
        """Drop all later events, and all later output of this process."""
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for descriptor in (self._descriptor, 1, 2):
            os.dup2(nowhere, descriptor)

    def exit_if_forked(self) -> None:
        """Exit if this process is a fork that the example made, or it would run the rest again."""
        if getpid() != self._pid:
            os._exit(0)

    def abort(self, event: object) -> NoReturn:
        """Write a last event and exit at once."""
        self.emit(event)
        os._exit(1)


def size(path: str) -> int:
    """Return a file's size in bytes, or 0 if the file is missing."""
    try:
        return os.stat(path).st_size
    except OSError:
        return 0


def remove(path: str) -> None:
    """Remove a folder, whatever permissions an example left on its parts."""
    if os.path.islink(path) or os.path.isfile(path):
        os.unlink(path)
    shutil.rmtree(path, ignore_errors=True)
    if os.path.exists(path):
        for parent, folders, files in os.walk(path):
            for name in (os.curdir, *folders, *files):
                if not os.path.islink(entry := os.path.join(parent, name)):
                    with contextlib.suppress(OSError):
                        os.chmod(entry, stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)
