"""Running statements, and how each one went."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .jobs import Raised, Task


@dataclass(frozen=True)
class Code:
    """One statement."""

    source: str
    #: Whether some expected output could cover what it prints, and whether its own does.
    observed: bool = False
    compared: bool = False
    #: Whether the run goes on after it raises.
    may_raise: bool = False


@dataclass(frozen=True, kw_only=True)
class Run(Task):
    performer = "execute"

    statements: tuple[Code, ...]
    #: If so, no value is displayed as it would be at a prompt.
    is_script: bool = False
    #: Whether the library's top-level name is bound, and the module whose names are too.
    binds_library: bool = False
    names_from: str = ""
    #: The name whose value is told at the end.
    result: str = ""


@dataclass(frozen=True)
class Step:
    """One statement that ran to its end or raised."""

    output: str = ""
    printed: str = ""
    displayed: str = ""
    error: Raised | None = None
    #: Set if the statement did not compile; counted from 0 in the statement.
    syntax_line: int | None = None


@dataclass(frozen=True)
class Result:
    #: As ``worker/values.py`` describes it.
    value: Any
