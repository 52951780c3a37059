"""Messages for recording the calls that an example makes, and replaying them in any library."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any

from .jobs import Task


class ValueForm(str, Enum):
    """The kind of data that a ``Value`` holds."""

    PLAIN = "plain"
    #: A list, tuple or dict with at least one item that is not plain.
    LIST = "list"
    TUPLE = "tuple"
    DICT = "dict"
    ARRAY = "array"
    COLUMN = "column"
    TABLE = "table"
    DTYPE = "dtype"
    #: A value that cannot be transferred to another library. ``Value.code`` says why.
    UNTRANSFERABLE = "stuck"


@dataclass(frozen=True)
class Value:
    """An argument in a form that belongs to no library."""

    form: ValueForm
    #: Python source for the data, and the standard modules that the source uses.
    code: str = ""
    imports: tuple[str, ...] = ()
    #: The items of a container or the columns of a table, and Python source for their keys.
    parts: tuple[Value, ...] = ()
    keys: tuple[str, ...] = ()
    dtype: str = ""
    #: The package that the original array, column or table came from.
    home: str = ""


@dataclass(frozen=True)
class Arguments:
    """The arguments of one call."""

    #: A receiver comes first, so that a method and the equivalent function are recorded alike.
    positional: tuple[Value, ...] = ()
    named: tuple[tuple[str, Value], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Record(Task):
    """Run an example, and emit a ``Called`` for each call that it makes to one API."""

    performer = "replay.record"

    statements: tuple[str, ...]
    #: The last part of each of the API's names, and the attributes between the receiver and that
    #: part, such as ``str`` in ``series.str.contains``.
    words: tuple[str, ...]
    through: tuple[str, ...] = ()
    is_property: bool = False
    #: The module whose names the example sees, and the module that holds the API.
    names_from: str = ""
    module: str = ""
    max_calls: int
    max_elements: int


@dataclass(frozen=True)
class Called:
    """One recorded call.

    If the call makes an instance that is then called too, the event is emitted again with the same
    number, and with the arguments of the second call in ``then``.
    """

    number: int
    arguments: Arguments
    then: Arguments | None = None


@dataclass(frozen=True)
class Trial:
    """One call to replay, and the values that it uses."""

    values: tuple[tuple[str, Value], ...]
    #: Ways to write the code, each ending in an expression. A ``TypeError`` moves on to the next.
    spellings: tuple[str, ...]
    #: Arguments in brackets, with which to call the object that the code returns.
    then: str = ""
    #: The name of the value that the code may mutate, and the class that ``self`` must have.
    watched: str = ""
    owner: str = ""
    #: The names of output arguments, and code that gives a result of the form that they need.
    blanks: tuple[str, ...] = ()
    blanks_like: str = ""

    @property
    def parts(self) -> list[Value]:
        """The values, and all the values nested in them."""
        found = [value for _, value in self.values]
        for value in found:
            found += value.parts
        return found


@dataclass(frozen=True, kw_only=True)
class Replay(Task):
    """Make these trials in the library, and emit a ``Tried`` for each."""

    performer = "replay.trials"

    trials: tuple[Trial, ...]
    #: Dotted names that the code uses, whose modules must be imported, and other libraries.
    names: tuple[str, ...] = ()
    #: The library's ``carry`` setting, and the packages whose values that setting rebuilds.
    carry: tuple[tuple[str, str], ...] = ()
    homes: tuple[str, ...] = ()
    #: How often each trial is made, to see whether its result varies.
    times: int = 1
    seed: int = 1
    reports_repr: bool = False
    max_elements: int


@dataclass(frozen=True)
class Tried:
    """The outcome of one trial. Results are encoded as ``worker/replay/values.py`` describes."""

    #: The imports and assignments that the code needs, and the index of the spelling that ran.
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
