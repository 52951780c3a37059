"""Messages about the library source that a run used, to decide whether an edit affects the run.

A file is named from the package's name down, such as ``mylib/core.py``.
"""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True)
class Stage:
    """One part of a run: importing the library, importing a further module, or the task itself."""

    #: The module that was imported, and any name that was imported from it. Empty for the task.
    module: str
    #: For each file in which any code ran, the first lines of the functions that ran.
    ran: dict[str, list[int]]
    #: Files that were read as text.
    opened: tuple[str, ...]
    #: Files whose docstrings a test runner searched for examples.
    collected: tuple[str, ...]
    #: Whether code ran that looks at docstrings, or at line numbers.
    reads_docstrings: bool
    reads_lines: bool


@dataclass(frozen=True)
class Traced:
    """The stages of a run. It is emitted only if the tracer saw all the code that ran."""

    #: Each ``Stage`` as an unparsed line of JSON, because most are the same for every run.
    stages: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class MakeOutlines(Task):
    """Emit an ``Outline`` of each of these source files."""

    performer = "dependencies.outline"
    runs_code = False

    #: Each path, and the digest that its content must have.
    files: tuple[tuple[str, str], ...]
    #: Whether to leave out a file that parses but does not compile.
    compiles: bool


@dataclass(frozen=True)
class Outline:
    """The structure of a file without its text, so that a published cache reveals no source."""

    digest: str
    #: For the module (``""``) and each function, by position: a digest of its code without nested
    #: functions, and its first line followed by the line of each statement.
    code: dict[str, str]
    lines: dict[str, list[int]]
    #: For each docstring, by position: a digest, and the first few words.
    docstrings: dict[str, list[str]]


@dataclass(frozen=True, kw_only=True)
class WatchDocstrings(Task):
    """Import the modules, and check whether the import reads the text of certain docstrings."""

    performer = "dependencies.docstring_spy"
    runs_code = False

    modules: tuple[str, ...]
    #: For each path, the positions of the docstrings to watch, as in an ``Outline``.
    docstrings: dict[str, list[str]]


@dataclass(frozen=True)
class DocstringsUnread:
    """This file was imported, and its watched docstrings were at most passed on as docstrings."""

    path: str
