"""The files that a document includes."""

from __future__ import annotations

from dataclasses import dataclass

from .findings import Place


@dataclass(frozen=True, slots=True)
class Include:
    """A directive that shows a file, or a part of one."""

    place: Place
