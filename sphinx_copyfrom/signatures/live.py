"""The signatures of a live object, and what they prove about its parameters."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from ..library.description import Description, ObjectKind
from ..model.findings import MalformedError
from .model import Parameter, Signature, SignatureOrigin
from .text import parse_parameters


@dataclass(frozen=True)
class Live:
    """An object of the library with its signatures."""

    description: Description
    #: Every overload. The tuple is empty if no signature is known.
    signatures: tuple[Signature, ...]

    @classmethod
    def of(cls, description: Description) -> Live:
        """Build the signatures from the worker's description of an object."""
        if description.kind in (ObjectKind.VALUE, ObjectKind.MODULE):
            return cls(description, (Signature((), SignatureOrigin.LIVE),))
        signatures = []
        for reported in description.signatures:
            if reported.origin is SignatureOrigin.DOCSTRING:
                # The docstring's text may only look like a signature.
                with contextlib.suppress(MalformedError):
                    signatures.append(parse_parameters(reported.prose, reported.origin))
            else:
                parameters = tuple(
                    Parameter(**vars(parameter)) for parameter in reported.parameters
                )
                signatures.append(Signature(parameters, reported.origin))
        return cls(description, tuple(signatures))

    @property
    def exact(self) -> list[Signature]:
        """The signatures that are code, since one in a docstring may be outdated or abridged."""
        return [
            signature
            for signature in self.signatures
            if signature.origin is not SignatureOrigin.DOCSTRING
        ]

    @property
    def is_live(self) -> bool:
        """Whether the object itself gave a signature. A stub alone is no ground for a fix."""
        return any(signature.is_live for signature in self.signatures)

    @property
    def source(self) -> str:
        """Where the signatures came from, as the subject of a sentence."""
        return self.signatures[0].source if self.signatures else "the library"

    @property
    def is_complete(self) -> bool:
        """Whether the signatures claim to name every parameter. See also ``is_live``."""
        # A Python function's *args hides no names, but a stub's may.
        return bool(self.exact) and all(
            not signature.takes_any_keyword if signature.is_live else signature.names_all
            for signature in self.signatures
        )

    def has(self, name: str) -> bool:
        """Return whether any overload has a parameter of this name."""
        return any(name in signature.by_name for signature in self.signatures)

    def lacks(self, name: str) -> bool:
        """Return whether the signatures rule out a parameter of this name."""
        return self.is_complete and not self.has(name)

    @property
    def names(self) -> list[str]:
        """The names of the parameters of all overloads, each once and in order."""
        names = (name for signature in self.signatures for name in signature.by_name)
        return list(dict.fromkeys(names))
