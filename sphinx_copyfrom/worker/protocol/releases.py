"""Messages for comparing names: those of two releases, and two names in one release."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class CompareObjects(Task):
    """Emit a ``SameObjects`` with the pairs of dotted names that lead to one object."""

    performer = "releases.identity"
    runs_code = False

    pairs: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class SameObjects:
    """The indices of the pairs whose names lead to one object."""

    indices: tuple[int, ...]
