"""Messages for following an expression through the library, without running any of it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .describe import Facts
from .jobs import Task

# A path is the name of a library, and then steps. A step is the name of an attribute, a key in
# quotes, the number of an item that is unpacked, or one of these.
CALL, INDEX, AWAIT = "()", "[]", "<await>"
ENTER, ASYNC_ENTER, ITERATE, ASYNC_ITERATE = "<with>", "<async with>", "<for>", "<async for>"
#: From a class to one of its instances, and to a subclass that a page defines.
INSTANCE, SUBCLASS = "<instance>", "<subclass>"
#: From a value to what is read from a class whose body assigns that value.
CLASS_ATTRIBUTE = "<class attribute>"
#: From a function or a class to all the keywords that it takes, also through ``**kwargs``.
KEYWORDS = "<keywords>"

Path = tuple[str, ...]


def key_step(key: str) -> str:
    """Return the step of a subscript with this string."""
    return f"'{key}'"


def is_key(step: str) -> bool:
    return step.startswith("'")


@dataclass(frozen=True)
class PathQuery:
    """A path, and whether the page calls what it leads to."""

    path: tuple[str, ...]
    is_called: bool = False


@dataclass(frozen=True, kw_only=True)
class Follow(Task):
    """Follow paths. Each query gets one ``Followed``, in order."""

    performer = "follow.paths"
    runs_code = False

    queries: tuple[PathQuery, ...]


class End(str, Enum):
    """Why following has ended."""

    FOUND = "found"
    #: The live class lacks the attribute, and nothing is known that could add it.
    MISSING = "missing"
    #: The type of a value is not known, or it may have attributes that its class does not show.
    UNKNOWN = "unknown"
    #: The value is of a type of the standard library, so its attributes are not the library's.
    STANDARD = "standard"


@dataclass(frozen=True)
class Ending:
    """Where a path ends for one of the types that its values may have."""

    end: End
    #: How many steps were not taken, counting the one that has failed.
    left: int = 0
    #: The attribute that was found, or that is missing, under the name of its class.
    facts: Facts | None = None
    #: Whether that attribute is read from an instance.
    on_instance: bool = False
    #: For an unknown end: what may exist although it was not found.
    doubt: str = ""
    #: For a path that does not end in an attribute: its value's class, with the classes' bases.
    classes: tuple[str, ...] = ()
    #: For a path that ends in ``KEYWORDS``.
    keywords: tuple[str, ...] = ()


@dataclass(frozen=True)
class Followed:
    """All the endings of one path."""

    endings: tuple[Ending, ...]
