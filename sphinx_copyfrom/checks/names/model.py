"""A name that a page or a docstring mentions."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from ...model.findings import Place


class Markup(Enum):
    #: A role of a function, a method, a class or an exception.
    DEFINITION = auto()
    #: Any other Python role.
    ROLE = auto()
    SEE_ALSO = auto()
    #: An inline literal, and one that ends in a call's brackets.
    LITERAL = auto()
    CALL = auto()
    #: An extra in a command that installs a distribution.
    EXTRA = auto()


@dataclass(frozen=True, slots=True)
class Mention:
    place: Place
    #: As it is written, less ``~``, a leading dot and a call's brackets.
    name: str
    markup: Markup
    #: How often its line has the same text before it. None if the line is only near.
    nth: int | None = None
    #: The classes and modules in which its reader would look for a short name, the nearest first.
    scopes: tuple[str, ...] = ()
    #: Of an extra.
    distribution: str = ""
    #: Why it is not looked for.
    skipped: str = ""
    #: Why it is no fault if it is not found.
    excuse: str = ""
    #: Why it is none if not even its first part is found.
    unplaced: str = ""

    @property
    def ref(self) -> str:
        return f"{self.distribution}[{self.name}]" if self.distribution else self.name

    @property
    def is_literal(self) -> bool:
        return self.markup in (Markup.LITERAL, Markup.CALL)
