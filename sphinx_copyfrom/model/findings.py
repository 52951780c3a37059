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
    PASSED = "passed"
    PARTIAL = "partial"
    VERIFIED = "verified"
    UNVERIFIED = "unverified"
    SKIPPED = "skipped"
    FAILED = "failed"
    MISSING = "missing"


@dataclass(frozen=True, slots=True, order=True)
class Place:
    """Lines of a real file, which is not the page's own for included text or a docstring."""

    page: str
    path: str
    line: int
    #: The last line of the span, or 0 if it has only one.
    last: int = field(default=0, compare=False)
    #: Counted in characters from 1, or 0 if it is not known.
    column: int = field(default=0, compare=False)

    def spanning(self, lines: Sequence[int], margin: int | None = None) -> Place:
        """Return the place of these lines of the same file, whose text starts after a margin."""
        last = lines[-1] if lines[-1] > lines[0] else 0
        return Place(
            self.page, self.path, lines[0], last, 0 if margin is None else max(margin, 0) + 1
        )


#: For what is checked apart from any page.
NOWHERE = Place("", "", 0)


@dataclass(frozen=True, slots=True)
class RaisedError:
    """An exception that a statement has raised, and did not expect."""

    #: Its class and its message, as a traceback ends with them.
    text: str
    #: What it says is missing: a name, a module's attribute with its module, or a file.
    undefined_name: str = ""
    missing_attribute: str = ""
    missing_file: str = ""


@dataclass(frozen=True, slots=True)
class Problem:
    """A fault apart from any page or machine, so that it can be cached."""

    kind: Kind
    message: str
    #: What tells this fault from others in a baseline: never a line number, version or path.
    detail: str = ""
    expected: str | None = None
    actual: str | None = None
    #: The end of what went to stderr. It is apart because it often holds times and process ids.
    log: str = ""
    #: For a fault of a library's setting, its two keys in ``copyfrom_libraries``.
    setting: tuple[str, ...] = ()
    #: The kind and detail of each later statement that fails in the same finding.
    further: tuple[tuple[Kind, str], ...] = ()
    #: What it may have in common with other faults, by which long lists are grouped.
    cause: str = ""
    raised: tuple[RaisedError, ...] = ()

    def with_advice(self, *sentences: str) -> Problem:
        """Return the problem with these lines at the end of its message."""
        return replace(self, message="\n".join(filter(None, (self.message, *sentences))))


@dataclass(frozen=True, slots=True)
class Verdict:
    """What came of one check."""

    status: Status
    reason: str = ""
    problem: Problem | None = None
    #: The names of the guesses that kept it from being a finding.
    excused_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    place: Place
    ref: str
    problem: Problem
    #: The fault is a library's, and ``place`` is only the first page that met it.
    whole_library: bool = False
    known: bool = False
    #: The one mechanical fix, if there is one. Its edits are made all or none.
    edits: tuple[Edit, ...] = ()

    @property
    def kind(self) -> Kind:
        return self.problem.kind

    @property
    def message(self) -> str:
        log = self.problem.log
        return self.problem.message + (f"\nIt also wrote:\n{quote(log)}" if log else "")


class MalformedError(ValueError):
    """Text that cannot be read. ``line`` counts from 0 in that text."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


def shorten(text: str, width: int = 200) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def cause_in(exception: str) -> str:
    """Return what the text of an exception may have in common with that of others."""
    return re.sub(r"\b0x[0-9a-f]+", "0x…", exception.strip().partition("\n")[0])


def joined(points: Iterable[str]) -> str:
    """Return the points that a message lists as one cause."""
    return "; ".join(dict.fromkeys(point.rstrip(".") for point in points))


def quote(text: str, most_lines: int = 12) -> str:
    """Set foreign text off in a message, cut to a size that a terminal can show."""
    lines = text.splitlines() or [""]
    if len(lines) > most_lines:
        half = most_lines // 2
        lines = [*lines[:half], f"… {len(lines) - 2 * half} more lines …", *lines[-half:]]
    return "\n".join(f"  | {shorten(line, 400)}".rstrip() for line in lines)


def did_you_mean(name: str, names: Iterable[str]) -> str:
    """A question that offers the nearest name, after a space, or nothing."""
    folded = {candidate.lower(): candidate for candidate in names}
    near = difflib.get_close_matches(name.lower()[:100], folded, n=1)
    return f" Did you mean '{folded[near[0]]}'?" if near else ""
