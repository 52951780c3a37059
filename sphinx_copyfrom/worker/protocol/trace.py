"""What a run used of the library's source, and what is needed to tell whether an edit bears on it.

A file is named from the package's name down, such as ``mylib/core.py``.
"""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True)
class Stage:
    """One part of a run: importing the library, importing a further module, or the task itself."""

    #: The module that was imported, and any name that was taken from it. Nothing for the task.
    module: str
    #: For each file that any code ran of, the first lines of the functions that did.
    ran: dict[str, list[int]]
    #: Files that were read as text.
    opened: tuple[str, ...]
    #: Those in whose docstrings a test runner has looked for examples.
    collected: tuple[str, ...]
    #: Whether code ran that looks at docstrings, or at line numbers.
    reads_docstrings: bool
    reads_lines: bool


@dataclass(frozen=True)
class Traced:
    """Told only if all that ran was seen."""

    #: Each still as a line of JSON, since most are the same for every run.
    stages: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class MakeOutlines(Task):
    performer = "dependencies.outline"
    runs_code = False

    #: Each path, and the digest that its content must have.
    files: tuple[tuple[str, str], ...]
    #: Whether to leave out a file that parses but does not compile.
    compiles: bool


@dataclass(frozen=True)
class Outline:
    """A file without its text, so that a cache that is published gives no source away."""

    digest: str
    #: For the module (``""``) and each function, by position: a digest of its own code, and its
    #: first line followed by that of each statement.
    code: dict[str, str]
    lines: dict[str, list[int]]
    #: By position: a digest, and the first few words.
    docstrings: dict[str, list[str]]


@dataclass(frozen=True, kw_only=True)
class WatchDocstrings(Task):
    """Import the modules, and see whether that looks at the text of some docstrings."""

    performer = "dependencies.docstring_spy"
    runs_code = False

    modules: tuple[str, ...]
    #: By path, their positions as in an ``Outline``.
    docstrings: dict[str, list[str]]


@dataclass(frozen=True)
class DocstringsUnread:
    """This file was imported, and its watched docstrings were at most passed on as docstrings."""

    path: str
