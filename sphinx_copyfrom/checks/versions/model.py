"""A sentence that states the least Python."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place
from ...model.guesses import Excuse
from ...model.kinds import Kind

VERSION = Kind(
    "version",
    "A page states another least Python than `requires-python` does.",
    "Correct the page, or `pyproject.toml`.",
)
REF = "requires-python"


@dataclass(frozen=True, slots=True)
class LeastPython:
    place: Place
    #: The major and the minor version.
    version: tuple[int, int]
    #: The name of what needs that Python. It is empty if the sentence names nothing.
    subject: str
    skipped: Excuse | None = None
