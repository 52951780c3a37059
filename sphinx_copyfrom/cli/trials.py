"""Write changes, check the files again, and keep only the changes that have done no harm."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from ..core.folders import short_path
from ..engine.baseline import entries_of
from ..engine.patches import Patch
from ..model.edits import Edit
from ..model.findings import Finding, shorten
from ..sites.outcome import CheckedSite
from ..sites.site import UsageError


@dataclass(frozen=True)
class Change:
    """Edits that are made together or not at all."""

    edits: tuple[Edit, ...]
    #: The finding that the edits fix.
    finding: Finding | None = None


@dataclass(frozen=True)
class Harm:
    """Something that is worse after a trial than before it."""

    #: The end of the sentence "it was undone, since ...".
    text: str
    page: str = ""
    path: str = ""

    def is_near(self, change: Change) -> bool:
        """Return whether a change is on the page or in the file where the harm appeared."""
        is_on_its_page = change.finding and change.finding.place.page == self.page
        return bool(is_on_its_page) or any(edit.path == self.path for edit in change.edits)


@dataclass
class Trials:
    """Tries changes together. If they do harm, it bisects them to find the harmful ones."""

    before: CheckedSite
    patch_of: Callable[[Sequence[Change]], Patch]
    check: Callable[[], CheckedSite]
    #: Tells whether the changes may only have uncovered a new finding, and not caused it.
    excuses: Callable[[Sequence[Change], Finding], bool] = lambda changes, finding: False

    kept: list[Change] = field(default_factory=list)
    undone: dict[Change, Harm] = field(default_factory=dict)
    #: The patch that is written, and for each of its files why it was left alone, or "".
    patch: Patch = field(default_factory=Patch)
    obstacles: dict[str, str] = field(default_factory=dict)

    def settle(self, changes: Sequence[Change]) -> CheckedSite:
        """Write the harmless changes, and return the check of the files as they then are."""
        self._after = self.before
        try:
            self._try(changes)
            if self.undone:
                self._write(self.kept)
                self._after = self.check()  # The report on disk is from another trial.
        except BaseException:  # Such as Ctrl-C. Unchecked changes must not stay on disk.
            self._write(self.kept)
            raise
        return self._after

    @property
    def left_alone(self) -> set[str]:
        return {path for path, obstacle in self.obstacles.items() if obstacle}

    def _try(self, changes: Sequence[Change]) -> None:
        """Keep the changes if they do no harm, and else try smaller sets of them."""
        if not changes:
            return
        self._write(all_changes := [*self.kept, *changes])
        try:
            after = self.check()
            harms = list(self._harms(after, all_changes))
        except UsageError:
            after, harms = self.before, [Harm("the site could then not be built")]
        if not harms:
            self.kept, self._after = all_changes, after
        elif len(changes) == 1:
            self.undone[changes[0]] = harms[0]
        elif culprits := _culprits(changes, harms):
            self.undone |= culprits
            self._try([change for change in changes if change not in culprits])
        else:
            for part in _split(changes, harms):
                self._try(part)

    def _write(self, changes: Sequence[Change]) -> None:
        """Undo the patch of the previous trial, and write these changes instead."""
        self.patch.undo(self.obstacles.keys() - self.left_alone)
        self.obstacles, self.patch = {}, self.patch_of(changes)
        for path, obstacle in self.patch.write():
            self.obstacles[path] = obstacle

    def _harms(self, after: CheckedSite, changes: Sequence[Change]) -> Iterator[Harm]:
        """Yield each new finding that is not excused, and each page where fewer checks pass."""
        # A page that has moved has its old faults under a new name.
        moved = after.confirmed.keys() - self.before.confirmed.keys()
        old = Counter(
            entry for finding in self.before.findings for entry in entries_of(finding).elements()
        )
        for finding in after.new_findings:
            entries = entries_of(finding)
            is_new, place = not entries <= old, finding.place
            old -= entries
            if is_new and place.page not in moved and not self.excuses(changes, finding):
                message = shorten(" ".join(finding.message.replace("\n  |", " ").split()), 240)
                at = f"{short_path(place.path)}:{place.line}"
                yield Harm(f"it caused a new finding at {at}: {message}", place.page, place.path)
        # A block that is replaced whole need not pass as a marker, if it is skipped there.
        replaced = Counter(change.edits[0].path for change in changes if not change.finding)
        for page, count in after.confirmed.items():
            path = self.before.paths.get(page, "")
            if count + replaced[path] < self.before.confirmed.get(page, 0):
                yield Harm(f"fewer checks of {page} then passed", page, path)


def _culprits(changes: Sequence[Change], harms: Collection[Harm]) -> dict[Change, Harm]:
    """Return the change that lies near each harm, unless some harm has none or several."""
    near = {harm: [change for change in changes if harm.is_near(change)] for harm in harms}
    if any(len(suspects) != 1 for suspects in near.values()):
        return {}
    return {suspects[0]: harm for harm, suspects in reversed(near.items())}


def _split(changes: Sequence[Change], harms: Collection[Harm]) -> list[Sequence[Change]]:
    """Split the changes in two. Changes near a harm come last, since they are the suspects."""
    near = [change for change in changes if any(harm.is_near(change) for harm in harms)]
    if 0 < len(near) < len(changes):
        suspects = set(near)
        return [[change for change in changes if change not in suspects], near]
    return [changes[: len(changes) // 2], changes[len(changes) // 2 :]]
