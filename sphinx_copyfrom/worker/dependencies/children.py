"""Learn what the processes that a job starts have read."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from typing import Any

from ..inherited import sitecustomize
from ..protocol.inputs import UNKNOWN
from . import audit, imports
from .inputs import InputLog

if hasattr(os, "fork"):
    import resource

_INHERITED = os.path.dirname(sitecustomize.__file__)
#: The events of starting a program, and which of their arguments is its command line.
_COMMANDS = {"subprocess.Popen": 1, "os.system": 0, "os.posix_spawn": 1, "os.spawn": 2}
#: The events of any new process.
EVENTS = (*_COMMANDS, "os.fork", "os.forkpty", "os.exec", "os.startfile", "_winapi.CreateProcess")
#: Programs that libraries run to learn about the machine, and that read no file of theirs.
_QUERIES = {"fc-list", "getconf", "ldconfig", "lscpu", "nproc", "sysctl", "uname"}


def asks_the_system(event: str, arguments: tuple[Any, ...]) -> bool:
    if event not in ("subprocess.Popen", "os.posix_spawn") or not isinstance(arguments[0], str):
        return False
    program = os.path.basename(arguments[0])
    if program == "file":  # `platform.architecture` asks it about the interpreter.
        return os.path.realpath(os.fsdecode(arguments[1][-1])) == os.path.realpath(sys.executable)
    return program in _QUERIES


def activity() -> object:
    """Differs after any process was started, even by compiled code, which raises no event."""
    if not hasattr(os, "fork"):
        return None
    if hasattr(os, "waitid"):
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            return time.monotonic_ns()
    return resource.getrusage(resource.RUSAGE_CHILDREN)


class Children:
    def __init__(self, log: InputLog) -> None:
        self._log = log
        self._file = ""
        self._pid = 0
        self._interpreters = 0
        self._has_run_another_program = False
        audit.listen(_COMMANDS, self._on_start)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._on_fork)

    @contextlib.contextmanager
    def followed(self, file: str) -> Iterator[None]:
        """Add to the log what they tell in this file.

        Only Python tells anything. Programs that an import runs are taken to ask about the machine.
        """
        if file != self._file:
            lists = map(os.pathsep.join, (self._log.path, self._log.ignored))
            os.environ[sitecustomize.VARIABLE] = "\n".join([file, *lists])
        self._file, self._pid, self._interpreters = file, os.getpid(), 0
        self._has_run_another_program = False
        if not _is_inherited():
            theirs = os.environ.get("PYTHONPATH")
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (_INHERITED, theirs)))
        before = activity()
        try:
            yield
        finally:
            self._pid, told = 0, []
            with contextlib.suppress(OSError), open(file, "rb") as stream:
                told = os.fsdecode(stream.read()).split("\0")
            # One that is isolated, or has an environment of its own, tells nothing.
            was_silent = told.count(sitecustomize.GREETING) < self._interpreters
            was_silent |= self._has_run_another_program
            if was_silent or (not _is_inherited() and activity() != before):
                told.append(UNKNOWN)
            for name in set(told) - {"", sitecustomize.GREETING}:
                self._log.add(name)

    def _on_fork(self) -> None:
        if os.getppid() == self._pid:
            self._log.tell = functools.partial(sitecustomize.tell, self._file)

    def _on_start(self, event: str, arguments: tuple[Any, ...]) -> None:
        frame = audit.caller()
        if event == "os.posix_spawn" and frame and frame.f_globals.get("__name__") == "subprocess":
            return  # It has been counted.
        if asks_the_system(event, arguments):
            return
        command = arguments[_COMMANDS[event]]
        parts = command if isinstance(command, list | tuple) else [command]
        with contextlib.suppress(TypeError, ValueError):  # The call itself will complain.
            if _starts_python(" ".join(map(os.fsdecode, parts))):
                self._interpreters += 1
            elif not imports.is_under_way(frame):
                self._has_run_another_program = True


def _is_inherited() -> bool:
    return os.environ.get("PYTHONPATH", "").startswith(_INHERITED)


def _starts_python(command: str) -> bool:
    words = re.findall(r"""[^\s"';&|()]+""", command)
    is_python = re.compile(r"(python|pypy)[\d.]*[tw]?(\.exe)?").fullmatch
    if sys.executable in command or any(
        is_python(os.path.basename(word)) and shutil.which(word) for word in words
    ):
        return True
    with contextlib.suppress(OSError, IndexError), open(shutil.which(words[0]) or "", "rb") as file:
        return bool(re.match(rb"#!.*python", file.read(300)))
    return False
