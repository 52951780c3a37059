"""Asking whether the docstrings that a page shows are still the library's."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class HashDocstrings(Task):
    performer = "dependencies.documented"
    runs_code = False

    names: tuple[str, ...]


@dataclass(frozen=True)
class DocstringsHashed:
    """Of one name's docstring, and of the names and docstrings of its members."""

    name: str
    hash: int
