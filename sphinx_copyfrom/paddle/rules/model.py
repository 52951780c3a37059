"""A broken rule of the site's format."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place, Problem
from ...model.kinds import Kind

FORMAT = Kind(
    "format",
    "A page of PaddlePaddle's site breaks a rule of that site's format.",
    "Run `sphinx-copyfrom fix`, or make the change that the message names.",
)


@dataclass(frozen=True, slots=True)
class Correction:
    """The lines that correct a fault, and the lines that they replace."""

    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class BrokenRule:
    """A fault that shows in a page's text alone."""

    place: Place
    ref: str
    message: str
    #: The rule and its subject, which tell the fault from others in a baseline.
    detail: str
    correction: Correction | None = None

    @property
    def problem(self) -> Problem:
        rule = self.detail.partition(":")[0]
        return Problem(FORMAT, self.message, self.detail, cause=f"the site's rule '{rule}'")
