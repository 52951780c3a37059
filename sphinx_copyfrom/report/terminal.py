"""Format warnings, progress and the closing lines for a terminal or a log."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterable, Iterator, Mapping

from ..core.text import printable
from ..model.findings import Finding, shorten
from . import github
from .changes import NO_DIFFS, WHY
from .data import Report, by_page
from .totals import FINDINGS, PAGES, counted

_CLEAR_LINE = "\r\x1b[K"


def notice(text: str) -> str:
    """Return a line with our prefix that is safe for a terminal and for the log of a CI service."""
    return f"copyfrom: {github.escape_commands(printable(text))}"


def warning_text(finding: Finding, advice: Mapping[Finding, str]) -> str:
    """Return a finding's message and the advice on its fix, as the text of a warning."""
    text = "\n".join(filter(None, (finding.message, advice.get(finding))))
    return github.escape_commands(printable(text).replace("\n", "\n  "))


def overwriting_line(line: str) -> str:
    """Return a line of progress that overwrites the previous line on a terminal."""
    width = shutil.get_terminal_size().columns - 1  # A line that wraps cannot be written over.
    return _CLEAR_LINE + shorten(_one_line(line), max(width, 20))


def in_log(line: str) -> str:
    """Return a line of progress for a log."""
    return github.escape_commands(shorten(_one_line(line), 140))


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def remarks(report: Report, writes_pages: bool = False) -> list[str]:
    """Return what precedes a run's totals: the comparison with a base, and the checks' advice."""
    compare_to = report.settings.compare_to
    if compare_to and not report.base:
        lines = [f"{compare_to} does not exist, so no pages are compared."]
    elif report.base and not writes_pages:
        lines = [comparison(report)]
    else:
        lines = renumbered(report)
    return [*lines, *report.results.remarks]


def comparison(report: Report) -> str:
    """Describe the pages that changed or broke since the base build. Return "" without a base."""
    return "\n".join([*_changed(report), *_broken(report)]) if report.base else ""


def renumbered(report: Report) -> list[str]:
    """Return a line for each marker whose number now picks another example."""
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


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        print(printable(f"{finding.message} [copyfrom.{finding.kind}]"))
