"""Text that several pages show is changed only if all of them ask for the same change."""

from __future__ import annotations

import functools
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..model.edits import Edit
from ..model.findings import Finding, Status
from .check import Entry


def agreed(findings: Iterable[Finding], entries: Mapping[str, Sequence[Entry]]) -> list[Finding]:
    """The findings, without the edits that another showing of their text does not share."""
    findings = list(findings)
    if not any(finding.edits for finding in findings):
        return findings
    identity = functools.cache(_identity)
    by_file: dict[object, list[tuple[str, Entry]]] = defaultdict(list)
    for section, own in entries.items():
        for entry in own:
            by_file[identity(entry.place.path)].append((section, entry))

    def changes(finding: Finding) -> frozenset[tuple[object, Edit]]:
        return frozenset((identity(e.path), replace(e, path="")) for e in finding.edits)

    asking = defaultdict(set)
    for finding in findings:
        asking[changes(finding)].add(finding.place.page)

    def is_agreed(finding: Finding) -> bool:
        return all(
            entry.place.page in asking[changes(finding)] and entry.status is not Status.PASSED
            for entry in _showings(finding, by_file[identity(finding.place.path)])
        )

    return [f if not f.edits or is_agreed(f) else replace(f, edits=()) for f in findings]


def _identity(path: str) -> object:
    """The same for all the links to one file."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _showings(finding: Finding, in_file: Sequence[tuple[str, Entry]]) -> list[Entry]:
    """The other entries of the text that the finding is about."""
    place = finding.place
    above = [
        (section, entry)
        for section, entry in in_file
        if (entry.place.page, entry.ref) == (place.page, finding.ref)
        and entry.place.line <= place.line
        and entry.status in (Status.FAILED, Status.MISSING)
    ]
    if not above:
        return []
    section, own = max(
        above, key=lambda pair: (pair[1].place.line, pair[1].place.column == place.column)
    )
    spot = section, own.place.line, own.place.column
    return [e for s, e in in_file if (s, e.place.line, e.place.column) == spot and e is not own]
