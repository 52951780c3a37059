"""Draft the upgrade guide from a labelled release to the installed one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...core.names import without_label
from ...engine.step import judge
from ...library.description import Detail
from ...library.libraries import Libraries
from ...model.findings import NOWHERE
from ...plugins import all_checks
from ...sites.site import UsageError
from ..model.mapping import MappingRequest
from .changes import Change, changes_since
from .sameness import same_release


def guide_lines(old: str, libraries: Libraries) -> Iterator[str]:
    """Yield the lines of a reST page. It has only the mappings that the two releases bear out."""
    new = without_label(old)
    for found in libraries.describe([old, new], Detail.EXISTENCE).values():
        if not found.exists:
            raise UsageError(found.problem.message if found.problem else found.absence)
    if problem := same_release(old, libraries):
        raise UsageError(problem.message)
    changes = changes_since(old, libraries)
    mapped = _borne_out(changes, libraries)
    title = f"Upgrading {new} from {libraries.of(old).version or old}"
    yield from (title, "=" * len(title), "")
    for heading, is_gone in (("Names that have changed", True), ("Calls that may break", False)):
        if section := [c for c in changes if c in mapped and is_gone != bool(c.reason)]:
            yield from (heading, "-" * len(heading), "")
        for change in section:
            yield from (f".. api-mapping:: {change.name} {mapped[change].target}", "")
    if rest := [change for change in changes if change not in mapped]:
        yield ".. Each of these still needs an api-mapping. The index lists them until then."
        yield from (f"   {change.name}: {change.reason or 'it is gone'}" for change in rest)
        yield ""
    yield from ("All changes", "-----------", "", f".. api-mapping-index:: {old}", "   :unmapped:")


def _borne_out(changes: list[Change], libraries: Libraries) -> dict[Change, MappingRequest]:
    """Return a mapping for each change whose counterpart is known, unless it has a finding."""
    requests = {
        change: MappingRequest(
            replace(NOWHERE, line=line), change.name, change.successor or without_label(change.name)
        )
        for line, change in enumerate(changes, 1)
        if change.successor or change.reason
    }
    findings = judge(requests.values(), all_checks(), libraries).findings
    faulty = {finding.place.line for finding in findings}
    return {change: r for change, r in requests.items() if r.place.line not in faulty}
