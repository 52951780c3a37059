"""How much was checked and found, in words."""

from __future__ import annotations

from collections import Counter

from ..engine.step import Results
from ..model.findings import Status
from .data import Report

FINDINGS = ("finding", "findings")
BLOCKS = ("Python block", "Python blocks")
PAGES = ("page", "pages")


def counted(number: int, nouns: tuple[str, str]) -> str:
    return f"{number} {nouns[number != 1]}"


def nouns_of(results: Results) -> dict[str, tuple[str, str]]:
    """By section. Where checks share one, the first names it."""
    return {check.section: check.nouns for check in reversed(list(results.checks))}


def totals(results: Results) -> dict[str, dict[str, int]]:
    """For each kind of check that the site has, such as "2 examples", the count of each status."""
    nouns, found = nouns_of(results), {}
    for section, entries in results.entries.items():
        if counts := Counter(entry.status for entry in entries):
            title = counted(len(entries), nouns[section])
            found[title] = {status.value: counts[status] for status in Status if counts[status]}
    return found


def checked(results: Results) -> list[str]:
    return [
        f"{title} ({', '.join(f'{number} {status}' for status, number in counts.items())})"
        for title, counts in totals(results).items()
    ]


def findings_line(report: Report) -> str:
    statuses = Counter(map(report.status, report.findings))
    known, silent = statuses["known"], statuses["suppressed"]
    found = counted(statuses["new"] + silent, FINDINGS) + (f" and {known} known" if known else "")
    return f"{found}. {counted(silent, ('is', 'are'))} suppressed." if silent else f"{found}."


def coverage_line(results: Results) -> str:
    """So that "0 findings" is never taken for "all is well" where nothing was checked."""
    counts = results.coverage.counts()
    shown = counted(counts["shown"], BLOCKS)
    uses = ": {run} run, {read} only read, {left} left alone".format_map(counts)
    return f"The pages show {shown}{uses if counts['shown'] else ''}."


def totals_line(report: Report) -> str:
    found = "; ".join([*checked(report.results), findings_line(report)])
    return f"{found} {coverage_line(report.results)}"
