"""Change text that several pages show only if all those pages ask for the same change."""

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
    """Return the findings, less the edits that another page with the same text does not ask for."""
    findings = list(findings)
    if not any(finding.edits for finding in findings):
        return findings
    identity = functools.cache(_identity)
    by_file: dict[object, list[tuple[str, Entry]]] = defaultdict(list)
    for section, listed in entries.items():
        for entry in listed:
            by_file[identity(entry.place.path)].append((section, entry))

    def changes(finding: Finding) -> frozenset[tuple[object, Edit]]:
        return frozenset((identity(e.path), replace(e, path="")) for e in finding.edits)

    pages_asking = defaultdict(set)
    for finding in findings:
        pages_asking[changes(finding)].add(finding.place.page)

    def is_agreed(finding: Finding) -> bool:
        return all(
            entry.place.page in pages_asking[changes(finding)] and entry.status is not Status.PASSED
            for entry in _other_entries(finding, by_file[identity(finding.place.path)])
        )

    return [f if not f.edits or is_agreed(f) else replace(f, edits=()) for f in findings]


def _identity(path: str) -> object:
    """Return a key that is the same for all the links to one file."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return (status.st_dev, status.st_ino) if status.st_ino else path


def _other_entries(finding: Finding, in_file: Sequence[tuple[str, Entry]]) -> list[Entry]:
    """Return the other entries for the text that a finding is about."""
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
    section, its_entry = max(
        above, key=lambda pair: (pair[1].place.line, pair[1].place.column == place.column)
    )
    position = section, its_entry.place.line, its_entry.place.column
    return [
        e
        for s, e in in_file
        if (s, e.place.line, e.place.column) == position and e is not its_entry
    ]
