"""The wording for findings that ``sphinx-copyfrom fix`` can correct."""

from __future__ import annotations

import os
from collections.abc import Iterable

from ..engine.patches import Patch
from ..model.edits import Edit
from ..model.findings import Finding

CAN_FIX = "`sphinx-copyfrom fix` can correct this."
MAY_REGRESS = "A changed output may be a regression in the library, so read the edit first."


def fix_records_output(finding: Finding) -> bool:
    """Return whether a finding's fix records the library's current output, right or wrong."""
    return bool(finding.edits) and finding.problem.actual is not None


def caveat(fixed: Iterable[Finding]) -> str:
    """Return a warning with a leading space if some fix records an output, and else ""."""
    return f" {MAY_REGRESS}" if any(map(fix_records_output, fixed)) else ""


def advice(patch: Patch) -> dict[Finding, str]:
    """Return a sentence or two for each finding that has edits."""
    return {
        **{f: CAN_FIX + caveat([f]) for f in patch.fixed},
        **{f: f"`sphinx-copyfrom fix` leaves this alone: {why}." for f, why in patch.refused},
    }


def as_diff(edit: Edit) -> str:
    """Return an edit as the lines of a diff, or as a sentence if the edit moves a file."""
    if edit.to:
        return f" The file moves to {os.path.relpath(edit.to, os.path.dirname(edit.path))}."
    return "\n".join([*(f"-{line}" for line in edit.old), *(f"+{line}" for line in edit.new)])
