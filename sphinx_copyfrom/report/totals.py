"""Put into words how much was checked and found."""

from __future__ import annotations

from collections import Counter

from ..core.text import Phrase
from ..engine.step import Results
from ..model.findings import Status
from .data import Report

FINDINGS = ("finding", "findings")
BLOCKS = ("Python block", "Python blocks")
PAGES = ("page", "pages")

_IN_CHINESE = {
    Status.PASSED: "通过",
    Status.VERIFIED: "已验证",
    Status.PARTIAL: "部分检查",
    Status.FAILED: "失败",
    Status.MISSING: "缺失",
    Status.SKIPPED: "跳过",
    Status.UNVERIFIED: "未验证",
}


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


def checked_phrase(results: Results) -> Phrase:
    """Return what a preview says of the checks, before it counts the findings."""
    counts = Counter(entry.status for entries in results.entries.values() for entry in entries)
    parts = "，".join(
        f"{_IN_CHINESE[status]} {counts[status]}" for status in Status if counts[status]
    )
    chinese = f"共检查 {counts.total()} 项（{parts}）；" if counts else ""
    return Phrase("".join(f"{total}; " for total in checked(results)), chinese)


def findings_phrase(report: Report) -> Phrase:
    """Return ``findings_line`` in each language."""
    statuses = Counter(map(report.status, report.findings))
    others = (("另有 {} 个已知问题", statuses["known"]), ("{} 个已被忽略", statuses["suppressed"]))
    parts = [f"{statuses['new'] + statuses['suppressed']} 个问题"]
    parts += (text.format(count) for text, count in others if count)
    return Phrase(findings_line(report), "，".join(parts) + "。")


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
