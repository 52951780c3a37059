"""What pages claim about two APIs, whatever format they are written in."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from ...core.findings import Place, Status
from ...core.kinds import Kind

if TYPE_CHECKING:
    from .handwritten import OwnText
    from .pairing import Matched

MAPPING = Kind(
    "mapping",
    "The libraries contradict a mapping's category, rows or notes, or it stands twice.",
    "Correct each point listed. `sphinx-copyfrom map` drafts the mapping afresh.",
)


class Category(StrEnum):
    """Weakest first."""

    NO_PARAMETERS = "no-parameters"
    IDENTICAL = "identical"
    RENAMED = "renamed"
    TARGET_EXTRA = "target-extra"
    DEFAULTS_DIFFER = "defaults-differ"
    SOURCE_EXTRA = "source-extra"
    USAGE_DIFFERS = "usage-differs"
    TYPES_DIFFER = "types-differ"
    RETURNS_DIFFER = "returns-differ"
    COMPOSITE = "composite"
    REMOVABLE = "removable"
    MISSING = "missing"

    @property
    def strength(self) -> int:
        return list(Category).index(self)

    @property
    def is_derived(self) -> bool:
        return self.strength <= Category.SOURCE_EXTRA.strength

    @property
    def needs_no_target(self) -> bool:
        return self.strength >= Category.COMPOSITE.strength


@dataclass(frozen=True, slots=True)
class Row:
    """Names are as written, stars included. A side with none has no such parameter."""

    line: int
    source: tuple[str, ...]
    target: tuple[str, ...]
    note: str = ""
    #: The row is about the result, not about parameters.
    returns: bool = False
    #: Python, in the source's parameters, that gives the target's value.
    expression: str = ""
    #: Whether the note could explain a difference in what the two APIs do.
    explains: bool = False


@dataclass(frozen=True, slots=True)
class Side:
    name: str


@dataclass(frozen=True, slots=True)
class MappingRequest:
    place: Place
    source: Side
    target: Side | None
    rows: tuple[Row, ...] = ()
    category: Category | None = None
    #: The id of the mapping in its page.
    anchor: str = ""
    #: Some row could not be read, so nothing follows from a parameter going unmentioned.
    is_damaged: bool = False
    #: None where we build the table.
    own_text: OwnText | None = None
    #: The targets after the first, which make the mapping composite.
    further: tuple[Side, ...] = ()
    #: The places of the requests in its content or its part of a page, such as conversions.
    inside: tuple[Place, ...] = ()

    @property
    def sides(self) -> tuple[Side, ...]:
        return (self.source, self.target, *self.further) if self.target else (self.source,)

    @property
    def ref(self) -> str:
        targets = " + ".join(side.name for side in self.sides[1:])
        return f"{self.source.name} -> {targets}" if targets else self.source.name

    @property
    def at_most(self) -> bool:
        """Whether the category is only an upper bound."""
        return self.own_text is not None and self.own_text.at_most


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


class Behavior(StrEnum):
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
    status: Status
    category: Category | None
    matched: Matched
    reason: str = ""
    rows: tuple[TableRow, ...] = ()
    behavior: Behavior = Behavior.UNTRIED
    calls: tuple[TriedCall, ...] = ()
    #: What differed in a call, where the page explains it.
    remark: str = ""
