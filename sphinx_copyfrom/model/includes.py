"""The files that a document includes."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from .findings import Place


class IncludeForm(Enum):
    """The directive of an include, which decides how its options choose the text."""

    LITERALINCLUDE = auto()
    #: The ``include`` of reST or MyST, which applies its line numbers before its markers.
    INCLUDE = auto()
    #: An include of one of MkDocs' extensions.
    SNIPPET = auto()


@dataclass(frozen=True, slots=True)
class LineNumber:
    """A number by which an include chooses lines, and where the page has it."""

    #: The line and the column of the page, both from 1.
    line: int
    column: int
    written: int
    #: The number that the option gives to a file's first line.
    origin: int = 1

    @property
    def index(self) -> int:
        """The index of the line that the number means."""
        return self.written - self.origin


@dataclass(frozen=True, slots=True)
class LineRange:
    """The first and the last line of a range. An open end is None."""

    first: LineNumber | None
    last: LineNumber | None


@dataclass(frozen=True, slots=True)
class Include:
    """A directive that shows a file, or a part of one."""

    place: Place
    form: IncludeForm
    #: The file as the page names it, and its absolute path. The file need not exist.
    name: str
    path: str
    #: The options that choose a part by its text, such as ``start-after``, with their values.
    markers: tuple[tuple[str, str], ...] = ()
    ranges: tuple[LineRange, ...] = ()
    encoding: str = ""
    #: The reason of a ``copyfrom-skip`` that covers the directive.
    skip: str = ""
