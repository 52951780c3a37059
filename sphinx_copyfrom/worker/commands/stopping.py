"""Start a program, and stop it for good when it reaches its parser or begins any work.

The program runs in a thread, which is stopped by making it wait for ever. An exception would not
do, since the program's ``except`` and ``finally`` clauses would then run.
"""

from __future__ import annotations

import linecache
import queue
import re
import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..containment import writes
from ..dependencies import audit
from ..protocol.commands import Answer, Parsed, unknown
from . import with_argparse, with_click

#: The audit events that are a program's work, besides those that change a file.
_WORK = {
    **dict.fromkeys(
        ("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.spawn"),
        "starts a process",
    ),
    **dict.fromkeys(("os.kill", "os.killpg"), "sends a signal"),
    **dict.fromkeys(
        ("socket.connect", "socket.bind", "socket.sendto", "socket.getaddrinfo"), "uses the network"
    ),
    **dict.fromkeys(
        ("_thread.start_new_thread", "_thread.start_joinable_thread"), "starts a thread"
    ),
    "sqlite3.connect": "opens a database",
    "builtins.input": "waits for input",
}
_FINDS_PLUGINS = re.compile(r"entry_points|iter_modules|walk_packages|load_setuptools_entrypoints")


def until_parsing(start: Callable[[], Parsed | None], module: str, seconds: float) -> Parsed:
    """Call ``start``, and return its answer or that of the first parser that it reaches."""
    watch = _Watch(module)
    # Only the main thread may set a handler, and the program is going to get no signal.
    signal.signal = lambda number, handler: signal.SIG_DFL  # type: ignore[assignment]
    thread = threading.Thread(target=watch.run, args=(start,), daemon=True)
    thread.start()
    try:
        return watch.answers.get(timeout=seconds)
    except queue.Empty:
        watch.is_late = True
        doubt = "the program does not reach its parser in time"
        return Parsed(Answer.UNKNOWN, doubt=doubt, is_by_chance=True)


class _Watch:
    """Follows the calls and the audit events of the thread that the program runs in."""

    def __init__(self, module: str) -> None:
        self.answers: queue.SimpleQueue[Parsed] = queue.SimpleQueue()
        self.is_late = False
        self._module = module
        self._thread = 0
        self._has_plugins = False

    def run(self, start: Callable[[], Parsed | None]) -> None:
        self._thread = threading.get_ident()
        sys.addaudithook(self._on_audit)
        sys.setprofile(self._on_call)
        try:
            answer = start()
        except SystemExit:
            answer = None
        except BaseException as error:
            answer = unknown(f"the program raises {type(error).__name__} before it parses")
        self._stop(answer or unknown("the program ends without asking an argparse or click parser"))

    def _stop(self, answer: Parsed) -> None:
        sys.setprofile(None)
        self.answers.put(answer)
        threading.Event().wait()

    def _on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if threading.get_ident() != self._thread:
            return
        work = _WORK.get(event)
        if event in writes.EVENTS:
            with audit.unwatched:
                work = "changes a file" if any(writes.changed_by(event, arguments)) else work
        # An import may write bytecode and caches, as it does for every other check.
        if work and not any(
            _module_of(f).startswith("importlib._bootstrap") for f in audit.stack()
        ):
            self._stop(unknown(f"the program {work} before it parses, and is never run"))

    def _on_call(self, frame: FrameType, event: str, argument: object) -> None:
        if self.is_late:
            self._stop(unknown(""))
        if event != "call":
            return
        name = frame.f_code.co_name
        if name in with_argparse.METHODS and _module_of(frame) == "argparse":
            self._judge(with_argparse.judge, with_argparse.PLUGGABLE, frame)
        elif name == "main" and with_click.is_own(_module_of(frame)) and "self" in frame.f_locals:
            self._judge(with_click.judge, with_click.PLUGGABLE, frame)
        elif name in ("entry_points", "iter_entry_points", "iter_modules"):
            self._has_plugins = True

    def _judge(
        self,
        judge: Callable[[Any, list[str], str], Parsed],
        pluggable: set[Answer],
        frame: FrameType,
    ) -> None:
        given = frame.f_locals.get("args")
        try:
            words = list(map(str, sys.argv[1:] if given is None else given))
            answer = judge(frame.f_locals["self"], words, frame.f_code.co_name)
        except BaseException as error:
            answer = unknown(f"the program's parser raises {type(error).__name__}")
        if answer.answer is Answer.ACCEPTED and words != sys.argv[1:]:
            answer = unknown("the program reads some of its arguments without its parser")
        elif answer.word and not any(answer.word.lstrip("-") in word for word in sys.argv[1:]):
            answer = unknown("the program gives its parser other arguments")
        elif answer.word and (
            self._has_plugins or (answer.answer in pluggable and self._mentions_plugins())
        ):
            answer = unknown(f"a plug-in may add '{answer.word}'")
        self._stop(answer)

    def _mentions_plugins(self) -> bool:
        """Return whether the program may look for plug-ins later, or on being imported."""
        top = self._module.partition(".")[0]
        spaces = [
            f.f_globals
            for f in audit.stack()
            if _module_of(f).partition(".")[0] in (top, "__main__")
        ]
        spaces += [vars(sys.modules[self._module])] if self._module in sys.modules else []
        files = {space.get("__file__") or "" for space in spaces}
        texts = ("".join(linecache.getlines(file)) for file in files)
        return any(map(_FINDS_PLUGINS.search, texts))


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
