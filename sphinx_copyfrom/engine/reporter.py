"""Where the checks record what they found."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..core.names import top_level
from ..library.description import Description, ObjectKind
from ..library.libraries import Libraries
from ..model.edits import Edit
from ..model.findings import Finding, Place, Problem
from ..model.kinds import MISSING_OBJECT, Kind
from .baseline import Baseline
from .coverage import Coverage


class Reporter:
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
        """Take no finding at these places, which the site's authors skip."""
        self._left_out = places
        self._findings = [each for each in self._findings if each.place not in places]

    def add(self, place: Place, ref: str, problem: Problem, edits: Iterable[Edit] = ()) -> None:
        self.record(Finding(place, ref, problem, edits=tuple(edits)))

    def record(self, finding: Finding) -> None:
        if finding.place not in self._left_out:
            self._findings.append(finding)

    def note_library(self, place: Place, name: str) -> None:
        """Have the report list a library that only judging, and no request, has named."""
        self.libraries_met.setdefault(top_level(name), place)

    def add_once(self, place: Place, module: str, problem: Problem) -> None:
        """A fault of a whole library or module, counted for the first page that meets it."""
        if place in self._left_out:
            return
        module = problem.setting[0] if problem.setting else module
        key = (problem.kind, module, problem.detail)
        if key not in self._of_libraries or place < self._of_libraries[key].place:
            self._of_libraries[key] = Finding(place, module, problem, whole_library=True)

    def is_known(self, place: Place, ref: str, problem: Problem) -> bool:
        return self._baseline.lists(Finding(place, ref, problem))

    def looked_in(self, problem: Problem, name: str, where: str) -> Problem:
        """Add this machine's copy of the library to a message that is the same everywhere."""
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
        """Whether all these objects exist. Those that do not make one finding together."""
        missing = [each for each in descriptions if each.kind is ObjectKind.MISSING]
        if missing:
            message = "\n".join(filter(None, (*(each.absence for each in missing), advice)))
            problem = Problem(
                MISSING_OBJECT,
                message,
                " ".join(d.name for d in missing),
                cause=missing[0].cause_of_absence,
            )
            for each in {self._libraries.of(each.name): each for each in missing}.values():
                problem = self.looked_in(problem, each.name, "")
            self.add(place, ref, problem, edits)
        for each in descriptions:
            if each.problem and not (optional and each.is_absent):
                self.add_once(place, each.broken, each.problem)
            if each.kind is ObjectKind.UNAVAILABLE:
                self._coverage.skip(place, ref)
        return all(each.exists for each in descriptions)
