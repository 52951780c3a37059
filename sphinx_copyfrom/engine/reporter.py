"""Collect the findings of the checks."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from ..core.names import top_level
from ..library.description import Description, ObjectKind
from ..library.libraries import Libraries
from ..model.edits import Edit
from ..model.findings import Finding, Place, Problem
from ..model.kinds import MISSING_OBJECT, Kind
from .baseline import Baseline
from .coverage import Coverage


class Reporter:
    """Takes the findings of all checks, and keeps one for each fault of a whole library."""

    def __init__(self, libraries: Libraries, baseline: Baseline, coverage: Coverage) -> None:
        self._coverage = coverage
        self._libraries = libraries
        self._baseline = baseline
        self._findings: list[Finding] = []
        self._of_libraries: dict[tuple[Kind, str, str], Finding] = {}
        self.libraries_met: dict[str, Place] = {}
        self._left_out: Collection[Place] = ()

    @property
    def findings(self) -> list[Finding]:
        return [*self._of_libraries.values(), *self._findings]

    def leave_out(self, places: Collection[Place]) -> None:
        """Drop earlier and later findings at these places, which the site's authors skip."""
        self._left_out = places
        self._findings = [finding for finding in self._findings if finding.place not in places]

    def add(self, place: Place, ref: str, problem: Problem, edits: Iterable[Edit] = ()) -> None:
        self.record(Finding(place, ref, problem, edits=tuple(edits)))

    def record(self, finding: Finding) -> None:
        if finding.place not in self._left_out:
            self._findings.append(finding)

    def note_library(self, place: Place, name: str) -> None:
        """Have the report list a library that only judging, and no request, has named."""
        self.libraries_met.setdefault(top_level(name), place)

    def add_once(self, place: Place, module: str, problem: Problem) -> None:
        """Record a fault of a whole library or module, for the first page that meets it."""
        if place in self._left_out:
            return
        module = problem.setting[0] if problem.setting else module
        key = (problem.kind, module, problem.detail)
        if key not in self._of_libraries or place < self._of_libraries[key].place:
            self._of_libraries[key] = Finding(place, module, problem, whole_library=True)

    def is_known(self, place: Place, ref: str, problem: Problem) -> bool:
        """Return whether the baseline lists this problem."""
        return self._baseline.lists(Finding(place, ref, problem))

    def looked_in(self, problem: Problem, name: str, where: str) -> Problem:
        """Return the problem with a line that says which copy of the library was searched."""
        place = ", ".join(filter(None, (where, self._libraries.of(name).label)))
        return problem.with_advice(f"Looked in {place}")

    def require(
        self,
        place: Place,
        ref: str,
        *descriptions: Description,
        optional: bool = False,
        edits: Iterable[Edit] = (),
        advice: str = "",
    ) -> bool:
        """Return whether all these objects exist, and record one finding for the missing ones."""
        missing = [
            description for description in descriptions if description.kind is ObjectKind.MISSING
        ]
        if missing:
            problem = missing_problem(missing, advice)
            one_per_library = {
                self._libraries.of(description.name): description for description in missing
            }
            for description in one_per_library.values():
                problem = self.looked_in(problem, description.name, "")
            self.add(place, ref, problem, edits)
        for description in descriptions:
            if description.problem and not (optional and description.is_absent):
                self.add_once(place, description.broken, description.problem)
            if description.kind is ObjectKind.UNAVAILABLE:
                self._coverage.skip(place, ref)
        return all(description.exists for description in descriptions)


def missing_problem(missing: Sequence[Description], advice: str = "") -> Problem:
    """Return the one problem that says that these objects do not exist."""
    message = "\n".join(filter(None, (*(description.absence for description in missing), advice)))
    names = " ".join(description.name for description in missing)
    return Problem(MISSING_OBJECT, message, names, cause=missing[0].cause_of_absence)
