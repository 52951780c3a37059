"""A shell command that a page shows."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place
from ...model.guesses import Excuse
from ...model.kinds import Kind

COMMAND = Kind(
    "command",
    "A shell command has a surplus argument, or a value that is not among the choices.",
    "Correct the command, with the program's `--help` beside it.",
)


@dataclass(frozen=True, slots=True)
class Command:
    place: Place
    #: The name of the program, or that of the module after ``python -m``.
    program: str
    is_module: bool
    #: The arguments before the first that the shell or the reader would replace.
    arguments: tuple[str, ...]
    is_whole: bool
    #: Why it is not checked, and why it is no fault if the parser refuses it.
    skipped: Excuse | None = None
    excuse: Excuse | None = None

    @property
    def ref(self) -> str:
        return f"python -m {self.program}" if self.is_module else self.program
