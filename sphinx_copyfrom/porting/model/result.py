"""The result of checking a mapping."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from ...model.findings import Status
from ...signatures.live import Live
from .mapping import Category
from .pairing import Matched


@dataclass(frozen=True, slots=True)
class TableRow:
    """A row of the table that is shown: each parameter with its default."""

    source: tuple[tuple[str, str | None], ...]
    target: tuple[tuple[str, str | None], ...]
    #: Which of the author's rows this is, or None if the live signatures gave it.
    written: int | None = None
    note: str = ""
    returns: bool = False
    defaults_differ: bool = False
    #: An empty side's signature is partial, so it may have the parameter all the same.
    is_open: bool = False
    expression: str = ""

    def blank(self, nothing: str, returns: str = "returns") -> str:
        """Return the text for a side that has no parameter."""
        if self.returns:
            return returns
        return "?" if self.is_open else nothing


class Behavior(StrEnum):
    """How the two sides compared when they were run."""

    AGREES = "agrees"
    SHAPE = "shape"
    DIFFERS = "differs"
    UNTRIED = "untried"


class Outcome(StrEnum):
    """What readers are told of a mapping, from the best outcome to the worst."""

    VERIFIED = "verified"
    SIGNATURES = "signatures-agree"
    NAMES = "names-exist"
    DIFFERS = "differs-as-described"
    UNVERIFIED = "unverified"
    CONTRADICTED = "contradicted"

    @property
    def severity(self) -> int:
        return list(Outcome).index(self)


@dataclass(frozen=True, slots=True)
class TriedCall:
    """One call made on both sides, as code that can be pasted."""

    source: str
    target: str
    behavior: Behavior
    #: What differed, or why the call was dropped.
    remark: str = ""


@dataclass(frozen=True, slots=True)
class MappingResult:
    """The result of checking a mapping against the signatures and by replaying calls."""

    status: Status
    category: Category | None
    matched: Matched
    reason: str = ""
    rows: tuple[TableRow, ...] = ()
    behavior: Behavior = Behavior.UNTRIED
    calls: tuple[TriedCall, ...] = ()
    #: What differed in a call and what on the page explains it, if something does.
    remark: str = ""
    #: What differed in a call, explained or not.
    difference: str = ""
    #: The libraries contradict the mapping or one of its conversions. A duplicate does not count.
    is_contradicted: bool = False
    #: Some part of the mapping, such as a row or a conversion, is malformed.
    has_syntax_error: bool = False

    @property
    def lives(self) -> tuple[Live, ...]:
        """The source and each target. A mapping with no target has a placeholder for one."""
        return self.matched.source, *(self.matched.targets or [self.matched.target])

    @property
    def releases(self) -> tuple[str, ...]:
        """For each side, the version of its release if the library has a label."""
        return tuple(live.description.release for live in self.lives)

    @property
    def outcome(self) -> Outcome:
        """The outcome that the page, the index and the report all give."""
        if self.is_contradicted:
            return Outcome.CONTRADICTED
        if self.status is Status.PARTIAL:
            return Outcome.DIFFERS
        if self.status is not Status.VERIFIED:
            return Outcome.UNVERIFIED
        if self.behavior is Behavior.AGREES:
            return Outcome.VERIFIED
        # A constant has no signature, although it pairs like a function without parameters.
        has_signatures = self.matched.is_known and any(self.matched.shown)
        return Outcome.SIGNATURES if has_signatures else Outcome.NAMES
