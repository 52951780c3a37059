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
    def __init__(self, root: str, number: int = 0) -> None:
        """A fresh interpreter has the ``root`` itself, and each of its forks a folder in it."""
        self.root = self.path = root
        self.is_of_a_fork = bool(number)
        # As near the root as can be, since the path of a Unix socket in it has a low limit.
        self.temporary = os.path.join(root, "tmp")
        if number:
            self.path = os.path.join(root, f"job-{number}")
            self.temporary = os.path.join(root, str(number))
        self.events = os.path.join(self.path, "events")
        self.log = os.path.join(self.path, "log")
        #: What the processes that it starts tell.
        self.children = os.path.join(self.path, "children")
        #: Its working directory, its home and its temporary folder.
        self.folders = *(os.path.join(self.path, n) for n in ("work", "home")), self.temporary
        self._as_made: list[object] = []

    def create(self) -> None:
        for folder in self.folders:
            os.makedirs(folder, exist_ok=True)
        for file in (self.events, self.log):
            os.close(os.open(file, _APPEND))

    def state(self) -> list[object]:
        """Return what differs after any change to a file in its folders."""
        state: list[object] = []
        waiting = list(self.folders)
        while waiting:
            with contextlib.suppress(OSError):
                status = lstat(path := waiting.pop())
                state.append((path, status.st_mode, status.st_size, status.st_ctime_ns))
                if stat.S_ISDIR(status.st_mode):
                    waiting += (os.path.join(path, name) for name in os.listdir(path))
        return state

    def settle(self) -> None:
        """Take what its folders hold now for what they are to hold."""
        self._as_made = self.state()

    @property
    def is_unchanged(self) -> bool:
        return bool(self._as_made) and self.state() == self._as_made

    def renew(self, original: Scratch) -> None:
        """Make it a copy of what the imports so far have left, and be in it."""
        with contextlib.suppress(OSError):
            if self.is_unchanged:  # Most jobs leave nothing.
                for name in os.listdir(self.path):
                    if name not in ("work", "home"):
                        os.unlink(f"{self.path}/{name}")
                return
        self.remove()
        for source, copy in zip(original.folders, self.folders, strict=True):
            shutil.copytree(source, copy, symlinks=True)
        self.create()
        self.enter()
        self.settle()

    def remove(self) -> None:
        remove(self.temporary)
        remove(self.path)

    def enter(self) -> None:
        """Move this process in."""
        work, home, temporary = self.folders
        os.chdir(work)
        os.environ.update(PWD=work, HOME=home, TMPDIR=temporary)
        if os.name == "nt":
            os.environ.update(USERPROFILE=home, TEMP=temporary, TMP=temporary)
        # Not imported for this: it brings `random`, which seeds itself anew in every fork.
        if tempfile := sys.modules.get("tempfile"):
            vars(tempfile)["tempdir"] = None

    def log_output(self) -> None:
        log = os.open(self.log, _APPEND)
        os.dup2(log, 1)
        os.dup2(log, 2)
        os.close(log)

    def open(self) -> Events:
        """Send this process's output to the log, too."""
        self.log_output()
        return Events(os.open(self.events, _APPEND))

    def read(self) -> tuple[str, str]:
        """The events, and the end of the log."""
        try:
            with open(self.events, "rb") as events, open(self.log, "rb") as log:
                log.seek(max(0, size(self.log) - _LOG_TAIL_BYTES))
                tail = log.read().decode("utf-8", "replace")
                return events.read().decode("utf-8", "replace"), tail
        except OSError:  # The example removed its own scratch folder.
            return "", ""


class Events:
    """What a job tells, written at once so that a crash loses nothing."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._pid = getpid()
        # Not a name of the module: a fake file system replaces those in every module.
        self.write = os.write
        self._just_told: set[object] = set()

    def emit(self, event: object) -> None:
        self._just_told = set()
        if getpid() == self._pid:
            self.write(self._descriptor, dump(event))

    def emit_once(self, event: object) -> None:
        """For what a loop may repeat without end. It is told anew after any other event."""
        if event not in (told := self._just_told):
            self.emit(event)
            self._just_told = told | {event}

    def leave_if_forked(self) -> None:
        """End a copy of this process that the example made, before it runs the rest again."""
        if getpid() != self._pid:
            os._exit(0)

    def abort(self, event: object) -> NoReturn:
        self.emit(event)
        os._exit(1)


def size(path: str) -> int:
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
