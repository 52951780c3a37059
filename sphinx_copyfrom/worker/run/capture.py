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
    """The raw stream under a ``sys.stdout``, which passes each write to a listener.

    The stream stays the same object, because a module may keep it from before the example began.
    """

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


class _ImportSink(_Sink):
    """The sink that is ``sys.stdout`` during the library's import and ``setup``."""

    def close(self) -> None:
        """Stay open: a library may wrap this stream in one that closes it when dropped."""


_import_sink, _statement_sink = _ImportSink(), _Sink()
statement_stdout = _statement_sink.stream


def replace_stdout() -> None:
    """Replace ``sys.stdout`` with a stream that can be captured later.

    Call this before the library is imported, since a logging handler may keep the stream.
    """
    sys.stdout = _import_sink.stream
    vars(sys.stdout)["mode"] = "w"  # The real stdout has this attribute too.


class Capture:
    """Collects the output of each statement, and keeps displayed values apart from printed text."""

    def __init__(self, limit: int, events: Events, claims: Callable[[bytes], bool]) -> None:
        """Start to capture. What ``claims`` accepts is left out of the statement's output."""
        self._claims = claims
        self._data = bytearray()
        self._bytes_left = limit
        self._events = events
        #: Each write to the import-time stream, with its offset in ``_data``.
        self._logged: list[tuple[int, bytes]] = []
        self._log_bytes_left = limit
        _import_sink.listener, _statement_sink.listener = self._log, self._add
        self._custom_hook = None if sys.displayhook is sys.__displayhook__ else sys.displayhook
        self._displayed: list[tuple[int, int]] = []
        self._saw_none = False
        #: Whether any expected output could cover a displayed value. If not, no repr is computed.
        self.displaying = True
        #: Whether an exception in a repr makes the statement fail.
        self.strict = True
        self.reset()

    def reset(self) -> None:
        """Install the capturing ``sys.stdout`` and display hook."""
        sys.stdout, sys.displayhook = statement_stdout, self._display

    def _add(self, data: bytes) -> None:
        self._bytes_left -= len(data)
        if self._bytes_left < 0:
            self._events.abort(OutputLimitPassed())
        if not self._claims(data):
            self._data += data

    def _log(self, data: bytes) -> None:
        self._events.write(1, data)  # The job's log explains failures, and has its own limit.
        self._log_bytes_left -= len(data)
        if self._log_bytes_left >= 0:
            self._logged.append((len(self._data), data))

    def _display(self, value: object) -> None:
        self._saw_none = value is None
        start = len(self._data)
        try:
            if self._custom_hook:
                self._custom_hook(value)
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
        """Return the output merged with the writes to the import-time stream, if there were any."""
        parts, position = [], 0
        for offset, data in self._logged:
            parts += [bytes(self._data[position:offset]), data]
            position = offset
        return b"".join([*parts, self._data[position:]]) if parts else b""

    def take(self) -> dict[str, Any]:
        """Return the output since the last call, as fields of a ``Step``."""
        data = self._data
        printed = []
        displayed = []
        position = 0
        for start, end in self._displayed:
            printed.append(data[position:start])
            displayed.append(data[start:end])
            position = end
        shown = b"".join(displayed) or (b"None\n" if self._saw_none and not data else b"")
        parts = bytes(data), b"".join([*printed, data[position:]]), shown
        output, only_printed, only_displayed = (part.decode("utf-8", "replace") for part in parts)
        logged = self._with_logged().decode("utf-8", "replace")
        self._data = bytearray()
        self._displayed = []
        self._saw_none = False
        self._logged = []
        return {
            "output": output,
            "printed": only_printed,
            "displayed": only_displayed,
            "logged": logged,
        }
