"""Render ``index.html``: the report as one self-contained page."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from ..core.text import printable
from ..model.findings import Finding, Status
from . import causes, fixable, html_diff, machine
from .changes import NO_BASE, NO_DIFFS, WHY
from .data import Report, box_ids
from .totals import FINDINGS, counted, coverage_line, findings_line, nouns_of, totals

_SLOWEST = 20
_OPEN_AT_FIRST = 5
_NOT_IN_FULL = (Status.SKIPPED, Status.PARTIAL, Status.UNVERIFIED)
_STATUSES = ("new", "known", "suppressed")

#: The values by which the page's filters select one item of a list.
_Facets = dict[str, str]


@dataclass(frozen=True)
class SiteLinks:
    """Where the built pages are, seen from the report."""

    url: str
    #: The report's address, if ``url`` is valid only from there. A moved report then hides links.
    only_at: str = ""


def html(report: Report, site: SiteLinks | None, compiled: Path | None = None) -> str:
    """Return the report as HTML. ``compiled`` is a folder in which to cache the templates."""
    nouns = nouns_of(report.results)
    entries = [
        (nouns[name][0], e) for name, section in report.results.entries.items() for e in section
    ]
    timed = {entry.ref: entry for _, entry in entries if entry.keys.get("seconds")}
    introduced, fixed = set(report.introduced), set(report.patch.fixed)

    def urgency(finding: Finding) -> tuple[bool, int]:
        """Sort the findings that a change introduced before those that were there already."""
        return finding not in introduced, _STATUSES.index(report.status(finding))

    groups, lacking = (
        sorted(causes.groups(part), key=lambda group: urgency(group.findings[0]))
        for part in machine.split(sorted(report.findings, key=urgency))
    )
    findings = {
        finding: _facets(
            finding.place.page,
            kind=str(finding.kind),
            status=report.status(finding),
            fix="fixable" if finding in fixed else "not fixable",
            origin="from this change" if finding in introduced else "from the base",
        )
        for group in (*groups, *lacking)
        for finding in group.findings
    }
    changed = [(page, _facets(page)) for page in report.changes]
    remarked = [(e, _facets(e.place.page)) for _, e in entries if e.keys.get("remark")]
    unchecked = [
        (noun, entry, _facets(entry.place.page, status=entry.status))
        for noun, entry in entries
        if entry.status in _NOT_IN_FULL
    ]
    left = {
        reason: [(place, _facets(place.page, status="left alone")) for place in places]
        for reason, places in report.left.items()
    }
    rows: Iterable[tuple[Any, ...]] = chain(changed, remarked, unchecked, *left.values())
    items = [*findings.values(), *(row[-1] for row in rows)]

    def overview(key: str) -> list[tuple[str, int, int]]:
        """Return each value of a facet, its count of findings, and its count of fixable ones."""
        fixable_counts = Counter(findings[finding][key] for finding in fixed)
        counts = Counter(facets[key] for facets in findings.values())
        return [(value, count, fixable_counts[value]) for value, count in counts.most_common()]

    context: dict[str, Any] = {
        "report": report,
        "site": site,
        "headline": f"{findings_line(report)} {coverage_line(report.results)}",
        "totals": totals(report.results),
        "groups": groups,
        "lacking": lacking,
        "findings": findings,
        "ids": box_ids(report.findings),
        "opened": list(findings)[:_OPEN_AT_FIRST],
        "overview": overview,
        "options": lambda key: Counter(item[key] for item in items if key in item).most_common(),
        "fixed": counted(len(fixed), FINDINGS) if fixed else "",
        "caveat": fixable.caveat(fixed),
        "changed": changed,
        "remarked": remarked,
        "unchecked": unchecked,
        "left": left,
        "slowest": sorted(timed.values(), key=lambda entry: -entry.keys["seconds"])[:_SLOWEST],
    }
    templates().bytecode_cache = FileSystemBytecodeCache(str(compiled)) if compiled else None
    return printable(templates().get_template("report.html.jinja").render(context))


def _facets(page: str, **more: str) -> _Facets:
    return {"page": page, "folder": posixpath.dirname(page) or "(top)", **more}


@cache
def templates() -> Environment:
    """Return the environment that loads the page's templates, and keeps them once compiled."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(html_diff=html_diff, machine=machine, as_diff=fixable.as_diff)
    environment.globals.update(WHY=WHY, NO_BASE=NO_BASE, NO_DIFFS=NO_DIFFS)
    return environment
