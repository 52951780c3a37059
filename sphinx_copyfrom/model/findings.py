"""What is wrong and where: the data that warnings, the baseline and the report are made of."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from .edits import Edit
from .kinds import Kind


class Status(StrEnum):
    """The result of checking one item, as the report gives it."""

    PASSED = "passed"
    PARTIAL = "partial"
    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    SKIPPED = "skipped"
    FAILED = "failed"
    MISSING = "missing"


@dataclass(frozen=True, slots=True, order=True)
class Place:
    """A span of lines in a file, and the page that shows them.

    For included text or a docstring, the file is not the page's source file.
    """

    page: str
    path: str
    line: int
    #: The last line of the span, or 0 if it has only one.
    last: int = field(default=0, compare=False)
    #: The column in characters from 1, or 0 if it is not known.
    column: int = field(default=0, compare=False)

    def spanning(self, lines: Sequence[int], margin: int | None = None) -> Place:
        """Return the place of these lines of the same file, whose text starts after a margin."""
        last = lines[-1] if lines[-1] > lines[0] else 0
        column = 0 if margin is None else max(margin, 0) + 1
        return Place(self.page, self.path, lines[0], last, column)


#: The place of something that is checked apart from any page.
NOWHERE = Place("", "", 0)


@dataclass(frozen=True, slots=True)
class RaisedError:
    """An exception that a statement has raised, and did not expect."""

    #: The exception's class and message, as at the end of a traceback.
    text: str
    #: What the exception says is missing: a name, an attribute with its module, or a file.
    undefined_name: str = ""
    missing_attribute: str = ""
    missing_file: str = ""


@dataclass(frozen=True, slots=True)
class Problem:
    """A fault, described without reference to a page or a machine so that it can be cached."""

    kind: Kind
    message: str
    #: What tells this fault from others in a baseline: never a line number, version or path.
    detail: str = ""
    expected: str | None = None
    actual: str | None = None
    #: The end of the stderr output. It is not in the message, since it often holds times and
    #: process ids.
    log: str = ""
    #: For a fault of a library's setting, its two keys in ``copyfrom_libraries``.
    setting: tuple[str, ...] = ()
    #: The kind and detail of each later statement that fails in the same finding.
    further: tuple[tuple[Kind, str], ...] = ()
    #: What the fault may have in common with other faults. Long lists are grouped by this text.
    cause: str = ""
    raised: tuple[RaisedError, ...] = ()

    def with_advice(self, *sentences: str) -> Problem:
        """Return the problem with these lines at the end of its message."""
        return replace(self, message="\n".join(filter(None, (self.message, *sentences))))


@dataclass(frozen=True, slots=True)
class Verdict:
    """The result of one check."""

    status: Status
    reason: str = ""
    problem: Problem | None = None
    #: The names of the guesses that kept the result from being a finding.
    excused_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    """A problem at a place in the documentation."""

    place: Place
    ref: str
    problem: Problem
    #: Whether the fault is a library's, so that ``place`` is only the first page that met it.
    whole_library: bool = False
    #: Whether the baseline lists the finding.
    known: bool = False
    #: The mechanical fix, if there is one. Either all of its edits are made, or none.
    edits: tuple[Edit, ...] = ()

    @property
    def kind(self) -> Kind:
        return self.problem.kind

    @property
    def message(self) -> str:
        log = self.problem.log
        return self.problem.message + (f"\nIt also wrote:\n{quote(log)}" if log else "")


class MalformedError(ValueError):
    """Raised for text that cannot be parsed. ``line`` counts from 0 in that text."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


def shorten(text: str, width: int = 200) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def cause_in(exception: str) -> str:
    """Return the part of an exception's text by which equal failures are grouped."""
    return re.sub(r"\b0x[0-9a-f]+", "0x…", exception.strip().partition("\n")[0])


def joined(points: Iterable[str]) -> str:
    """Join the points of a message into one cause, without duplicates."""
    return "; ".join(dict.fromkeys(point.rstrip(".") for point in points))


def quote(text: str, most_lines: int = 12) -> str:
    """Return foreign text set off for a message, and cut to a size that a terminal can show."""
    lines = text.splitlines() or [""]
    if len(lines) > most_lines:
        half = most_lines // 2
        lines = [*lines[:half], f"… {len(lines) - 2 * half} more lines …", *lines[-half:]]
    return "\n".join(f"  | {shorten(line, 400)}".rstrip() for line in lines)


def did_you_mean(name: str, names: Iterable[str]) -> str:
    """Return a space and a question that suggests the nearest name, or "" if none is near."""
    folded = {candidate.lower(): candidate for candidate in names}
    near = difflib.get_close_matches(name.lower()[:100], folded, n=1)
    return f" Did you mean '{folded[near[0]]}'?" if near else ""
