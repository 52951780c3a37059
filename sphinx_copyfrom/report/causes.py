"""Group the findings that share a cause."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..model.findings import Finding, shorten

_MOST_CHARACTERS = 160


@dataclass(frozen=True)
class CauseGroup:
    kind: str
    #: Nothing for the findings of this kind that share their cause with no other.
    cause: str
    findings: list[Finding]


def cause(finding: Finding) -> str:
    """Return what its check gave as the cause, or else the usual cause of its kind."""
    usual = getattr(finding.kind, "cause", "").rstrip(".")
    return shorten(finding.problem.cause or usual or str(finding.kind), _MOST_CHARACTERS)


def groups(findings: Iterable[Finding]) -> list[CauseGroup]:
    """Return the largest group first, and last the findings of each kind that stand alone."""
    found: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in findings:
        found[str(finding.kind), cause(finding)].append(finding)
    shared = [CauseGroup(*key, own) for key, own in found.items() if len(own) > 1]
    alone: dict[str, list[Finding]] = defaultdict(list)
    for (kind, _), own in found.items():
        if len(own) == 1:
            alone[kind] += own
    shared.sort(key=lambda group: -len(group.findings))
    return [*shared, *(CauseGroup(kind, "", own) for kind, own in alone.items())]
