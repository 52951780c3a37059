"""Record what a build covered. Its findings cannot tell, since no finding may mean no check."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from ..model.findings import Place
from .baseline import BaselineEntry


@dataclass(frozen=True, slots=True)
class BlockUse:
    """What the checks did with a block of code."""

    use: Literal["run", "read", "left"]
    #: Why the block was left alone.
    reason: str = ""


_USES = ("run", "read", "left")


@dataclass
class Coverage:
    """The blocks, pages and kinds of finding that a build has checked."""

    #: What was done with each Python block that the site shows.
    blocks: dict[Place, BlockUse] = field(default_factory=dict)
    #: For each block that was read: its uses of a library that no run reached, and how many of
    #: them the library has confirmed.
    _uses: dict[Place, tuple[int, int]] = field(default_factory=dict)
    #: The kinds of finding that were looked for.
    kinds: set[str] = field(default_factory=set)
    #: In a partial run, the pages that were checked, as the baseline spells them.
    _pages: set[str] | None = None
    #: ``(page, reference)`` of checks that did not run to their end, as the baseline spells them.
    _incomplete: set[tuple[str, ...]] = field(default_factory=set)

    def note(self, place: Place, use: BlockUse) -> None:
        """Record the use of a block. Among several uses the most thorough wins, then the first."""
        known = self.blocks.get(place, use)
        self.blocks[place] = min(known, use, key=lambda candidate: _USES.index(candidate.use))

    def note_uses(self, place: Place, uses: int, confirmed: int) -> None:
        self._uses[place] = uses, confirmed

    def counts(self) -> dict[str, int]:
        """Return the numbers of blocks by what was done with them, and the numbers of uses."""
        uses: list[str] = [block.use for block in self.blocks.values()]
        return {
            "shown": len(uses),
            **{use: uses.count(use) for use in _USES},
            "uses": sum(count for count, _ in self._uses.values()),
            "confirmed": sum(count for _, count in self._uses.values()),
        }

    def skip(self, place: Place, ref: str) -> None:
        """Note that the check of a reference did not run to its end."""
        self._incomplete.add(BaselineEntry.make("", place.page, ref, "")[1:3])

    def skip_entry(self, entry: BaselineEntry) -> None:
        """Note that the check behind a baseline entry did not run to its end."""
        self._incomplete.add(entry[1:3])

    def add(self, other: Coverage, pages: Collection[str]) -> None:
        """Merge what another check step has covered of these pages."""
        self.blocks.update(other.blocks)
        self._uses.update(other._uses)
        self._incomplete = {
            *(key for key in self._incomplete if key[0] not in pages),
            *(key for key in other._incomplete if key[0] in pages),
        }

    def skip_library(self, *names: str) -> None:
        """Note that the checks of whole libraries, which are on no page, did not finish."""
        self._incomplete.update(BaselineEntry.make("", "", name, "")[1:3] for name in names)

    def narrow(self, pages: Collection[str]) -> None:
        """Limit the coverage to these pages, which also excludes faults that belong to no page."""
        self._pages = {BaselineEntry.make("", page, "", "").page for page in pages}
        self.blocks = {place: use for place, use in self.blocks.items() if place.page in pages}
        self._uses = {place: own for place, own in self._uses.items() if place.page in pages}

    def covers(self, entry: BaselineEntry) -> bool:
        """Return whether this build would have found the entry's fault, if it were still there."""
        is_of_the_run = self._pages is None or entry.page in self._pages
        return is_of_the_run and entry.kind in self.kinds and entry[1:3] not in self._incomplete
