"""Collect the inputs that a job's child processes have read."""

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

_INHERITED_FOLDER = os.path.dirname(sitecustomize.__file__)
#: The audit events that start a program, each with the index of its command-line argument.
_COMMANDS = {"subprocess.Popen": 1, "os.system": 0, "os.posix_spawn": 1, "os.spawn": 2}
#: The audit events that start any new process.
EVENTS = (*_COMMANDS, "os.fork", "os.forkpty", "os.exec", "os.startfile", "_winapi.CreateProcess")
#: Programs that libraries run to learn about the machine, and that read no library file.
_SYSTEM_QUERIES = {"fc-list", "getconf", "ldconfig", "lscpu", "nproc", "sysctl", "uname"}


def is_system_query(event: str, arguments: tuple[Any, ...]) -> bool:
    """Return whether the event starts a program that only reports on the machine."""
    if event not in ("subprocess.Popen", "os.posix_spawn") or not isinstance(arguments[0], str):
        return False
    program = os.path.basename(arguments[0])
    if program == "file":  # `platform.architecture` runs `file` on the interpreter.
        return os.path.realpath(os.fsdecode(arguments[1][-1])) == os.path.realpath(sys.executable)
    return program in _SYSTEM_QUERIES


def activity() -> object:
    """Return a value that changes whenever a child process has run.

    This also detects a process that compiled code starts, which raises no audit event.
    """
    if not hasattr(os, "fork"):
        return None
    if hasattr(os, "waitid"):
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            return time.monotonic_ns()
    return resource.getrusage(resource.RUSAGE_CHILDREN)


class Children:
    """Adds the inputs of child processes to this process's input log."""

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
    def collecting_inputs(self, file: str) -> Iterator[None]:
        """Have child processes report their inputs to this file, and log those inputs at the end.

        Only Python processes report. Any other program makes the inputs unknown, unless an import
        runs it: such a program is assumed to query only the machine.
        """
        if file != self._file:
            path_lists = map(os.pathsep.join, (self._log.path, self._log.ignored))
            os.environ[sitecustomize.VARIABLE] = "\n".join([file, *path_lists])
        self._file = file
        self._pid = os.getpid()
        self._interpreters = 0
        self._has_run_another_program = False
        if not _is_inherited():
            existing = os.environ.get("PYTHONPATH")
            os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (_INHERITED_FOLDER, existing)))
        before = activity()
        try:
            yield
        finally:
            self._pid, reported = 0, []
            with contextlib.suppress(OSError), open(file, "rb") as stream:
                reported = os.fsdecode(stream.read()).split("\0")
            # An interpreter reports nothing if it is isolated or was given another environment.
            was_silent = reported.count(sitecustomize.GREETING) < self._interpreters
            was_silent |= self._has_run_another_program
            if was_silent or (not _is_inherited() and activity() != before):
                reported.append(UNKNOWN)
            for name in set(reported) - {"", sitecustomize.GREETING}:
                self._log.add(name)

    def _on_fork(self) -> None:
        if os.getppid() == self._pid:
            self._log.on_new_input = functools.partial(sitecustomize.report_input, self._file)

    def _on_start(self, event: str, arguments: tuple[Any, ...]) -> None:
        frame = audit.caller()
        if event == "os.posix_spawn" and frame and frame.f_globals.get("__name__") == "subprocess":
            return  # The `subprocess.Popen` event has already counted this process.
        if is_system_query(event, arguments):
            return
        command = arguments[_COMMANDS[event]]
        parts = command if isinstance(command, list | tuple) else [command]
        with contextlib.suppress(TypeError, ValueError):  # The call itself will raise the error.
            if _starts_python(" ".join(map(os.fsdecode, parts))):
                self._interpreters += 1
            elif not imports.is_importing(frame):
                self._has_run_another_program = True


def _is_inherited() -> bool:
    return os.environ.get("PYTHONPATH", "").startswith(_INHERITED_FOLDER)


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
