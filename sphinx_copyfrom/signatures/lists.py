"""Compare a documented list of parameters with the library's signatures.

The lists on pages and the lists in docstrings are both compared here. Each check passes in the
exceptions that hold for its kind of list, and words its findings itself.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from .live import Live
from .model import Parameter, Signature
from .renames import match_by_position, match_by_spelling


@dataclass(frozen=True)
class ListComparison:
    """The differences between the names in a list and the parameters of a live object."""

    #: The names that have an entry, in the list's order.
    listed: Sequence[str]
    live: Live
    #: The signatures whose parameters the list should describe.
    signatures: Sequence[Signature]
    #: Names that may have an entry although no signature shows them.
    accepted: Collection[str] = ()
    #: The library's name for each parameter that the list may call something else.
    aliases: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def unknown(self) -> list[str]:
        """The listed names that no overload has and no exception allows."""
        allowed = {*self.live.names, *self.accepted, *self.aliases}
        return [name for name in self.listed if name not in allowed]

    @cached_property
    def unlisted(self) -> list[Parameter]:
        """The parameters that have no entry, including ``*args`` and ``**kwargs``."""
        described = {self.aliases.get(name, name) for name in self.listed}
        return [
            parameter
            for signature in self.signatures
            for parameter in signature.parameters
            if parameter.name not in described
        ]

    @cached_property
    def unlisted_by_name(self) -> dict[str, Parameter]:
        """The parameters that have no entry, without ``*args`` and ``**kwargs``."""
        return {
            parameter.name: parameter for parameter in self.unlisted if not parameter.is_variadic
        }

    def renames_by_spelling(self, stale: Iterable[str], known: Mapping[str, str]) -> dict[str, str]:
        """Return the ``known`` renames, and those of stale names to similar unlisted ones."""
        old = [name for name in stale if name not in known]
        new = [name for name in self.unlisted_by_name if name not in known.values()]
        return {**known, **match_by_spelling(old, new)}

    def renames_by_position(
        self, known: Mapping[str, str], order: Sequence[str], may_be: Callable[[str, str], bool]
    ) -> dict[str, str]:
        """Return the ``known`` renames, and those of entries that stand in a parameter's place.

        ``order`` holds the library's names. ``may_be(old, new)`` must allow each further rename.
        """
        new_names = {**self.aliases, **known}
        listed = [new_names.get(name, name) for name in self.listed]
        return {**known, **match_by_position(listed, order, may_be)}
