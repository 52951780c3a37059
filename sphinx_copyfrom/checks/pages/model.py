"""The requests, results and kinds of finding of the checks on hand-written pages."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place, Problem, Status
from ...model.kinds import Kind

STALE_PAGE = Kind(
    "stale-page",
    "The prose of a docstring has changed since its hand-written page was reviewed.",
    "Bring the page up to date, and run `sphinx-copyfrom review` on it.",
)
MISSING_PAGE = Kind(
    "missing-page",
    "No page describes a public name of a module in `copyfrom_complete`.",
    "Start a page with `sphinx-copyfrom draft`, or list the name in `copyfrom_skip`.",
)
UNTRANSLATED = Kind(
    "untranslated",
    "A draft's mark for translation is still on the page.",
    "Translate the text after each mark, and delete the mark.",
)

#: The section of ``report.json`` that has the digests of each hand-written object.
REVIEWS = "reviews"


@dataclass(frozen=True, slots=True)
class DescribedObject:
    """An object that a page describes by hand."""

    place: Place
    name: str
    #: Whether the page does not say which module the object is in.
    lacks_module: bool


@dataclass(frozen=True, slots=True)
class Review:
    """Whether a page was reviewed against today's docstring of an object."""

    #: The object's full name, as far as it is known.
    name: str
    status: Status
    reason: str = ""
    #: Today's digests as the reviewed file has them, or "" if the docstring was not read.
    digests: str = ""
    problem: Problem | None = None


@dataclass(frozen=True, slots=True)
class DescribedNames:
    """All the objects that one page describes, by hand or from their docstrings."""

    place: Place
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class LeftMarks:
    """The marks for translation on one page. The place is that of the first."""

    place: Place
    problem: Problem
