"""Tell what only this machine lacks from the faults of the docs."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ..examples.kinds import EXAMPLE_NETWORK
from ..model.findings import Finding
from ..model.kinds import IMPORT

HEADING = "What this machine lacks"
EXPLANATION = "The docs may be right: these need a package, a locale or the network."
#: A missing submodule is not among these, since its package is there and the name is wrong.
_NO_PACKAGE = re.compile(r"No module named '\w+'|\bis not installed\b")
_NO_LOCALE = "locale.Error: unsupported locale setting"


def is_lacking(finding: Finding) -> bool:
    """Return whether a finding comes only of a missing package, a locale or the network."""
    problem = finding.problem
    if finding.kind == IMPORT:
        is_absent = _NO_PACKAGE.search(problem.cause) or problem.cause == _NO_LOCALE
        return finding.whole_library and bool(is_absent)
    if finding.kind == EXAMPLE_NETWORK:
        return True
    locales = sum(error.text.startswith(_NO_LOCALE) for error in problem.raised)
    return locales > len(problem.further)


def split(findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Return the faults of the docs, and the findings about what this machine lacks."""
    faults: list[Finding] = []
    lacking: list[Finding] = []
    for finding in findings:
        (lacking if is_lacking(finding) else faults).append(finding)
    return faults, lacking
