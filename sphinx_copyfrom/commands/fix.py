"""``fix``: print or make the fixes that findings carry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable

from ..checks import built_in
from ..core.findings import Finding, did_you_mean
from ..core.names import plain
from ..core.patches import Patch
from ..core.text import printable
from ..report.fixable import MAY_REGRESS, takes_output
from ..report.totals import FINDINGS, counted
from .changes import print_patch, write_files
from .listing import one_line
from .project import UsageError
from .sites.model import CheckedSite, Site
from .sites.process import check_site

#: One fix can uncover the next, as a corrected name does the example behind it.
_MOST_ROUNDS = 4


def fix(site: Site, only: str | None, write: bool) -> int:
    kinds = _kinds(only)
    checked = check_site(site, quiet=True)
    patch = _patch(checked, kinds)
    if not write:
        print_patch(patch)
        fixed = set(patch.fixed)
        _conclude("`--write` would fix", patch.fixed, patch, checked, fixed)
        return int(bool(checked.new_findings))
    done: list[Finding] = []
    for _ in range(_MOST_ROUNDS):
        if not patch.contents:
            break
        left_alone = write_files(patch)
        done += [f for f in patch.fixed if left_alone.isdisjoint(e.path for e in f.edits)]
        checked = check_site(site, quiet=True)
        patch = Patch() if left_alone else _patch(checked, kinds)
    _conclude("Fixed", done, patch, checked, ())
    return int(bool(checked.new_findings))


def _kinds(only: str | None) -> Collection[str] | None:
    if only is None:
        return None
    known = built_in().kinds
    names = [part.strip().removeprefix("copyfrom.") for part in plain(only).lower().split(",")]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f" The kinds are: {', '.join(known)}."
            raise UsageError(f"--only: '{name}' is not a kind of finding.{hint}")
    return names


def _patch(checked: CheckedSite, kinds: Collection[str] | None) -> Patch:
    wanted = (each for each in checked.findings if kinds is None or each.kind in kinds)
    return Patch.of(wanted, checked.files, checked.baseline)


def _conclude(
    verb: str, fixed: list[Finding], last: Patch, checked: CheckedSite, gone: Collection[Finding]
) -> None:
    if any(map(takes_output, fixed)):
        print(MAY_REGRESS)
    print(f"{verb} {_counted(fixed)}.")
    refused = dict(last.refused)
    left = [finding for finding in checked.new_findings if finding not in gone]
    for finding in left:
        why = f" It was not fixed: {refused[finding]}." if finding in refused else ""
        print(printable(f"  {one_line(finding)}{why} [copyfrom.{finding.kind}]"))
    known = sum(finding.known and finding not in gone for finding in checked.findings)
    also = f" The baseline has {known} more." if known else ""
    print(f"Left for a person: {_counted(left)}.{also}")
    if left:
        print(f"The report has each in full: {checked.settings.report_dir}/index.html")


def _counted(findings: Iterable[Finding]) -> str:
    counts = Counter(str(finding.kind) for finding in findings)
    kinds = ", ".join(f"{number} {kind}" for kind, number in counts.most_common())
    return counted(counts.total(), FINDINGS) + (f" ({kinds})" if kinds else "")
