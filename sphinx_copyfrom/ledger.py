"""Where the checks record what they found, and what they could not look at."""

from __future__ import annotations

from dataclasses import replace

from .findings import Finding, Kind, Place, Problem
from .library.description import Description, ObjectKind
from .library.libraries import Libraries
from .report.baseline import Baseline


class Ledger:
    def __init__(self, libraries: Libraries, baseline: Baseline) -> None:
        self._libraries = libraries
        self._baseline = baseline
        self._findings: list[Finding] = []
        self._of_libraries: dict[tuple[Kind, str, str], Finding] = {}
        #: ``(page, reference)`` of checks that did not run in full. Their baseline entries stay.
        self.unchecked: set[tuple[str, str]] = set()

    @property
    def findings(self) -> list[Finding]:
        return [*self._of_libraries.values(), *self._findings]

    def add(self, place: Place, ref: str, problem: Problem) -> None:
        self._findings.append(Finding(place, ref, problem))

    def add_once(self, place: Place, module: str, problem: Problem) -> None:
        """A fault of a whole library or module, reported at the first page that meets it."""
        key = (problem.kind, module, problem.detail)
        if key not in self._of_libraries or place < self._of_libraries[key].place:
            self._of_libraries[key] = Finding(place, module, problem, whole_library=True)

    def skip(self, place: Place, ref: str) -> None:
        self.unchecked.add((place.page, ref))

    def is_known(self, place: Place, ref: str, problem: Problem) -> bool:
        return self._baseline.lists(Finding(place, ref, problem))

    def looked_in(self, problem: Problem, name: str, where: str) -> Problem:
        """Add this machine's copy of the library to a message that is the same everywhere."""
        place = ", ".join(filter(None, (where, self._libraries.of(name).label)))
        return replace(problem, message=f"{problem.message}\nLooked in {place}")

    def require(
        self, place: Place, ref: str, *descriptions: Description, optional: bool = False
    ) -> bool:
        """Whether all these objects exist. Those that do not make one finding together."""
        missing = [each for each in descriptions if each.kind is ObjectKind.MISSING]
        if missing:
            message = "\n".join(each.absence for each in missing)
            problem = Problem(Kind.MISSING_OBJECT, message, " ".join(d.name for d in missing))
            for each in {self._libraries.of(each.name): each for each in missing}.values():
                problem = self.looked_in(problem, each.name, "")
            self.add(place, ref, problem)
        for each in descriptions:
            if each.problem and not (optional and each.is_absent):
                self.add_once(place, each.broken, each.problem)
            if each.kind is ObjectKind.UNAVAILABLE:
                self.skip(place, ref)
        return all(each.exists for each in descriptions)
