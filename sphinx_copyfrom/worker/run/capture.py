"""Collect what an example prints, and the values that a prompt would display."""

from __future__ import annotations

import builtins
import io
import os
import sys
from collections.abc import Callable
from typing import Any

from ..protocol.jobs import OutputLimitPassed
from ..scratch import Events


class _Sink(io.RawIOBase):
    """Under a ``sys.stdout`` that a module may keep from before the example began."""

    name = "<stdout>"

    def __init__(self) -> None:
        self.listener: Callable[[bytes], None] | None = None
        self.stream = io.TextIOWrapper(
            self, "utf-8", "backslashreplace", newline="\n", write_through=True
        )

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if self.listener is None:
            return os.write(1, data)
        self.listener(bytes(data))
        return len(data)


class _Early(_Sink):
    """That of the library's import and ``setup``."""

    def close(self) -> None:
        """A library may wrap it in a stream of its own, which closes it when dropped."""


_early, _own = _Early(), _Sink()
of_statements = _own.stream


def stand_in_for_stdout() -> None:
    """Call it before the library is imported, so that a handler that it binds can be heard."""
    sys.stdout = _early.stream
    vars(sys.stdout)["mode"] = "w"  # As Python's own has.


class Capture:
    def __init__(self, limit: int, events: Events) -> None:
        self._data, self._room, self._events = bytearray(), limit, events
        #: What went to the early stream, and where in the data that was.
        self._logged: list[tuple[int, bytes]] = []
        self._log_room = limit
        _early.listener, _own.listener = self._log, self._add
        self._own_hook = None if sys.displayhook is sys.__displayhook__ else sys.displayhook
        self._displayed: list[tuple[int, int]] = []
        self._saw_none = False
        #: Whether any expected output could cover a value. If none can, its repr is not made.
        self.displaying = True
        #: Whether a repr that raises is the statement's fault.
        self.strict = True
        self.reset()

    def reset(self) -> None:
        sys.stdout, sys.displayhook = of_statements, self._display

    def _add(self, data: bytes) -> None:
        self._room -= len(data)
        if self._room < 0:
            self._events.abort(OutputLimitPassed())
        self._data += data

    def _log(self, data: bytes) -> None:
        self._events.write(1, data)  # It is evidence for a failure. The log has its own limit.
        self._log_room -= len(data)
        if self._log_room >= 0:
            self._logged.append((len(self._data), data))

    def _display(self, value: object) -> None:
        self._saw_none = value is None
        start = len(self._data)
        try:
            if self._own_hook:
                self._own_hook(value)
            elif value is not None and self.displaying:
                text = repr(value)
                start = len(self._data)
                print(text)
        except Exception:
            if self.strict:
                raise
        if value is not None:
            vars(builtins)["_"] = value
        if len(self._data) > start:
            self._displayed.append((start, len(self._data)))

    def _with_logged(self) -> bytes:
        parts, position = [], 0
        for place, data in self._logged:
            parts += [bytes(self._data[position:place]), data]
            position = place
        return b"".join([*parts, self._data[position:]]) if parts else b""

    def take(self) -> dict[str, Any]:
        """Since the last call: the fields of a ``Step`` that tell of output."""
        data, printed, displayed, position = self._data, [], [], 0
        for start, end in self._displayed:
            printed.append(data[position:start])
            displayed.append(data[start:end])
            position = end
        shown = b"".join(displayed) or (b"None\n" if self._saw_none and not data else b"")
        parts = bytes(data), b"".join([*printed, data[position:]]), shown
        output, only_printed, only_displayed = (part.decode("utf-8", "replace") for part in parts)
        logged = self._with_logged().decode("utf-8", "replace")
        self._data, self._displayed, self._saw_none = bytearray(), [], False
        self._logged = []
        return {
            "output": output,
            "printed": only_printed,
            "displayed": only_displayed,
            "logged": logged,
        }
