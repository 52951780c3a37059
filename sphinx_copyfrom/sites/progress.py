"""Show what a command is doing, on one line of a terminal or now and then in a log."""

from __future__ import annotations

import contextlib
import math
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator

from ..core import mirror
from ..library.environment import Progress
from ..library.foreground import ForegroundRun
from ..report import terminal

#: What the status starts with while a page is read. The name of the page follows.
READING = "reading sources... "
_BAR_WIDTH = 24


class CommandProgress(Progress):
    """Keeps the latest step for the status line, and the notices for the last lines."""

    def __init__(self, debugged: tuple[str, int] | None = None) -> None:
        self.debugged = debugged
        #: The run of the example that is nearest to ``debugged``, and how near that is.
        self.foreground_run: ForegroundRun | None = None
        self._distance = math.inf
        self.status = "starting..."
        self.notices: list[str] = []

    def show(self, status: str) -> None:
        self.status = status

    def note(self, what: str) -> None:
        self.show(f"{what}...")

    def note_page(self, name: str) -> None:
        self.show(READING + name)

    def track(self, names: Iterable[str], what: str, count: int) -> Iterator[str]:
        self.show(f"{what}... [0/{count}]")
        for done, name in enumerate(names, 1):
            self.show(f"{what}... [{done}/{count}] {name}")
            yield name

    def offer(self, places: Iterable[tuple[str, int]], run: ForegroundRun) -> None:
        assert self.debugged
        file, wanted = self.debugged
        for path, line in places:
            # A line after a statement is likely to be its output.
            distance = wanted - line if line <= wanted else 1000 * (line - wanted)
            if distance < self._distance and os.path.realpath(mirror.original(path)) == file:
                self.foreground_run, self._distance = run, distance

    def notice(self, text: str) -> None:
        self.notices.append(text)


def _with_bar(status: str) -> str:
    """Return the status with a bar before its count, if the step has a count."""

    def bar(count: re.Match[str]) -> str:
        done, total = map(int, count.groups())
        filled = "#" * (_BAR_WIDTH * done // max(total, 1))
        return f" [{filled:-<{_BAR_WIDTH}}] {done}/{total}"

    return re.sub(r"\.\.\. \[(\d+)/(\d+)\]", bar, status, count=1)


@contextlib.contextmanager
def status_line(status: Callable[[], str]) -> Iterator[None]:
    """Show the status on stderr. A thread draws it, so that the time goes on during a slow step."""
    stream = sys.stderr
    start, is_terminal, is_over = time.monotonic(), stream.isatty(), threading.Event()

    def draw() -> None:
        pause = 0.5 if is_terminal else 3
        while not is_over.wait(pause):
            clock = f"[{time.monotonic() - start:.0f} s]"
            if is_terminal:
                stream.write(terminal.overwriting_line(f"{clock} {_with_bar(status())}"))
            else:
                stream.write(terminal.in_log(f"{clock} {status()}") + "\n")
            stream.flush()
            pause = 0.2 if is_terminal else 10

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
        if is_terminal:
            stream.write(terminal.overwriting_line(""))
            stream.flush()
