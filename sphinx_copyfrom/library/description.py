"""What the library says about one name."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from ..findings import Problem


class Want(StrEnum):
    EXISTENCE = "existence"
    DOCSTRING = "docstring"
    SOURCE = "source"
    SIGNATURE = "signature"
    MEMBERS = "members"


class ObjectKind(StrEnum):
    MODULE = "module"
    CLASS = "class"
    FUNCTION = "function"
    METHOD = "method"
    VALUE = "value"
    MISSING = "missing"
    #: Reached through an instance or a value that is set later, so it may or may not exist.
    UNKNOWABLE = "unknowable"
    #: The library, or the module that the name is in, cannot be imported.
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Description:
    name: str
    kind: ObjectKind
    #: From the package's name down, such as ``numpy/lib/scimath.py``.
    file: str = ""
    line: int = 0
    #: The docstring or the source, whichever was wanted.
    text: str = ""
    #: ``(line of the docstring from 0, line of the file)`` wherever the distance changes.
    shifts: tuple[tuple[int, int], ...] = ()
    qualname: str = ""
    module: str = ""
    #: Modules that its examples need and that importing the library alone does not load.
    preload: tuple[str, ...] = ()
    #: ``(origin, parameters)``
    signatures: tuple[tuple[str, str], ...] = ()
    wrapped: bool = False
    is_property: bool = False
    #: Names that no signature shows, but that a page is not wrong to use.
    aliases: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    #: For a missing object: the longest part of the name that exists, and near names in it.
    longest: str = ""
    near: tuple[str, ...] = ()
    #: For an unavailable one: the module at fault and why, unless the library is optional.
    broken: str = ""
    problem: Problem | None = None
    is_absent: bool = False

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

    def locate(self, line: int) -> str:
        """The file and line of a line of the docstring."""
        if not self.shifts:
            inside = f" ({self.where})" if self.file else ""
            return f"line {line + 1} of the docstring of {self.name}{inside}"
        start, file_line = max((s for s in self.shifts if s[0] <= line), default=self.shifts[0])
        return f"{self.file}:{file_line + line - start}"

    @property
    def absence(self) -> str:
        """Why a missing object is missing, and what may have been meant."""
        part = self.name[len(self.longest) + 1 :].partition(".")[0]
        near = " or ".join(f"'{self.longest}.{name}'" for name in self.near)
        advice = f"Did you mean {near}?" if near else "Find its new name, or drop it from the page."
        return f"{self.name} does not exist: {self.longest} has no '{part}'.\n{advice}"
