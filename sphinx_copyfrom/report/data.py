"""The content of the report, from which each of its formats is made."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..check import Results
from ..findings import Finding, Place, Status

VERSION = 1
CHECKS = ("examples", "mappings", "conversions", "signatures")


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

    def file(self, place: Place) -> str:
        """From the source folder, where it is inside that."""
        return Path(place.path.removeprefix(self.srcdir + os.sep)).as_posix()

    @cached_property
    def json(self) -> dict[str, Any]:
        results = self.results
        return {
            "version": VERSION,
            "libraries": [vars(library) for library in results.libraries],
            "examples": [
                _entry(request.place, result.status, result.reason, ref=result.ref)
                | {"cached": result.cached, "seconds": result.seconds}
                for request, result in results.examples.items()
            ],
            "mappings": [
                _entry(request.place, result.status, result.reason, source=request.source.name)
                | {"target": request.target and request.target.name}
                | {"category": result.category and result.category.value}
                for request, result in results.mappings.items()
            ],
            "conversions": [
                _entry(request.place, result.status, result.reason, ref=request.ref)
                for request, result in results.conversions.items()
            ],
            "signatures": [
                _entry(request.place, status, _SIGNATURE_REASONS.get(status, ""), ref=request.name)
                for request, status in results.signatures.items()
            ],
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
            "kind": finding.kind.value,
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
    def totals(self) -> dict[str, dict[str, int]]:
        """For each kind of check that the site has, the count of each status."""
        totals = {}
        for check in CHECKS:
            counts = Counter(entry["status"] for entry in self.json[check])
            if counts:
                totals[check] = {s.value: counts[s] for s in Status if counts[s]}
        return totals

    @property
    def new_findings(self) -> list[dict[str, Any]]:
        return [finding for finding in self.json["findings"] if not finding["known"]]


_SIGNATURE_REASONS = {Status.UNVERIFIED: "the library gives no complete signature"}


def _entry(place: Place, status: Status, reason: str, **more: str) -> dict[str, Any]:
    return {
        "page": place.page,
        "line": place.line,
        **more,
        "status": status.value,
        "reason": reason,
    }


def name_of(entry: dict[str, Any]) -> str:
    """What a check in the report is called, as in its findings."""
    return str(entry.get("ref") or " -> ".join(filter(None, map(entry.get, ("source", "target")))))


def totals_line(report: Report) -> str:
    def counted(number: int, plural: str) -> str:
        return f"{number} {plural[:-1] if number == 1 else plural}"

    parts = [
        f"{counted(sum(counts.values()), check)} "
        f"({', '.join(f'{number} {status}' for status, number in counts.items())})"
        for check, counts in report.totals.items()
    ]
    new = len(report.new_findings)
    known = len(report.findings) - new
    parts.append(counted(new, "findings") + (f" and {known} known" if known else ""))
    return "; ".join(parts) + "."
