"""Put into words how much was checked and found."""

from __future__ import annotations

from collections import Counter

from ..engine.step import Results
from ..model.findings import Status
from .data import Report

FINDINGS = ("finding", "findings")
BLOCKS = ("Python block", "Python blocks")
PAGES = ("page", "pages")


def counted(number: int, nouns: tuple[str, str]) -> str:
    """Return a number with the singular or the plural noun, such as "2 pages"."""
    singular, plural = nouns
    return f"{number} {singular if number == 1 else plural}"


def nouns_of(results: Results) -> dict[str, tuple[str, str]]:
    """Return the nouns of each section. Where checks share a section, the first names it."""
    return {check.section: check.nouns for check in reversed(list(results.checks))}


def totals(results: Results) -> dict[str, dict[str, int]]:
    """Return the count of each status under each section's title, such as "2 examples"."""
    nouns, found = nouns_of(results), {}
    for section, entries in results.entries.items():
        if counts := Counter(entry.status for entry in entries):
            title = counted(len(entries), nouns[section])
            found[title] = {status.value: counts[status] for status in Status if counts[status]}
    return found


def checked(results: Results) -> list[str]:
    """Return a phrase for each section, such as "2 examples (1 passed, 1 failed)"."""
    return [
        f"{title} ({', '.join(f'{number} {status}' for status, number in counts.items())})"
        for title, counts in totals(results).items()
    ]


def findings_line(report: Report) -> str:
    """Return the sentences that count the new, known and suppressed findings."""
    statuses = Counter(map(report.status, report.findings))
    known, suppressed = statuses["known"], statuses["suppressed"]
    found = counted(statuses["new"] + suppressed, FINDINGS) + (
        f" and {known} known" if known else ""
    )
    return (
        f"{found}. {counted(suppressed, ('is', 'are'))} suppressed." if suppressed else f"{found}."
    )


def coverage_line(results: Results) -> str:
    """Return the sentence that counts the blocks that were run, read and left alone.

    It keeps "0 findings" from being taken for "all is well" where nothing was checked.
    """
    counts = results.coverage.counts()
    shown = counted(counts["shown"], BLOCKS)
    uses = ": {run} run, {read} only read, {left} left alone".format_map(counts)
    return f"The pages show {shown}{uses if counts['shown'] else ''}."


def outcome_line(report: Report) -> str:
    """Return the sentences that count what was checked and what was found."""
    return "; ".join([*checked(report.results), findings_line(report)])


def totals_line(report: Report) -> str:
    return f"{outcome_line(report)} {coverage_line(report.results)}"
