"""The result of checking a mapping."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from ...model.findings import Status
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
