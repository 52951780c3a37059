"""What a build's last lines say. The caller makes the text safe for its terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from .changes import NO_DIFFS, WHY
from .data import Report, by_page
from .totals import FINDINGS, PAGES, counted


def comparison(report: Report) -> str:
    """The pages that break or change against the base build. Nothing if there is no base."""
    return "\n".join([*_changed(report), *_broken(report)]) if report.base else ""


def renumbered(report: Report) -> list[str]:
    return [
        f"{page}: {difference.note}"
        for page, change in report.changes.items()
        for difference in change.differences
        if difference.note
    ]


def _changed(report: Report) -> Iterator[str]:
    count = len(report.changes)
    yield f"Against the base, {counted(count, PAGES)} changed{':' if count else '.'}"
    for page, change in report.changes.items():
        yield f"  {page} {WHY[change.why]}."
        for difference in change.differences:
            yield f"    {difference.note or difference.label}"
            yield textwrap.indent(difference.diff, " " * 6)
    if report.changes and report.base and report.base.quotes is None:
        yield f"  {NO_DIFFS}"


def _broken(report: Report) -> Iterator[str]:
    pages = by_page(report.introduced)
    yield f"{counted(len(pages), PAGES)} newly broken{':' if pages else '.'}"
    for page, findings in pages.items():
        yield f"  {page or 'The site'} gains {counted(len(findings), FINDINGS)}."
        for finding in findings:
            where = f"{report.file(finding.place)}:{finding.place.line}"
            yield f"    {where}: {finding.ref} [{finding.kind}]"
