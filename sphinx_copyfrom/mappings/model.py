"""What pages claim about two APIs, whatever format they are written in."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from ..findings import Place, Status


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


@dataclass(frozen=True, slots=True)
class Side:
    name: str
    url: str = ""
    #: Signatures that the page itself spells out, each as ``name(parameters)``.
    written: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class MappingRequest:
    place: Place
    source: Side
    target: Side | None
    rows: tuple[Row, ...] = ()
    category: Category | None = None
    #: The id of the mapping in its page.
    anchor: str = ""
    #: A page that keeps its own text: its word for the category, and its table's cells.
    label: str = ""
    cells: tuple[tuple[str, ...], ...] | None = None
    #: The category is only an upper bound, as when several pairs on a page share one.
    at_most: bool = False
    #: Which of such a page's pairs this is. Indexes and exports take the first.
    ordinal: int = 0
    #: A library that is not installed is no finding here.
    optional: bool = False
    #: Some row could not be read, so nothing follows from a parameter going unmentioned.
    is_damaged: bool = False

    @property
    def ref(self) -> str:
        return f"{self.source.name} -> {self.target.name}" if self.target else self.source.name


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


@dataclass(frozen=True, slots=True)
class MappingResult:
    status: Status
    category: Category | None
    reason: str = ""
    #: The live signatures without the names, or None where nothing tells.
    source_signature: str | None = None
    target_signature: str | None = None
    rows: tuple[TableRow, ...] = ()


@dataclass(frozen=True, slots=True)
class ConversionRequest:
    place: Place
    #: The two libraries, and the code of each.
    libraries: tuple[str, str]
    code: tuple[str, str]
    given: str = ""
    compare: str = "value"
    rtol: float = 1e-4
    atol: float = 1e-5
    requires: tuple[str, ...] = ()
    optional: bool = False

    @property
    def ref(self) -> str:
        return " -> ".join(self.libraries)


@dataclass(frozen=True, slots=True)
class ConversionResult:
    status: Status
    reason: str = ""


@dataclass(frozen=True, slots=True)
class IndexRequest:
    """Every mapping under a prefix."""

    place: Place
    prefix: str
    depth: int | None = None
    unmapped: bool = False
    #: Among a page's exclusive tables a mapping goes only to the one with the longest prefix.
    exclusive: bool = False
    #: Leave out mappings onto a library whose name does not start with this.
    onto: str = ""


@dataclass(frozen=True, slots=True)
class IndexItem:
    """An index row that is written by hand: an alias, or an API that has no page."""

    place: Place
    name: str
    alias_of: str = ""
    url: str = ""
    label: str = ""
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Listed:
    mapping: MappingRequest
    category: Category | None


@dataclass(frozen=True, slots=True)
class IndexResult:
    listed: tuple[Listed, ...] = ()
    #: The module's public names with no mapping, and how many public names it has.
    unmapped: tuple[str, ...] = ()
    public: int = 0
