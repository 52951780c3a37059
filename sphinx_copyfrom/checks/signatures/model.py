"""What a hand-written API page says about one object."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place
from ...model.kinds import Kind

SIGNATURE = Kind(
    "signature",
    "A hand-written signature or parameter list is not the library's.",
    "Run `sphinx-copyfrom fix`, or paste the corrected signature and bring the list in line.",
)


@dataclass(frozen=True, slots=True)
class ListItem:
    """One bullet or field of a parameter list."""

    names: tuple[str, ...]
    path: str
    #: Parsers do not always count exactly, so it is only near.
    line: int
    #: A bullet's first line, without the bullet. Nothing for a field.
    start: str
    #: Its words on one line, less any nested list or note, if they may state a default.
    text: str


@dataclass(frozen=True, slots=True)
class SignatureRequest:
    place: Place
    name: str
    #: One for each overload that the page gives.
    written: tuple[str, ...]
    #: The page's parameter list, if it has one.
    items: tuple[ListItem, ...] = ()
    #: Names that the list deals with in passing, such as in a nested item.
    mentioned: tuple[str, ...] = ()
    #: The object's signatures in the directives just before and after this one.
    beside: tuple[str, ...] = ()
    #: Whether it is an attribute, a property, data or a module, and so has no parameters.
    is_data: bool = False
    #: Whether it is given to autodoc, which is how a page hides optional parameters.
    is_abridged: bool = False

    @property
    def listed(self) -> tuple[str, ...]:
        return tuple(name for item in self.items for name in item.names)
