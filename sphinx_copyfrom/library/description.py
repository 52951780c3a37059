"""What the library says about one name."""

from __future__ import annotations

from dataclasses import dataclass

from ..model.findings import Problem
from ..worker.protocol.describe import Detail, Facts, ObjectKind

__all__ = ["Description", "Detail", "ObjectKind"]


@dataclass(frozen=True)
class Description(Facts):
    """What the library says about one name, or why the library could not be asked."""

    #: For an unavailable object: the module that cannot be imported, and the problem to report. An
    #: optional library that is not installed has no problem.
    broken: str = ""
    problem: Problem | None = None
    is_absent: bool = False
    #: As much of that module's import error as may be shown.
    error: str = ""
    #: For a name of a labelled library: the version of that release, such as ``1.26``.
    release: str = ""

    @property
    def exists(self) -> bool:
        return self.kind not in (ObjectKind.MISSING, ObjectKind.UNKNOWABLE, ObjectKind.UNAVAILABLE)

    @property
    def where(self) -> str:
        """The file that defines the object, with the line if that is known."""
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def why_unchecked(self) -> str:
        """The reason to report for an object that is unavailable or unknowable."""
        if self.kind is not ObjectKind.UNAVAILABLE:
            return f"{self.name} cannot be reached by importing"
        return f"{self.broken} " + ("is not installed" if self.is_absent else "cannot be imported")

    @property
    def absent_part(self) -> str:
        """For a missing object, the first part of its dotted name that does not exist."""
        return self.name[len(self.longest) + 1 :].partition(".")[0]

    @property
    def respelt(self) -> str:
        """The one existing name that differs from the absent part only by case, or ""."""
        same = [name for name in self.near if name.lower() == self.absent_part.lower()]
        return same[0] if len(same) == 1 else ""

    @property
    def respelt_name(self) -> str:
        """The whole dotted name with ``respelt`` in place of the absent part, or ""."""
        if not self.respelt:
            return ""
        rest = self.name[len(self.longest) + 1 + len(self.absent_part) :]
        return f"{self.longest}.{self.respelt}{rest}"

    @property
    def cause_of_absence(self) -> str:
        """The cause under which all the missing names of one owner are grouped."""
        return f"{self.longest or 'the library'} has no such name"

    @property
    def absence(self) -> str:
        """The message for a missing object, with the names that may have been meant."""
        part = self.absent_part
        near = " or ".join(f"'{self.longest}.{name}'" for name in self.near)
        advice = f"Did you mean {near}?" if near else "Find its new name, or drop it from the page."
        return f"{self.name} does not exist: {self.longest} has no '{part}'.\n{advice}"
