"""What is said of a finding that ``sphinx-copyfrom fix`` can mend."""

from __future__ import annotations

from ..core.edits import Edit
from ..core.findings import Finding
from ..core.mending import Mending

CAN_MEND = "`sphinx-copyfrom fix` can mend this."
MAY_REGRESS = "A changed output may be a regression in the library, so read the edit first."


def takes_output(finding: Finding) -> bool:
    """Whether its mend writes down what the library now gives, right or wrong."""
    return bool(finding.edits) and finding.problem.actual is not None


def advice(mending: Mending) -> dict[Finding, str]:
    """A sentence or two for each finding that has edits."""
    return {
        **{f: f"{CAN_MEND} {MAY_REGRESS}" if takes_output(f) else CAN_MEND for f in mending.mended},
        **{f: f"`sphinx-copyfrom fix` leaves this alone: {why}." for f, why in mending.refused},
    }


def as_diff(edit: Edit) -> str:
    return "\n".join([*(f"-{line}" for line in edit.old), *(f"+{line}" for line in edit.new)])
