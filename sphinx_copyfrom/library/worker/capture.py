"""Collect what an example prints, and the values that a prompt would display."""

from __future__ import annotations

import builtins
import io
import sys
from typing import Any

from .protocol.jobs import OutputLimitPassed
from .protocol.run import Step
from .scratch import Events


class _Sink(io.RawIOBase):
    name = "<stdout>"

    def __init__(self, limit: int, events: Events) -> None:
        self.data = bytearray()
        self._room = limit
        self._events = events

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self._room -= len(data)
        if self._room < 0:
            self._events.abort(OutputLimitPassed())
        self.data += data
        return len(data)


class Capture:
    def __init__(self, limit: int, events: Events) -> None:
        self._sink = _Sink(limit, events)
        self._displayed: list[tuple[int, int]] = []
        self._saw_none = False
        #: Whether any expected output could cover a value. If none can, its repr is not made.
        self.displaying = True
        #: Whether a repr that raises is the statement's fault.
        self.strict = True
        # Kept here too: the wrapper would close the sink if an example dropped sys.stdout.
        self._stream = sys.stdout = io.TextIOWrapper(
            self._sink, "utf-8", "backslashreplace", newline="\n", write_through=True
        )
        sys.displayhook = self._display

    def _display(self, value: object) -> None:
        self._saw_none = value is None
        if value is None:
            return
        vars(builtins)["_"] = value
        if self.displaying:
            try:
                text = repr(value)
            except Exception:
                if self.strict:
                    raise
                return
            start = len(self._sink.data)
            print(text)
            self._displayed.append((start, len(self._sink.data)))

    def take(self) -> Step:
        """Since the last call: all output, its printed part, and its displayed part."""
        data, printed, displayed, position = self._sink.data, [], [], 0
        for start, end in self._displayed:
            printed.append(data[position:start])
            displayed.append(data[start:end])
            position = end
        shown = b"".join(displayed) or (b"None\n" if self._saw_none and not data else b"")
        parts = bytes(data), b"".join([*printed, data[position:]]), shown
        output, only_printed, only_displayed = (part.decode("utf-8", "replace") for part in parts)
        self._sink.data, self._displayed, self._saw_none = bytearray(), [], False
        return Step(output, only_printed, only_displayed)
