"""Messages for finding the import that would define a name that examples use."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class FindImport(Task):
    """Find an import statement that binds this name."""

    performer = "describe.imports_for"
    runs_code = False

    name: str
    #: The attributes that examples read from the name, such as ``array`` for ``np``.
    attributes: tuple[str, ...]


@dataclass(frozen=True)
class FoundImport:
    """The import statement, or an empty string if none was found."""

    statement: str
