"""What is said of a finding that ``sphinx-copyfrom fix`` can mend."""

from __future__ import annotations

from ..core.findings import Finding

CAN_MEND = "`sphinx-copyfrom fix` can mend this."
MAY_REGRESS = "A changed output may be a regression in the library, so read the edit first."


def takes_output(finding: Finding) -> bool:
    """Whether its mend writes down what the library now gives, right or wrong."""
    return bool(finding.edits) and finding.problem.actual is not None


def advice(finding: Finding) -> str:
    if not finding.edits:
        return ""
    return f"{CAN_MEND} {MAY_REGRESS}" if takes_output(finding) else CAN_MEND


def with_mend(finding: Finding) -> str:
    return f"{finding.message}\n{advice(finding)}" if finding.edits else finding.message
