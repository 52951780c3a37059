"""What reading records of the examples that a page shows, and what came of them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from ...core.findings import Place, Status


class Role(StrEnum):
    """The directives of ``sphinx.ext.doctest``. Any block with prompts is a ``doctest``."""

    SETUP = "testsetup"
    SESSION = "doctest"
    CODE = "testcode"
    OUTPUT = "testoutput"
    CLEANUP = "testcleanup"


@dataclass(frozen=True, slots=True)
class Shown:
    """One block."""

    place: Place
    #: Its position among the page's blocks, which tells two showings of one text apart.
    number: int
    text: str
    #: The line of the file for each line of the text, and whether the text really stands there.
    lines: tuple[int, ...]
    is_exact: bool
    #: The name of the object in whose docstring it is, and the module that gives it its names.
    docstring: str = ""
    module: str = ""
    #: The reason of a ``copyfrom-skip`` that covers it.
    skip: str = ""
    role: Role = Role.SESSION
    #: The rest is for ``sphinx.ext.doctest``.
    groups: tuple[str, ...] = ()
    options: tuple[tuple[str, bool], ...] = ()
    skipif: str = ""
    pyversion: str = ""

    @property
    def ref(self) -> str:
        """It holds no number or line, so a baseline entry outlasts what is put in above it."""
        return self.docstring or self.place.page

    @property
    def is_example(self) -> bool:
        return self.role in (Role.SESSION, Role.CODE)

    def place_at(self, index: int) -> Place:
        """The place of a line of the text, counted from 0."""
        return Place(self.place.page, self.place.path, self.lines[min(index, len(self.lines) - 1)])


@dataclass(frozen=True, slots=True)
class Unchecked:
    """The examples that a page shows while ``copyfrom_check_examples`` is off."""

    place: Place
    count: int
    #: What their findings would be called.
    refs: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ShownResult:
    status: Status
    reason: str = ""
    seconds: float = 0.0
    cached: bool = False
