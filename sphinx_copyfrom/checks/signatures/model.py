"""What a hand-written API page says about one object."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.findings import Place
from ...core.kinds import Kind

SIGNATURE = Kind(
    "signature",
    "A hand-written signature or parameter list is not the library's.",
    "Paste the corrected signature, and bring the list in line.",
)


@dataclass(frozen=True, slots=True)
class SignatureRequest:
    place: Place
    name: str
    #: One for each overload that the page gives.
    written: tuple[str, ...]
    #: The names in the page's parameter list, or None if it has none.
    listed: tuple[str, ...] | None = None
    #: Names that the list deals with in passing, such as in a nested item.
    mentioned: tuple[str, ...] = ()
