"""What the site's authors have left out on purpose."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..model.findings import Place


@dataclass(frozen=True, slots=True)
class Skip:
    """A request to report everything at a place as skipped."""

    place: Place
    reason: str
    #: The name of the heuristic behind the skip, if the author did not ask for the skip.
    guess: str = ""


class Skips:
    """The skips that pages ask for, and the patterns of ``copyfrom_skip``."""

    def __init__(self, marked: Iterable[Skip], patterns: Sequence[str]) -> None:
        self._marked = {skip.place: skip for skip in marked}
        self._patterns = patterns

    def __bool__(self) -> bool:
        return bool(self._marked or self._patterns)

    def guesses_at(self, place: Place) -> tuple[str, ...]:
        """Return the name of the heuristic that has skipped a place, if one has."""
        skip = self._marked.get(place)
        return (skip.guess,) if skip and skip.guess else ()

    def why(self, place: Place, *names: str) -> str:
        """Return why to skip a request at this place about these dotted names, or ""."""
        if place in self._marked:
            return self._marked[place].reason
        for pattern in self._patterns:
            if any(fnmatchcase(name, pattern) for name in (place.page, *names)):
                return f"copyfrom_skip has '{pattern}'"
        return ""
