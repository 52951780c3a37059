"""Group the findings that share a cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..model.findings import Finding, shorten

_MOST_CHARACTERS = 160


@dataclass(frozen=True)
class CauseGroup:
    """Findings of one kind that have the same cause."""

    kind: str
    #: Empty in the group of findings that share their cause with no other finding.
    cause: str
    findings: list[Finding]


def cause(finding: Finding) -> str:
    """Return the cause that the finding's check gave, or else the usual cause of its kind."""
    usual = getattr(finding.kind, "cause", "").rstrip(".")
    return shorten(finding.problem.cause or usual or str(finding.kind), _MOST_CHARACTERS)


def groups(findings: Iterable[Finding]) -> list[CauseGroup]:
    """Group findings by cause. Large groups come first, and findings with a unique cause last."""
    by_cause: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        by_cause[str(finding.kind), cause(finding)].append(finding)
    shared = [CauseGroup(*key, members) for key, members in by_cause.items() if len(members) > 1]
    alone: dict[str, list[Finding]] = defaultdict(list)
    for (kind, _), members in by_cause.items():
        if len(members) == 1:
            alone[kind] += members
    shared.sort(key=lambda group: -len(group.findings))
    return [*shared, *(CauseGroup(kind, "", members) for kind, members in alone.items())]
