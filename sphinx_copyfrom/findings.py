"""What is wrong and where: the data that warnings, the baseline and the report are made of."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """The subtypes of ``copyfrom`` warnings. The manual's table is generated from these."""

    cause: str
    cure: str

    def __new__(cls, value: str, cause: str = "", cure: str = "") -> Kind:
        member = str.__new__(cls, value)
        member._value_, member.cause, member.cure = value, cause, cure
        return member

    SYNTAX = (
        "syntax",
        "A reference, row or flag is malformed, or an example is not Python.",
        "Write it in the form that the message gives.",
    )
    IMPORT = (
        "import",
        "A library is not installed, or it or its `setup` raises, crashes or hangs.",
        "Install it for the interpreter named, set its `python`, or mark it `optional`.",
    )
    STALE_LIBRARY = (
        "stale-library",
        "The installed library fails `require`, or differs from the `source` checkout.",
        "Install the version that the pages are for.",
    )
    MISSING_OBJECT = (
        "missing-object",
        "A name is misspelt, or the library has moved or dropped it.",
        "Use one of the near names, or remove the page.",
    )
    MISSING_EXAMPLE = (
        "missing-example",
        "The docstring has no example, none with that name or number, or two with one name.",
        "Correct the selector, or add the example to the docstring.",
    )
    EXAMPLE_ERROR = (
        "example-error",
        "A statement raises, usually because the library changed and its example did not.",
        "Mend the docstring at the line given.",
    )
    EXAMPLE_OUTPUT = (
        "example-output",
        "A statement prints something other than what the docstring shows.",
        "Update the docstring, or mark random output with `# may vary`.",
    )
    EXAMPLE_TIMEOUT = (
        "example-timeout",
        "An example loops, waits for something, or is slow.",
        "Shorten it, or add `# doctest: +TIMEOUT(seconds)`.",
    )
    EXAMPLE_CRASH = (
        "example-crash",
        "An example exits early, is killed by a signal, or passes the memory or output limit.",
        "Mend the statement named, or raise `copyfrom_memory_mb`.",
    )
    EXAMPLE_NETWORK = (
        "example-network",
        "An example fails because it may not use the network.",
        "Add `# doctest: +SKIP('why')`, or set `copyfrom_network`.",
    )
    SIGNATURE = (
        "signature",
        "A hand-written signature or parameter list is not the library's.",
        "Paste the corrected signature, and bring the list in line.",
    )
    MAPPING = (
        "mapping",
        "The libraries contradict a mapping's category, rows or notes, or it stands twice.",
        "Correct each point listed. `sphinx-copyfrom map` drafts the mapping afresh.",
    )
    CONVERSION = (
        "conversion",
        "One side of a conversion fails, or the two give different values.",
        "Mend the code, or use `:compare: shape` or `:requires:`.",
    )
    LEFTOVER = (
        "leftover",
        "A marker shares its line with other text, so it was published as text.",
        "Give it a line of its own, or quote it as code.",
    )
    BASELINE = (
        "baseline",
        "A fault that the baseline lists has been mended.",
        "Delete that line, or run `sphinx-copyfrom accept` again.",
    )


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
    """A line of a page. ``path`` is not the page's own file where the text is included."""

    page: str
    path: str
    line: int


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
