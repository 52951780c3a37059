"""Render ``summary.md``: a comment for a pull request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from ..core.text import markdown_block, markdown_code
from ..model.findings import Finding, shorten
from . import fixable, machine
from .changes import NO_BASE, NO_DIFFS
from .data import PUBLISHED, Report
from .totals import FINDINGS, counted, totals_line

#: GitHub takes 65,536 characters. Counting bytes is safer, and the margin is for headings.
COMMENT_BYTES = 63_000
_MOST_CHARACTERS = 2000
_WHY = {
    "added": "added",
    "source": "edited",
    "library": "changed through the library",
    "broken": "newly broken",
    "removed": "deleted",
}


def summary(report: Report, most_bytes: int = COMMENT_BYTES) -> str:
    """Return the report as Markdown, shortened to about ``most_bytes``."""
    parts = ["## Documentation check", totals_line(report)]
    remarks = report.results.remarks
    blocks = (markdown_block(shorten(remark, _MOST_CHARACTERS)) for remark in remarks)
    parts += _fitting(blocks, len(remarks), most_bytes // 8)
    parts += _blocks_left_alone(report, most_bytes // 16)
    if report.preview_url:
        site = _url(report.preview_url)
        parts.append(f"[Preview]({site}) · [Full report]({site}{PUBLISHED}/index.html)")
    parts += _fixes(report)
    new, lacking = machine.split(report.by_urgency)
    apart = _fitting((_finding(report, f) for f in lacking), len(lacking), most_bytes // 8)
    room = most_bytes - _size([*parts, *apart])

    # Where the lists are too long, they share the room. Diffs take what the links leave.
    links = _fitting(_links(report), len(report.changes), room * 2 // 3 if new else room)
    room -= _size(links)
    diffs = list(_diffs(report))
    diffs = _fitting(diffs, len(diffs), room // 2 if new else room)
    if new:
        parts.append(f"### New findings ({len(new)})")
        brought = len(set(new).intersection(report.introduced))
        if report.base and brought < len(new):
            parts.append(
                f"This change brings in {counted(brought, FINDINGS)}, listed first. "
                "The base build has the others too."
                if brought
                else "This change brings in none: the base build has them too."
            )
        parts += _fitting((_finding(report, f) for f in new), len(new), room - _size(diffs))
    if lacking:
        parts += [f"### {machine.HEADING} ({len(lacking)})", machine.EXPLANATION, *apart]
    if report.base:
        parts += [f"### Changed pages ({len(report.changes)})", "\n".join(links) or "None."]
        if diffs:
            parts += ["### What changed through the library", *diffs]
        elif report.changes and report.base.quotes is None:
            parts.append(NO_DIFFS)
    elif report.preview_url:
        parts.append(NO_BASE)
    return "\n\n".join(parts) + "\n"


def _blocks_left_alone(report: Report, room: int) -> Iterator[str]:
    if report.left:
        reasons = (f"- {len(places)}: {markdown_code(why)}" for why, places in report.left.items())
        yield "<details><summary>Why blocks were left alone</summary>"
        yield "\n".join(_fitting(reasons, len(report.left), room))
        yield "</details>"


def _fixes(report: Report) -> Iterator[str]:
    if fixed := report.patch.fixed:
        known = sum(finding.known for finding in fixed)
        patch = "`fixes.patch`, beside the report"
        if report.preview_url:
            patch = f"[fixes.patch]({_url(report.preview_url)}{PUBLISHED}/fixes.patch)"
        yield (
            f"`sphinx-copyfrom fix` can correct {counted(len(fixed), FINDINGS)}"
            + (f" ({known} known)" if known else "")
            + f". The edits are also in {patch}."
            + fixable.caveat(fixed)
        )


def _finding(report: Report, finding: Finding) -> str:
    where = markdown_code(report.where(finding.place))
    if report.preview_url and (address := report.address(finding)):
        where = f"[{where}]({_url(report.preview_url + address)})"
    # The advice for a refused fix has file names, which could be markup. So it is left out.
    can_fix = report.advice.get(finding, "").startswith(fixable.CAN_FIX)
    return (
        f"{where} **{finding.kind}**{f' · {fixable.CAN_FIX}' if can_fix else ''}\n"
        + markdown_block(shorten(finding.message, _MOST_CHARACTERS))
    )


def _links(report: Report) -> Iterator[str]:
    for page, change in report.changes.items():
        name = markdown_code(page)
        has_address = report.preview_url and page in report.pages
        link = f"[{name}]({_url(report.url(page))})" if has_address else name
        is_renumbered = any(difference.note for difference in change.differences)
        warning = "; **a number now picks another example**" if is_renumbered else ""
        yield f"- {link}: {_WHY[change.why]}{warning}"


def _diffs(report: Report) -> Iterator[str]:
    found = [(page, d) for page, change in report.changes.items() for d in change.differences]
    for page, difference in sorted(found, key=lambda pair: not pair[1].note):
        heading = f"{markdown_code(difference.label)} on {markdown_code(page)}"
        if difference.note:  # The text after the label is fixed, so it needs no escaping.
            heading += f" **{difference.note.removeprefix(difference.label).strip()}**"
        block = markdown_block(shorten(difference.diff, _MOST_CHARACTERS), "diff")
        yield f"{heading}\n{block}"


def _url(address: str) -> str:
    return quote(address, safe=":/#?&=%@+~")


def _size(parts: Iterable[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)


def _fitting(parts: Iterable[str], count: int, room: int) -> list[str]:
    """Return as many of ``count`` parts as fit in ``room`` bytes, and a line about the rest."""
    kept: list[str] = []
    for part in parts:
        room -= _size([part])
        if room < 0:
            return [*kept, f"\n… and {count - len(kept)} more in the full report."]
        kept.append(part)
    return kept
