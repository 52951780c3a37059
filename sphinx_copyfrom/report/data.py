"""The content of the report, from which each of its formats is made."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..core.edits import TextFiles
from ..core.findings import Finding, Place, Status
from ..engine.check import Entry
from ..engine.step import Results

VERSION = 1


@dataclass(frozen=True)
class Report:
    results: Results
    findings: list[Finding]
    pages: dict[str, str]
    changes: dict[str, str] | None
    #: Each page's address, relative to the site.
    addresses: dict[str, str]
    preview_url: str
    srcdir: str
    #: The kinds of finding that ``suppress_warnings`` silences.
    suppressed: frozenset[str]
    files: TextFiles

    def is_suppressed(self, finding: Finding) -> bool:
        return finding.kind in self.suppressed

    @cached_property
    def failing(self) -> list[Finding]:
        """The findings that warn: neither in the baseline nor suppressed."""
        return [f for f in self.findings if not f.known and not self.is_suppressed(f)]

    @cached_property
    def mendable(self) -> list[Finding]:
        return [f for f in self.findings if f.edits and not self.is_suppressed(f)]

    def file(self, place: Place) -> str:
        """From the source folder, where it is inside that."""
        return Path(place.path.removeprefix(self.srcdir + os.sep)).as_posix()

    @cached_property
    def json(self) -> dict[str, Any]:
        results = self.results
        return {
            "version": VERSION,
            "libraries": [vars(library) for library in results.libraries],
            **{name: list(map(_entry, entries)) for name, entries in results.entries.items()},
            "findings": [self._finding(finding) for finding in self.findings],
            "pages": self.pages,
            "changed_pages": [
                {"page": page, "url": self.preview_url + self.addresses[page], "why": why}
                for page, why in (self.changes or {}).items()
            ],
        }

    def _finding(self, finding: Finding) -> dict[str, Any]:
        problem = finding.problem
        return {
            "kind": str(finding.kind),
            "page": finding.place.page,
            "line": finding.place.line,
            "ref": finding.ref,
            "message": finding.message,
            "known": finding.known,
            "file": self.file(finding.place),
            "detail": problem.detail,
            "whole_library": finding.whole_library,
            "expected": problem.expected,
            "actual": problem.actual,
        }

    @cached_property
    def checked(self) -> list[dict[str, Any]]:
        """Every entry, with its section as ``check`` and what its findings call it as ``name``."""
        return [
            {**_entry(entry), "check": section, "name": entry.ref}
            for section, entries in self.results.entries.items()
            for entry in entries
        ]

    @cached_property
    def totals(self) -> dict[str, dict[str, int]]:
        """For each kind of check that the site has, the count of each status."""
        totals = {}
        for check, entries in self.results.entries.items():
            counts = Counter(entry.status for entry in entries)
            if counts:
                totals[check] = {s.value: counts[s] for s in Status if counts[s]}
        return totals

    @property
    def new_findings(self) -> list[dict[str, Any]]:
        return [finding for finding in self.json["findings"] if not finding["known"]]


def _entry(entry: Entry) -> dict[str, Any]:
    return {
        "page": entry.place.page,
        "line": entry.place.line,
        **entry.keys,
        "status": entry.status.value,
        "reason": entry.reason,
    }


def counted(number: int, nouns: tuple[str, str]) -> str:
    return f"{number} {nouns[number != 1]}"


def totals_line(report: Report) -> str:
    nouns = {check.section: check.nouns for check in report.results.checks}
    parts = [
        f"{counted(sum(counts.values()), nouns[check])} "
        f"({', '.join(f'{number} {status}' for status, number in counts.items())})"
        for check, counts in report.totals.items()
    ]
    new = len(report.new_findings)
    known = len(report.findings) - new
    parts.append(counted(new, ("finding", "findings")) + (f" and {known} known" if known else ""))
    return "; ".join(parts) + "."
