"""The kinds of finding, the requests and the results of the docstring check."""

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
    """An object whose docstring is to be checked. The library gives the text, not the page."""

    place: Place
    name: str
    #: The signatures that the page shows above the docstring, which may hide parameters.
    shown: str = ""


@dataclass(frozen=True, slots=True)
class Rewording:
    """A replacement of a few words on one line of the docstring's file."""

    line: int
    #: The text just before ``old``, which tells it from other occurrences on the line.
    before: str
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class DocstringFault:
    """A problem in a docstring, at its line of the source file."""

    problem: Problem
    #: The path, starting with the package's name. It is empty for a compiled object.
    file: str
    line: int
    #: Whether the docstring stands in the definition of this name, and not in a base class's.
    is_own: bool
    fix: tuple[Rewording, ...] = ()


@dataclass(frozen=True, slots=True)
class DocstringResult:
    """The outcome for one object's docstrings."""

    #: The status is None for a docstring that has no entry which can be checked.
    status: Status | None
    reason: str = ""
    faults: tuple[DocstringFault, ...] = ()
    #: The names of the guesses that have excused a fault.
    excused_by: tuple[str, ...] = ()
