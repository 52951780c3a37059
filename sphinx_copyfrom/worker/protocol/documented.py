"""Messages for checking whether the docstrings that a page shows have changed in the library."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class HashDocstrings(Task):
    """Hash the docstrings of the objects with these dotted names."""

    performer = "dependencies.documented"
    runs_code = False

    names: tuple[str, ...]


@dataclass(frozen=True)
class DocstringsHashed:
    """The hash of one object's docstring, and of the names and docstrings of its members."""

    name: str
    hash: int
