"""Running one group of ``sphinx.ext.doctest``, and how each of its statements went."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Raised, Task


@dataclass(frozen=True)
class Part:
    """The code of one directive."""

    text: str
    #: None for a block with prompts. Otherwise it runs as a script, and must print this.
    output: str | None = None
    options: tuple[tuple[str, bool], ...] = ()


@dataclass(frozen=True, kw_only=True)
class Group(Task):
    performer = "run.doctests"

    name: str
    #: The setup, the tests and the cleanup, in the order in which they run.
    parts: tuple[Part, ...]
    #: How many of them are setup. If one of those fails, nothing else runs.
    setups: int
    #: The flags that are on at first, and all the flags that ``conf.py`` has registered.
    flags: tuple[str, ...]
    registered: tuple[str, ...]
    #: Folders to put before ``sys.path``.
    path: tuple[str, ...]
    checker: str = ""
    #: Data files to lay in the working directory: each one's name, and its bytes in Base64.
    files: tuple[tuple[str, str], ...] = ()
    #: Other groups to run first, untold, to learn whether this one leans on them.
    after: tuple[Group, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Conditions(Task):
    """Evaluate ``:skipif:`` options, each between the global setup and the global cleanup."""

    performer = "run.doctests"

    expressions: tuple[str, ...]
    setup: str
    cleanup: str
    path: tuple[str, ...]


@dataclass(frozen=True)
class PythonVersion:
    text: str


@dataclass(frozen=True)
class Evaluated:
    holds: bool
    error: Raised | None = None
    #: If the error was not the expression's own, the setting that raised it.
    setting: str = ""


@dataclass(frozen=True)
class Unreadable:
    """Doctest cannot split the part into statements. Lines count from 0 in a part."""

    part: int
    line: int
    message: str


@dataclass(frozen=True)
class Began:
    part: int
    line: int
    source: str
    is_script: bool = False


@dataclass(frozen=True)
class Tried:
    """It follows the ``Began`` of its statement."""

    agrees: bool
    flags: tuple[str, ...]
    #: Each expected and actual text that was compared, until two agreed.
    compared: tuple[tuple[str, str], ...] = ()
    #: Whether a traceback is expected, and whether those texts are an exception's.
    expects_error: bool = False
    raised: bool = False
    #: An exception that was not expected, and the line of the statement that it came through.
    error: Raised | None = None
    error_line: int = 0


@dataclass(frozen=True)
class PartEnded:
    part: int
    #: The number of its statements, whether they were tried or skipped.
    statements: int
