"""What is wrong and where: the data that warnings, the baseline and the report are made of."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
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


#: For what is checked apart from any page.
NOWHERE = Place("", "", 0)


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


@dataclass(frozen=True, slots=True)
class Verdict:
    """What came of one check."""

    status: Status
    reason: str = ""
    problem: Problem | None = None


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
