"""What the library says about one name."""

from __future__ import annotations

from dataclasses import dataclass

from ..model.findings import Problem
from ..worker.protocol.describe import Detail, Facts, ObjectKind

__all__ = ["Description", "Detail", "ObjectKind"]


@dataclass(frozen=True)
class Description(Facts):
    #: For an unavailable one: the module at fault and why, unless the library is optional.
    broken: str = ""
    problem: Problem | None = None
    is_absent: bool = False
    #: What its import has raised, as far as that may be shown.
    error: str = ""

    @property
    def exists(self) -> bool:
        return self.kind not in (ObjectKind.MISSING, ObjectKind.UNKNOWABLE, ObjectKind.UNAVAILABLE)

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def why_unchecked(self) -> str:
        if self.kind is not ObjectKind.UNAVAILABLE:
            return f"{self.name} cannot be reached by importing"
        return f"{self.broken} " + ("is not installed" if self.is_absent else "cannot be imported")

    @property
    def absent_part(self) -> str:
        return self.name[len(self.longest) + 1 :].partition(".")[0]

    @property
    def respelt(self) -> str:
        """For a missing object: the one name that differs from the absent part only by case."""
        same = [name for name in self.near if name.lower() == self.absent_part.lower()]
        return same[0] if len(same) == 1 else ""

    @property
    def respelt_name(self) -> str:
        rest = self.name[len(self.longest) + 1 + len(self.absent_part) :]
        return self.respelt and f"{self.longest}.{self.respelt}{rest}"

    @property
    def cause_of_absence(self) -> str:
        """What a missing object has in common with the others that its owner lacks."""
        return f"{self.longest or 'the library'} has no such name"

    @property
    def absence(self) -> str:
        """Why a missing object is missing, and what may have been meant."""
        part = self.absent_part
        near = " or ".join(f"'{self.longest}.{name}'" for name in self.near)
        advice = f"Did you mean {near}?" if near else "Find its new name, or drop it from the page."
        return f"{self.name} does not exist: {self.longest} has no '{part}'.\n{advice}"
