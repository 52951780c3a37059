"""A docstring that is to be held against its object, and what came of that."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place, Problem, Status
from ...model.kinds import Kind

DOCSTRING = Kind(
    "docstring",
    "A docstring describes a parameter that does not exist, or a wrong default or type.",
    "Run `sphinx-copyfrom fix`, or correct the entry.",
)
UNDOCUMENTED = Kind(
    "undocumented",
    "A docstring describes some parameters and leaves out a public one.",
    "Describe it, or list it in the library's `ignore_parameters`.",
)


@dataclass(frozen=True, slots=True)
class DocstringRequest:
    """The library gives the docstring, so no page has to show it."""

    place: Place
    name: str
    #: The signatures that the page shows above it, which may hide parameters.
    shown: str = ""


@dataclass(frozen=True, slots=True)
class Rewording:
    """Other words for some on one line of the docstring's file."""

    line: int
    #: The text just before them, which tells them from their like.
    before: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class DocstringFault:
    problem: Problem
    #: From the package's name down. There is none for a compiled object.
    file: str
    line: int
    #: Whether the docstring stands in the definition of this name, and not in a base class's.
    is_own: bool
    fix: tuple[Rewording, ...] = ()


@dataclass(frozen=True, slots=True)
class DocstringResult:
    #: None for a docstring that lists no parameters, and so claims nothing.
    status: Status | None
    reason: str = ""
    faults: tuple[DocstringFault, ...] = ()
    #: The names of the guesses that have kept something from being a fault.
    excused_by: tuple[str, ...] = ()
