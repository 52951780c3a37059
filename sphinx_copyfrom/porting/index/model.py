"""The requests and results of indexes."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.text import Phrase
from ...model.findings import Place
from ..model.mapping import Category, MappingRequest


@dataclass(frozen=True, slots=True)
class IndexRequest:
    """A request to list every mapping under a prefix."""

    place: Place
    prefix: str
    depth: int | None = None
    unmapped: bool = False
    #: Among a page's exclusive tables a mapping goes only to the one with the longest prefix.
    exclusive: bool = False
    #: Leave out mappings onto a library whose name does not start with this.
    onto: str = ""
    #: List only the mappings that state this category.
    category: Category | None = None


@dataclass(frozen=True, slots=True)
class IndexItem:
    """An index row that is written by hand: an alias, or an API that has no page."""

    place: Place
    name: str
    alias_of: str = ""
    url: str = ""
    label: str = ""
    remark: str = ""
    #: A library that is not installed is no finding here.
    optional: bool = False


@dataclass(frozen=True, slots=True)
class Listed:
    """A mapping as an index shows it."""

    mapping: MappingRequest
    category: Category | None
    outcome: Phrase
    #: For each side, the version of its release if the library has a label.
    releases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class IndexResult:
    """The content of an index."""

    listed: tuple[Listed, ...] = ()
    #: The module's public names with no mapping, and how many public names it has.
    unmapped: tuple[str, ...] = ()
    public: int = 0
    #: The version of the release that those names are of, if the prefix has a label.
    release: str = ""
