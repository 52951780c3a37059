"""``index.html``: the report as one self-contained page."""

from __future__ import annotations

import posixpath
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..core.findings import Finding, Status
from ..core.text import printable
from . import causes, fixable, html_diff
from .changes import NO_BASE, NO_DIFFS, WHY
from .data import Report
from .totals import FINDINGS, counted, nouns_of, totals, totals_line

_SLOWEST = 20
_NOT_IN_FULL = (Status.SKIPPED, Status.PARTIAL, Status.UNVERIFIED)
_STATUSES = ("new", "known", "suppressed")


@dataclass(frozen=True)
class SiteLinks:
    """Where the built pages are, seen from the report."""

    url: str
    #: The report's own address, if ``url`` holds only there. Elsewhere it would give dead links.
    only_at: str = ""


def html(report: Report, site: SiteLinks | None) -> str:
    nouns = nouns_of(report.results)
    entries = [(nouns[name], e) for name, own in report.results.entries.items() for e in own]
    timed = {entry.ref: entry for _, entry in entries if entry.keys.get("seconds")}
    introduced, fixed = set(report.introduced), set(report.patch.fixed)
    # What a change brought in must not be lost among the faults that were there before it.
    order = sorted(
        report.findings, key=lambda f: (f not in introduced, _STATUSES.index(report.status(f)))
    )
    groups = sorted(
        causes.groups(order),
        key=lambda g: (g.findings[0] not in introduced, report.status(g.findings[0]) != "new"),
    )

    def facets(finding: Finding) -> dict[str, str]:
        """What the filters go by."""
        return {
            "kind": str(finding.kind),
            "folder": posixpath.dirname(finding.place.page) or ".",
            "status": report.status(finding),
            "fix": "fixable" if finding in fixed else "not fixable",
            "origin": "this change" if finding in introduced else "the base",
        }

    of = {finding: facets(finding) for finding in order}

    def tally(key: str) -> list[tuple[str, int, int]]:
        """Each value, its count, and how many of those are fixable."""
        counts = Counter(of[finding][key] for finding in order)
        can = Counter(of[finding][key] for finding in order if finding in fixed)
        return [(value, count, can[value]) for value, count in counts.most_common()]

    unchecked = [(noun[1], entry) for noun, entry in entries if entry.status in _NOT_IN_FULL]
    context: dict[str, Any] = {
        "report": report,
        "site": site,
        "headline": totals_line(report),
        "totals": totals(report.results),
        "groups": groups,
        "opened": [finding for group in groups for finding in group.findings][:5],
        "facets": of,
        "tally": tally,
        "fixed": counted(len(fixed), FINDINGS) if fixed else "",
        "caveat": fixable.caveat(fixed),
        "remarked": [entry for _, entry in entries if entry.keys.get("remark")],
        "unchecked": unchecked,
        "unchecked_kinds": Counter(noun for noun, _ in unchecked).most_common(),
        "unchecked_statuses": Counter(entry.status for _, entry in unchecked).most_common(),
        "slowest": sorted(timed.values(), key=lambda entry: -entry.keys["seconds"])[:_SLOWEST],
    }
    return printable(_templates().get_template("report.html.jinja").render(context))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(html_diff=html_diff, as_diff=fixable.as_diff)
    templates.globals.update(WHY=WHY, NO_BASE=NO_BASE, NO_DIFFS=NO_DIFFS)
    return templates
