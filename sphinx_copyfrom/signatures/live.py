"""What is known of a live object's parameters."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from ..library.description import Description, ObjectKind
from ..model.findings import MalformedError
from .model import Parameter, Signature, SignatureOrigin
from .text import parse_parameters


@dataclass(frozen=True)
class Live:
    description: Description
    #: Every overload. None at all means that nothing tells.
    signatures: tuple[Signature, ...]

    @classmethod
    def of(cls, description: Description) -> Live:
        if description.kind in (ObjectKind.VALUE, ObjectKind.MODULE):
            return cls(description, (Signature((), SignatureOrigin.LIVE),))
        signatures = []
        for told in description.signatures:
            if told.origin is SignatureOrigin.DOCSTRING:
                with contextlib.suppress(MalformedError):  # It may only look like a signature.
                    signatures.append(parse_parameters(told.prose, told.origin))
            else:
                parameters = tuple(Parameter(**vars(each)) for each in told.parameters)
                signatures.append(Signature(parameters, told.origin))
        return cls(description, tuple(signatures))

    @property
    def exact(self) -> list[Signature]:
        """Those that are code. One in a docstring is prose, and may lag or abbreviate."""
        return [each for each in self.signatures if each.origin is not SignatureOrigin.DOCSTRING]

    @property
    def is_live(self) -> bool:
        """Whether the object itself gave them. What only a stub says is no ground for a fix."""
        return any(each.is_live for each in self.signatures)

    @property
    def source(self) -> str:
        """Where they came from, as the subject of a sentence."""
        return self.signatures[0].source if self.signatures else "the library"

    @property
    def is_complete(self) -> bool:
        """Whether a parameter that no signature shows is said not to exist. See ``is_live``."""
        # A Python function's *args hides no names, but a stub's may.
        return bool(self.exact) and all(
            not each.takes_any_keyword if each.is_live else each.names_all
            for each in self.signatures
        )

    def has(self, name: str) -> bool:
        return any(name in signature.by_name for signature in self.signatures)

    def lacks(self, name: str) -> bool:
        return self.is_complete and not self.has(name)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.signatures for name in each.by_name))
