"""Gather findings whose messages say the same thing of different names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..model.findings import Finding, shorten

_NAME = re.compile(r"\w++(?:\.\w++)*+(?::[\w-]++)?")
_EXCEPTION = re.compile(r"^ +\| (?:\w++\.)*+(\w*(?:Error|Exception|Warning)\b(?::.*)?)$", re.M)
_POINT = re.compile(r"^- (.*?)\.?$", re.M)
_MOST_CHARACTERS = 160


@dataclass(frozen=True)
class CauseGroup:
    kind: str
    #: Nothing for the findings of this kind that share their cause with no other.
    cause: str
    findings: list[Finding]


def cause(finding: Finding) -> str:
    """What was raised, else the points that the message lists, else its first line."""
    message, detail = finding.problem.message, finding.problem.detail
    first = message.partition("\n")[0]
    if finding.problem.actual is None and (raised := _EXCEPTION.findall(message)):
        return shorten(re.sub(r"\b0x[0-9a-f]+", "0x…", raised[-1]), _MOST_CHARACTERS)
    own = {*_NAME.findall(finding.ref), *(name for name in _NAME.findall(detail) if "." in name)}
    own |= {name.partition(":")[0] for name in own}
    if points := _POINT.findall(message):
        said = re.sub(r"\bline \d+", "line …", "; ".join(points))
    else:
        # As in "a.b does not exist: a has no 'b'".
        ends = {name.rpartition(".")[2] for name in own}
        said = re.sub(r"'(\w+)'", lambda m: "'…'" if m[1] in ends else m[0], first.rstrip(":."))
    # A bare word may be a library's name or plain English, and tells no findings apart.
    said = _NAME.sub(lambda m: "…" if m[0] in own and not m[0].isalpha() else m[0], said)
    return shorten(said, _MOST_CHARACTERS)


def groups(findings: Iterable[Finding]) -> list[CauseGroup]:
    """The largest first, and then for each kind the findings that stand alone."""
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
