"""``fix``: print or make the mends that findings carry."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable

from ..checks import built_in
from ..core.findings import Finding, did_you_mean
from ..core.mending import Mending
from ..core.names import plain
from ..core.text import printable
from ..report.mends import MAY_REGRESS, takes_output
from .changes import print_patch, short_path, write_files
from .project import UsageError
from .site import Checked, Site, check_site

#: One mend can uncover the next, as a corrected name does the example behind it.
_MOST_ROUNDS = 4


def fix(site: Site, only: str | None, write: bool) -> int:
    kinds = _kinds(only)
    checked = check_site(site, quiet=True)
    mending = _mending(checked, kinds)
    if not write:
        print_patch(mending)
        mended = set(mending.mended)
        _conclude("`--write` would mend", mending.mended, mending, checked, mended)
        return int(bool(checked.new_findings))
    done: list[Finding] = []
    for _ in range(_MOST_ROUNDS):
        if not mending.contents:
            break
        left_alone = write_files(mending)
        done += [f for f in mending.mended if left_alone.isdisjoint(e.path for e in f.edits)]
        checked = check_site(site, quiet=True)
        mending = Mending() if left_alone else _mending(checked, kinds)
    _conclude("Mended", done, mending, checked, ())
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


def _mending(checked: Checked, kinds: Collection[str] | None) -> Mending:
    wanted = (each for each in checked.findings if kinds is None or each.kind in kinds)
    return Mending.of(wanted, checked.files, checked.baseline)


def _conclude(
    verb: str, mended: list[Finding], last: Mending, checked: Checked, gone: Collection[Finding]
) -> None:
    if any(map(takes_output, mended)):
        print(MAY_REGRESS)
    print(f"{verb} {_counted(mended)}.")
    refused = dict(last.refused)
    left = [finding for finding in checked.new_findings if finding not in gone]
    for finding in left:
        first = finding.message.partition("\n")[0]
        why = f" It was not mended: {refused[finding]}." if finding in refused else ""
        at = f"{short_path(finding.place.path)}:{finding.place.line}"
        print(printable(f"  {at}: {first}{why} [copyfrom.{finding.kind}]"))
    known = sum(finding.known and finding not in gone for finding in checked.findings)
    also = f" The baseline has {known} more." if known else ""
    print(f"Left for a person: {_counted(left)}.{also}")
    if left:
        print(f"The report has each in full: {checked.settings.report_dir}/index.html")


def _counted(findings: Iterable[Finding]) -> str:
    counts = Counter(str(finding.kind) for finding in findings)
    kinds = ", ".join(f"{number} {kind}" for kind, number in counts.most_common())
    total = counts.total()
    return f"{total} finding{'s' * (total != 1)}" + (f" ({kinds})" if kinds else "")
