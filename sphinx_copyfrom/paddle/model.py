"""What only the site's own page format says about a mapping."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class PagePair:
    """One source and target of a mapping page. It is the ``OwnText`` of their request."""

    label: str
    cells: tuple[tuple[str, ...], ...]
    at_most: bool
    #: Which of the page's pairs this is, from 0.
    ordinal: int
    optional: bool

    @property
    def is_first(self) -> bool:
        return self.ordinal == 0
