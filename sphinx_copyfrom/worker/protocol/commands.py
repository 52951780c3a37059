"""Messages for holding a shell command against the parser of its program."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class FindScripts(Task):
    """List the installed commands whose entry points are in the library."""

    performer = "commands.scripts"
    runs_code = False


@dataclass(frozen=True)
class Scripts:
    """The name and the ``module:function`` of each command."""

    targets: tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class ParseCommand(Task):
    """Find what a program's parser makes of some arguments, without running the program."""

    performer = "commands.programs"
    runs_code = False

    #: The program's name, and its ``module:function`` or the module of ``python -m``.
    program: str
    target: str
    arguments: tuple[str, ...]


class Answer(str, Enum):
    """What became of a command."""

    ACCEPTED = "accepted"
    UNKNOWN = "unknown"
    NO_MODULE = "module"
    NO_OPTION = "option"
    NO_SUBCOMMAND = "subcommand"
    NO_CHOICE = "choice"
    SURPLUS = "surplus"


@dataclass(frozen=True)
class Parsed:
    """The parser's answer, with the word that it refuses and those that it would take instead."""

    answer: Answer
    word: str = ""
    known: tuple[str, ...] = ()
    #: Why the answer is ``UNKNOWN``.
    doubt: str = ""
    #: Whether another try may give another answer, so that this one must not be cached.
    is_by_chance: bool = False


def unknown(doubt: str) -> Parsed:
    """Return the answer for a command that cannot be judged."""
    return Parsed(Answer.UNKNOWN, doubt=doubt)
