"""Recording the calls that an example makes, and making such calls again in any library."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any

from .jobs import Task


class ValueForm(str, Enum):
    PLAIN = "plain"
    #: These three hold something that is not plain.
    LIST = "list"
    TUPLE = "tuple"
    DICT = "dict"
    ARRAY = "array"
    COLUMN = "column"
    TABLE = "table"
    DTYPE = "dtype"
    #: It cannot be carried, and ``code`` says why.
    STUCK = "stuck"


@dataclass(frozen=True)
class Value:
    """An argument in a form that belongs to no library."""

    form: ValueForm
    #: Python for the data, and the standard modules that it names.
    code: str = ""
    imports: tuple[str, ...] = ()
    #: The parts of a container or a table, and Python for their keys.
    parts: tuple[Value, ...] = ()
    keys: tuple[str, ...] = ()
    dtype: str = ""
    #: The package whose array, column or table it was.
    home: str = ""


@dataclass(frozen=True)
class Arguments:
    #: A receiver comes first, so that a method and its function twin are recorded alike.
    positional: tuple[Value, ...] = ()
    named: tuple[tuple[str, Value], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Record(Task):
    performer = "replay.record"

    statements: tuple[str, ...]
    #: The API's last name in each spelling, and the attributes between it and its receiver.
    words: tuple[str, ...]
    through: tuple[str, ...] = ()
    is_property: bool = False
    #: The module whose names the example sees, and the one that holds the API.
    names_from: str = ""
    module: str = ""
    most_calls: int
    most_elements: int


@dataclass(frozen=True)
class Called:
    """Told for each call, and once more under its number if the instance it made is called."""

    number: int
    arguments: Arguments
    then: Arguments | None = None


@dataclass(frozen=True)
class Trial:
    values: tuple[tuple[str, Value], ...]
    #: Ways to write the code, each ending in an expression. A ``TypeError`` moves on to the next.
    spellings: tuple[str, ...]
    #: Arguments in brackets, for calling what the code gives.
    then: str = ""
    #: The value that the code may change, and the class that ``self`` must be of.
    watched: str = ""
    owner: str = ""
    #: Names that are to receive a result, and code that gives a result of that form.
    blanks: tuple[str, ...] = ()
    blanks_like: str = ""

    @property
    def parts(self) -> list[Value]:
        """The values, and all that is in them."""
        found = [value for _, value in self.values]
        for value in found:
            found += value.parts
        return found


@dataclass(frozen=True, kw_only=True)
class Replay(Task):
    performer = "replay.trials"

    trials: tuple[Trial, ...]
    #: Dotted names that the code uses, whose modules must be imported, and other libraries.
    names: tuple[str, ...] = ()
    #: The library's ``carry`` setting, and the packages whose values that rebuilds.
    carry: tuple[tuple[str, str], ...] = ()
    homes: tuple[str, ...] = ()
    #: How often each trial is made, to see whether its result varies.
    times: int = 1
    seed: int = 1
    tells_repr: bool = False
    most_elements: int


@dataclass(frozen=True)
class Tried:
    """One trial. Results are as ``worker/replay/values.py`` describes them."""

    #: The imports and values that the code needs, and which spelling of it ran.
    prelude: str = ""
    spelling: int = 0
    #: Why there is no result.
    refusal: str = ""
    result: Any = None
    #: The watched value afterwards, and whether the call changed it.
    watched: Any = None
    has_changed: bool = False
    #: ``[result, watched]`` of a repetition that gave something else.
    again: Any = None
    #: What a layer gives once its weights are set to a fixed pattern.
    weighted: Any = None
    blanks: tuple[tuple[str, Value], ...] = ()
    result_repr: str = ""
    watched_repr: str = ""
