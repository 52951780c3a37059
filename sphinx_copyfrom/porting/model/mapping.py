"""What pages claim about two APIs, whatever format they are written in."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from ...model.findings import MalformedError, Place
from ...model.kinds import Kind
from ...signatures.model import Signature
from ...signatures.text import parse_parameters, split_call

MAPPING = Kind(
    "mapping",
    "The libraries contradict a mapping's category, rows or notes, or it stands twice.",
    "Correct each point listed. `sphinx-copyfrom map` drafts the mapping afresh.",
)


class Category(StrEnum):
    """How the two APIs of a mapping differ, from the weakest difference to the strongest."""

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
        """Whether the signatures alone can show this category."""
        return self.strength <= Category.SOURCE_EXTRA.strength

    @property
    def needs_no_target(self) -> bool:
        return self.strength >= Category.COMPOSITE.strength


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a mapping: parameters of the source and their counterparts in the target.

    Names are as written, stars included. A side with no names has no such parameter.
    """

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
    #: Whether the note says that the defaults differ.
    tells_of_defaults: bool = False


@dataclass(frozen=True, slots=True)
class Handwritten:
    """What a page spells out itself, in a format that another extension reads."""

    #: The page's word for the category, and the table's cells.
    label: str
    cells: tuple[tuple[str, ...], ...]
    #: For each side, its link and its signatures, as ``name(parameters)``.
    urls: tuple[str, ...]
    signatures: tuple[tuple[str, ...], ...]
    #: The category is only an upper bound, as when several pairs share it.
    at_most: bool
    #: Indexes and exports take the first of a page's pairs.
    is_first: bool
    #: A library that is not installed is no finding here.
    optional: bool
    #: The language that the format is written in, whatever the site's is.
    language: str
    #: The category must count a parameter that the target takes by an alias as having that name.
    counts_aliases: bool


@dataclass(frozen=True, slots=True)
class MappingRequest:
    """A page's claim that a source API corresponds to a target API."""

    place: Place
    source: str
    target: str | None
    rows: tuple[Row, ...] = ()
    category: Category | None = None
    #: The id of the mapping in its page.
    anchor: str = ""
    #: Some row could not be read, so nothing follows from a parameter going unmentioned.
    is_damaged: bool = False
    #: What the page spells out itself, or None if this extension builds the table.
    handwritten: Handwritten | None = None
    #: The targets after the first, which make the mapping composite.
    further: tuple[str, ...] = ()
    #: The places of the requests in its content or its part of a page, such as conversions.
    inside: tuple[Place, ...] = ()

    @property
    def sides(self) -> tuple[str, ...]:
        return (self.source, self.target, *self.further) if self.target else (self.source,)

    @property
    def ref(self) -> str:
        """The mapping's name in findings and in the baseline."""
        targets = " + ".join(self.sides[1:])
        return f"{self.source} -> {targets}" if targets else self.source

    @property
    def at_most(self) -> bool:
        return self.handwritten is not None and self.handwritten.at_most

    @property
    def is_first(self) -> bool:
        return self.handwritten is None or self.handwritten.is_first

    @property
    def label(self) -> str:
        return self.handwritten.label if self.handwritten else ""

    def url(self, side: int) -> str:
        """Return the page's link for a side (0 or 1), or an empty string."""
        return self.handwritten.urls[side] if self.handwritten else ""

    def written(self, side: int) -> tuple[str, ...]:
        """Return the signatures that the page spells out for a side (0 or 1)."""
        return self.handwritten.signatures[side] if self.handwritten else ()


@lru_cache(maxsize=64)
def parsed(signature: str) -> tuple[str, Signature]:
    """Return the name and parameters of a written signature. Both are empty if it is malformed."""
    try:
        name, inside, _ = split_call(signature)
        return name, parse_parameters(inside or "")
    except MalformedError:  # The page's reader has reported it.
        return "", Signature(())


@dataclass(frozen=True, slots=True, order=True)
class Keyword:
    """A name that a page says can be passed to an API, though no live signature shows it."""

    api: str
    name: str
    #: The parameter that the keyword is an alias of, or empty if the keyword is an extra parameter.
    parameter: str = ""
