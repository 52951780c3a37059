"""A name that is to be looked for, with what its surroundings say about it."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.document import Markup
from ...model.findings import Place
from ...model.guesses import Excuse


@dataclass(frozen=True, slots=True)
class NameRequest:
    place: Place
    #: As it is written, less ``~``, a leading dot and a call's brackets.
    name: str
    markup: Markup
    #: That of ``place``, which tells two mentions on one line apart.
    column: int = 0
    #: The classes and modules in which its reader would look for a short name, the nearest first.
    scopes: tuple[str, ...] = ()
    #: The distribution of an extra.
    distribution: str = ""
    #: Why it is not looked for.
    skipped: Excuse | None = None
    #: Why it is no fault if it is not found, and why it is none if not even its first part is.
    excuse: Excuse | None = None
    unplaced: Excuse | None = None

    @property
    def ref(self) -> str:
        return f"{self.distribution}[{self.name}]" if self.distribution else self.name

    @property
    def is_literal(self) -> bool:
        return self.markup in (Markup.LITERAL, Markup.CALL)
