"""What a page asks to have copied, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.findings import Place, Problem, Status


@dataclass(frozen=True, slots=True)
class ExampleRequest:
    place: Place
    #: The reference as the page writes it.
    text: str
    source: bool = False
    no_run: str | None = None
    compare: str = ""
    #: The highest line that ``:emphasize-lines:`` names.
    emphasized: int = 0


@dataclass(frozen=True, slots=True)
class ExampleResult:
    ref: str
    status: Status
    reason: str = ""
    #: None if there is nothing to show.
    code: str | None = None
    language: str = "python"
    problem: Problem | None = None
    seconds: float = 0.0
    cached: bool = False
    #: The ``+REQUIRES`` outcomes that the status rests on.
    requirements: tuple[tuple[str, bool], ...] = ()
    #: Where the docstring is.
    file: str = ""
    line: int = 0
    qualname: str = ""
