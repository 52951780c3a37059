"""Keep a block's names apart from earlier ones, and note which of its lines print what."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from types import FrameType
from typing import Any

from ..protocol.run import Code


class Blocks:
    """The state of the block that is running."""

    def __init__(self, names: dict[str, Any], file: str) -> None:
        self._names, self._file = names, file
        self._given = set(names)
        self._hidden: dict[str, Any] = {}
        self._first_line = 0
        self._spans: list[tuple[int, ...]] = []
        #: By span: what its statement has printed, and that with the lines above the statement.
        self._printed: dict[tuple[int, ...], tuple[bytearray, bytearray]] = {}

    def start(self, statements: Sequence[Code], line: int) -> None:
        """Begin the block that the first of the statements starts, at a line of the file from 0."""
        first, names = statements[0], self._names
        for name, value in self._hidden.items():
            if name != "annotations":  # A future import holds only for its own program.
                names.setdefault(name, value)
        earlier = names.keys() - self._given if first.is_alone else ()
        self._hidden = {name: names.pop(name) for name in earlier}
        block = takewhile(lambda code: not code.starts_block, statements[1:])
        self._first_line = line + 1
        self._spans = [code.printed_at for code in block if code.printed_at]
        self._printed = defaultdict(lambda: (bytearray(), bytearray()))

    def claims(self, data: bytes) -> bool:
        """Keep what is being written, if it comes from a line that shows its own output."""
        frame: FrameType | None = sys._getframe() if self._spans else None
        while frame:
            if frame.f_code.co_filename == self._file:
                line = frame.f_lineno - self._first_line
                if span := next((s for s in self._spans if s[0] <= line <= s[2]), None):
                    own, with_earlier = self._printed[span]
                    with_earlier += data
                    if line >= span[1]:
                        own += data
                        return True
            frame = frame.f_back
        return False

    def printed(self, span: tuple[int, ...]) -> dict[str, Any]:
        """Return what the lines have printed, as fields of a ``Step``."""
        own, with_earlier = (part.decode("utf-8", "replace") for part in self._printed[span])
        return {"output": own, "printed": own, "logged": with_earlier}
