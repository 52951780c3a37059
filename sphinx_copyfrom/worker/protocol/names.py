"""Messages for checking that the names on a page exist, and for listing a package's extras."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .jobs import Task

#: The least ``difflib`` similarity at which one name counts as a typo for another.
TYPO_SIMILARITY = 0.8


class NameKind(str, Enum):
    """What kind of object a name on a page refers to."""

    #: A function, a class or a module, which exists as soon as the library is imported.
    DEFINITION = "definition"
    #: A definition, or data that a running program may set.
    ANYTHING = "anything"


@dataclass(frozen=True)
class NameQuery:
    """A name to look for, as a reader of the page would."""

    name: str
    sought: NameKind
    #: The classes and modules in which a short name is looked for, the nearest first.
    scopes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class FindNames(Task):
    """Look for names. Each query gets one ``NameAnswer``, in order."""

    performer = "describe.presence"
    runs_code = False

    queries: tuple[NameQuery, ...]


@dataclass(frozen=True)
class NameAnswer:
    """Whether a name exists, is absent, or is in doubt."""

    #: The full dotted name, or the name as written if not even its first part was found.
    name: str
    exists: bool = False
    #: Why the name may exist although it was not found.
    doubt: str = ""
    #: For an absent name: its longest prefix that exists, and similar names in that object.
    longest: str = ""
    near: tuple[str, ...] = ()

    @property
    def is_absent(self) -> bool:
        return not (self.exists or self.doubt)

    @property
    def absent(self) -> list[str]:
        """The parts of the name, starting with the first part that was not found."""
        return self.name.removeprefix(self.longest).strip(".").split(".")


@dataclass(frozen=True, kw_only=True)
class FindExtras(Task):
    """List the extras that a distribution declares."""

    performer = "describe.extras"
    runs_code = False

    distribution: str


@dataclass(frozen=True)
class DeclaredExtras:
    """The names of a distribution's extras."""

    #: Whether the distribution is installed, and is the one that holds the library.
    is_own: bool
    names: tuple[str, ...] = ()
