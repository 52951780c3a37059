"""What is known of a live object's parameters."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from ..core.findings import MalformedError
from ..library.description import Description, ObjectKind
from .model import Origin, Signature
from .text import parse_parameters


@dataclass(frozen=True)
class Live:
    description: Description
    #: Every overload. None at all means that nothing tells.
    signatures: tuple[Signature, ...]

    @classmethod
    def of(cls, description: Description) -> Live:
        if description.kind in (ObjectKind.VALUE, ObjectKind.MODULE):
            return cls(description, (Signature((), Origin.LIVE),))
        signatures = []
        for origin, text in description.signatures:
            with contextlib.suppress(MalformedError):  # A docstring that only looks like one.
                signatures.append(parse_parameters(text, Origin(origin)))
        return cls(description, tuple(signatures))

    @property
    def is_complete(self) -> bool:
        """Whether a parameter that no signature shows is certain not to exist."""
        exact = any(each.origin is not Origin.DOCSTRING for each in self.signatures)
        # A Python function's *args hides no names, but a stub's may.
        return exact and all(
            not each.takes_any_keyword if each.origin is Origin.LIVE else each.names_all
            for each in self.signatures
        )

    def has(self, name: str) -> bool:
        return any(name in signature.by_name for signature in self.signatures)

    def lacks(self, name: str) -> bool:
        return self.is_complete and not self.has(name)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.signatures for name in each.by_name))
