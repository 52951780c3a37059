"""The ``fix`` command, which prints or applies the edits that findings carry."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Sequence, Set

from ..core.folders import short_path
from ..core.names import plain
from ..core.text import printable
from ..engine.baseline import BaselineEntry, entries_of
from ..engine.patches import Patch
from ..model.findings import Finding, did_you_mean
from ..model.kinds import IMPORT, LEFTOVER, STALE_LIBRARY, SYNTAX
from ..plugins import all_kinds
from ..report.fixable import MAY_REGRESS, fix_records_output
from ..report.totals import FINDINGS, counted
from ..sites.outcome import CheckedSite
from ..sites.site import Site, UsageError
from ..sites.targets import files_alone
from .changes import print_patch, print_written
from .front_ends import check_site
from .listing import one_line
from .messages import print_error
from .trials import Change, Trials

#: One fix can uncover the next, as when a corrected name lets a failing example run.
_MOST_ROUNDS = 4


def fix(sites: Sequence[Site], only: str | None, write: bool) -> int:
    """Fix each site and return the exit status. A site that cannot be built stops no other."""
    kinds, status = _kinds(only), 0
    for site in sites:
        try:
            status = max(status, _write(site, kinds) if write else _print(site, kinds))
        except UsageError as error:
            print_error(error)
            status = max(2, fix(files_alone(site), only, write))
    return status


def _print(site: Site, kinds: Collection[str] | None) -> int:
    """Print the patch for a site, and change nothing."""
    checked = check_site(site, quiet=True)
    patch = _patch(checked, kinds)
    print_patch(patch)
    _conclude("`--write` would fix", patch.fixed, patch, checked, set(patch.fixed))
    return 1 if checked.new_findings else 0


def _write(site: Site, kinds: Collection[str] | None) -> int:
    """Apply the fixes in rounds, checking the site again after each round."""
    check = functools.partial(check_site, site, quiet=True)
    checked = check()
    patch = _patch(checked, kinds)
    done: list[Finding] = []
    undone: set[BaselineEntry] = set()
    for _ in range(_MOST_ROUNDS):
        if not patch.contents:
            break
        trials = Trials(checked, functools.partial(_patch_of, checked), check, _may_uncover)
        checked = trials.settle([Change(finding.edits, finding) for finding in patch.fixed])
        print_written(trials.patch, trials.obstacles)
        for change, harm in trials.undone.items():
            assert change.finding
            undone.update(entries_of(change.finding))
            at = f"{short_path(change.finding.place.path)}:{change.finding.place.line}"
            print(printable(f"{at}: the fix was undone, since {harm.text}"))
        left_alone = trials.left_alone
        done += [f for f in trials.patch.fixed if left_alone.isdisjoint(e.path for e in f.edits)]
        patch = Patch() if left_alone else _patch(checked, kinds, undone)
    _conclude("Fixed", done, patch, checked, ())
    return 1 if checked.new_findings else 0


def _may_uncover(changes: Sequence[Change], new: Finding) -> bool:
    """Return whether a new finding may have been hidden by a fault that is now fixed."""
    if new.kind in (IMPORT, SYNTAX, LEFTOVER):
        return False
    if new.kind == STALE_LIBRARY:  # The checkout has been corrected, and is to be installed again.
        return True
    fixed = (change.finding for change in changes if change.finding)
    # A wrong output hides nothing, and a wrong name hides the rest of its page at most.
    return bool(new.edits) or any(
        finding.place.page == new.place.page and not fix_records_output(finding)
        for finding in fixed
    )


def _kinds(only: str | None) -> Collection[str] | None:
    """Return the kinds of finding that ``--only`` names, or None for all kinds."""
    if only is None:
        return None
    known = all_kinds()
    names = [part.strip().removeprefix("copyfrom.") for part in plain(only).lower().split(",")]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" The kinds are: {', '.join(known)}."
            raise UsageError(f"--only: '{name}' is not a kind of finding.{hint}")
    return names


def _patch(
    checked: CheckedSite, kinds: Collection[str] | None, undone: Set[BaselineEntry] = frozenset()
) -> Patch:
    """Return the patch for the findings of these kinds, without fixes that were undone before."""
    wanted = (finding for finding in checked.findings if kinds is None or finding.kind in kinds)
    untried = (finding for finding in wanted if undone.isdisjoint(entries_of(finding)))
    return Patch.of(untried, checked.files, checked.baseline)


def _patch_of(checked: CheckedSite, changes: Sequence[Change]) -> Patch:
    findings = (change.finding for change in changes if change.finding)
    return Patch.of(findings, checked.files, checked.baseline)


def _conclude(
    verb: str, fixed: list[Finding], last: Patch, checked: CheckedSite, gone: Collection[Finding]
) -> None:
    """Print what was fixed, and list the findings that remain."""
    if any(map(fix_records_output, fixed)):
        print(MAY_REGRESS)
    print(f"{verb} {_counted(fixed)}.")
    refused = dict(last.refused)
    left = [finding for finding in checked.new_findings if finding not in gone]
    known = sum(finding.known and finding not in gone for finding in checked.findings)
    also = f" The baseline has {known} more." if known else ""
    print(f"Left for a person: {_counted(left)}.{also}")
    for finding in left:
        why = f" It was not fixed: {refused[finding]}." if finding in refused else ""
        print(printable(f"  {one_line(finding)}{why} [copyfrom.{finding.kind}]"))
    if left:
        print("`sphinx-copyfrom check` shows each in full.")


def _counted(findings: Iterable[Finding]) -> str:
    counts = Counter(str(finding.kind) for finding in findings)
    kinds = ", ".join(f"{number} {kind}" for kind, number in counts.most_common())
    return counted(counts.total(), FINDINGS) + (f" ({kinds})" if kinds else "")
