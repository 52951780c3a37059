"""Asking which import would define a name that examples use."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class FindImport(Task):
    performer = "describe.imports_for"
    runs_code = False

    name: str
    #: What examples take from it, such as ``array`` for ``np``.
    attributes: tuple[str, ...]


@dataclass(frozen=True)
class FoundImport:
    statement: str
