"""Turn small corrections into edits that cannot clash with those of other findings."""

from __future__ import annotations

import os

from ...engine.check import Context
from ...model.edits import Edit
from ...porting.model.mapping import MAPPING
from .model import BrokenRule, Correction


class Corrections:
    """Makes edits for the files that no earlier finding changes.

    A fix of a mapping rewrites much of its page, so a small correction waits for the next run.
    It also waits while the page has a fault that only a person can fix, since the site's validator
    refuses a changed page for any fault.
    """

    def __init__(self, context: Context) -> None:
        self._files = context.files
        self._busy = {edit.path for found in context.reporter.findings for edit in found.edits}
        unfixed = [rule.place for rule in context.requests_of(BrokenRule) if not rule.correction]
        unfixed += (found.place for found in context.reporter.findings if found.kind == MAPPING)
        self._busy |= {os.path.realpath(p.path) for p in unfixed if p.path.endswith(".md")}
        self._lines: set[tuple[str, int]] = set()

    def edits(self, path: str, correction: Correction | None) -> list[Edit]:
        """Return the edit that makes a correction, or none if it has to wait."""
        if not correction or os.path.realpath(path) in self._busy:
            return []
        file, start, count = self._files.get(path), correction.line, len(correction.old)
        lines = {(path, number) for number in range(start, start + count)}
        if not file or file.lines[start - 1 :][:count] != correction.old or lines & self._lines:
            return []
        self._lines |= lines
        return [file.edit(start, count, correction.new)]
