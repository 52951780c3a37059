"""Messages for finding the public objects that no page describes."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class FindUndescribed(Task):
    """Find the public objects of modules or classes that none of the described names refers to."""

    performer = "describe.public"
    runs_code = False

    owners: tuple[str, ...]
    described: tuple[str, ...]


@dataclass(frozen=True)
class Undescribed:
    """The public objects that no described name refers to."""

    #: All the names that the owners have for each object. The object's own name comes first.
    objects: tuple[tuple[str, ...], ...]
