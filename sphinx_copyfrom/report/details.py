"""Say for ``--verbose`` why each example ran, and why anything was not checked in full."""

from __future__ import annotations

from collections.abc import Iterator

from ..core import mirror
from ..core.folders import short_path
from ..engine.check import Entry
from ..model.findings import Place, Status
from .data import Report
from .totals import nouns_of

_IN_FULL = (Status.PASSED, Status.VERIFIED, Status.FAILED, Status.MISSING)


def lines(report: Report) -> Iterator[str]:
    """Yield a line for each example, each other unfinished check, and each block left alone."""
    nouns = nouns_of(report.results)
    told = [
        (entry.place, _describe(entry, f"{nouns[section][0]} {report.title(entry)}".rstrip()))
        for section, entries in report.results.entries.items()
        for entry in entries
        if entry.keys.get("seconds") or entry.status not in _IN_FULL
    ]
    listed = {place for place, _ in told}
    for reason, places in report.left.items():
        told += ((place, f"block left alone: {reason}") for place in places if place not in listed)
    for place, text in sorted(told, key=lambda pair: (pair[0].path, pair[0].line)):
        yield f"{_where(place)}: {' '.join(text.split())}"


def _describe(entry: Entry, subject: str) -> str:
    reason = (
        f": {entry.reason.rstrip('.')}" if entry.reason and entry.status not in _IN_FULL else ""
    )
    outcome = f"{subject} {entry.status}{reason}."
    if entry.keys.get("cached"):
        return f"{outcome} The result is from the cache."
    if seconds := entry.keys.get("seconds"):
        why = f", since {entry.ran_because}" if entry.ran_because else ""
        return f"{outcome} It ran for {seconds:g} s{why}."
    return outcome


def _where(place: Place) -> str:
    return f"{short_path(mirror.original(place.path))}:{place.line}"
