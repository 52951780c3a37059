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
    """Edits that are made all or none."""

    edits: tuple[Edit, ...]
    #: The finding that they fix.
    finding: Finding | None = None


@dataclass(frozen=True)
class Harm:
    #: It continues "it was undone, since".
    text: str
    page: str = ""
    path: str = ""

    def is_near(self, change: Change) -> bool:
        is_on_its_page = change.finding and change.finding.place.page == self.page
        return bool(is_on_its_page) or any(edit.path == self.path for edit in change.edits)


@dataclass
class Trials:
    """Tries the changes together. If that does harm, it splits them until the cause is alone."""

    before: CheckedSite
    patch_of: Callable[[Sequence[Change]], Patch]
    check: Callable[[], CheckedSite]
    #: Whether these changes may uncover that new finding, and need not have caused it.
    excuses: Callable[[Sequence[Change], Finding], bool] = lambda changes, finding: False

    kept: list[Change] = field(default_factory=list)
    undone: dict[Change, Harm] = field(default_factory=dict)
    #: The patch that is written, and for each of its files why it was left alone, or nothing.
    patch: Patch = field(default_factory=Patch)
    obstacles: dict[str, str] = field(default_factory=dict)

    def settle(self, changes: Sequence[Change]) -> CheckedSite:
        """Write the harmless changes, and return the check of the files as they then are."""
        self._after = self.before
        try:
            self._try(changes)
            if self.undone:
                self._write(self.kept)
                self._after = self.check()  # The report is still that of another trial.
        except BaseException:  # Such as Ctrl-C. What has not been checked must not stay.
            self._write(self.kept)
            raise
        return self._after

    @property
    def left_alone(self) -> set[str]:
        return {path for path, obstacle in self.obstacles.items() if obstacle}

    def _try(self, changes: Sequence[Change]) -> None:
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
            self._try([each for each in changes if each not in culprits])
        else:
            for part in _split(changes, harms):
                self._try(part)

    def _write(self, changes: Sequence[Change]) -> None:
        self.patch.undo(self.obstacles.keys() - self.left_alone)
        self.obstacles, self.patch = {}, self.patch_of(changes)
        for path, obstacle in self.patch.write():
            self.obstacles[path] = obstacle

    def _harms(self, after: CheckedSite, changes: Sequence[Change]) -> Iterator[Harm]:
        # A page that has moved has its old faults under a new name.
        moved = after.confirmed.keys() - self.before.confirmed.keys()
        old = Counter(
            entry for each in self.before.findings for entry in entries_of(each).elements()
        )
        for finding in after.new_findings:
            own = entries_of(finding)
            is_new, place = not own <= old, finding.place
            old -= own
            if is_new and place.page not in moved and not self.excuses(changes, finding):
                said = shorten(" ".join(finding.message.replace("\n  |", " ").split()), 240)
                at = f"{short_path(place.path)}:{place.line}"
                yield Harm(f"it caused a new finding at {at}: {said}", place.page, place.path)
        # A block that is replaced whole need not pass as a marker, if it is skipped there.
        replaced = Counter(each.edits[0].path for each in changes if not each.finding)
        for page, count in after.confirmed.items():
            path = self.before.paths.get(page, "")
            if count + replaced[path] < self.before.confirmed.get(page, 0):
                yield Harm(f"fewer checks of {page} then passed", page, path)


def _culprits(changes: Sequence[Change], harms: Collection[Harm]) -> dict[Change, Harm]:
    """Return the change that lies near each harm, unless some harm has none or several."""
    near = {harm: [each for each in changes if harm.is_near(each)] for harm in harms}
    if any(len(suspects) != 1 for suspects in near.values()):
        return {}
    return {suspects[0]: harm for harm, suspects in reversed(near.items())}


def _split(changes: Sequence[Change], harms: Collection[Harm]) -> list[Sequence[Change]]:
    """Return two parts. Those that lie near a harm come last, since they are the suspects."""
    near = [each for each in changes if any(harm.is_near(each) for harm in harms)]
    if 0 < len(near) < len(changes):
        suspects = set(near)
        return [[each for each in changes if each not in suspects], near]
    return [changes[: len(changes) // 2], changes[len(changes) // 2 :]]
