"""Decide whether a stream gets colour, and make text safe to print on it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from enum import StrEnum
from typing import TextIO

from ..core.text import printable


class Style(StrEnum):
    """The parameters of the escape sequence that starts a style."""

    BOLD = "1"
    ERROR = "1;31"
    SUCCESS = "1;32"
    GUTTER = "1;34"
    HELP = "1;36"
    REMOVED = "31"
    ADDED = "32"


@dataclass(frozen=True)
class Painter:
    """Escapes the control characters of a text, and gives it a style if colour is on."""

    has_colour: bool = False

    @classmethod
    def of(cls, stream: TextIO) -> Painter:
        """Return the painter for a stream. ``NO_COLOR`` wins over ``FORCE_COLOR``."""
        if os.environ.get("NO_COLOR"):
            return cls(False)
        is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
        return cls(is_terminal or bool(os.environ.get("FORCE_COLOR")))

    def __call__(self, text: str, style: Style | None = None) -> str:
        text = printable(text)
        return f"\x1b[{style}m{text}\x1b[0m" if self.has_colour and style and text else text
