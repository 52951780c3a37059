"""Asking whether names exist, as a reader would look for them, and which extras there are."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .jobs import Task

#: How alike two names are, by ``difflib``, if one is a typo for the other.
ALIKE = 0.8


class Sought(str, Enum):
    #: A function, a class or a module, which importing alone brings about.
    DEFINITION = "definition"
    #: It may also be data, which a running program may set.
    ANYTHING = "anything"
    #: What is called on an instance of the class before it.
    OF_INSTANCE = "of instance"


@dataclass(frozen=True)
class NameQuery:
    name: str
    sought: Sought
    #: The classes and modules in which a short name is looked for, the nearest first.
    scopes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class FindNames(Task):
    """Each query gets one ``NameAnswer``, in order."""

    performer = "describe.presence"
    runs_code = False

    queries: tuple[NameQuery, ...]


@dataclass(frozen=True)
class NameAnswer:
    #: In full, unless not even its first part was found.
    name: str
    exists: bool = False
    #: Why it may exist though it was not found.
    doubt: str = ""
    #: For an absent one: the longest part of the name that exists, and near names in it.
    longest: str = ""
    near: tuple[str, ...] = ()

    @property
    def is_absent(self) -> bool:
        return not (self.exists or self.doubt)

    @property
    def absent(self) -> list[str]:
        """The parts of the name from the first that was not found."""
        return self.name.removeprefix(self.longest).strip(".").split(".")


@dataclass(frozen=True, kw_only=True)
class FindExtras(Task):
    performer = "describe.extras"
    runs_code = False

    distribution: str


@dataclass(frozen=True)
class DeclaredExtras:
    #: Whether the distribution is installed, and is the one that holds the library.
    is_own: bool
    names: tuple[str, ...] = ()
