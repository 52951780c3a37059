"""Compare the defaults of two paired parameters."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.names import is_dotted_name
from ...signatures.live import Live
from ...signatures.model import Agreement, Parameter, SignatureOrigin, compare_defaults


@dataclass(frozen=True)
class Defaults:
    """Compares the defaults of a source's and a target's parameters."""

    source: Live
    target: Live
    #: A handwritten page describes ported calls, and the values that are in effect in those calls.
    is_handwritten: bool = False
    #: Compare only literal defaults. Baseline entries are written by this narrower rule.
    literals_only: bool = False

    def same(self, a: Parameter, b: Parameter, page_says_they_differ: bool) -> bool | None:
        """Return whether the defaults are the same, or None if that cannot be decided."""
        if not (self.source.has(a.name) and self.target.has(b.name)):
            return True  # A name that no signature shows is reported as a separate doubt.
        if self.literals_only:
            return not literals_differ(a, b)
        if (
            a.is_variadic
            or b.is_variadic
            or (a.is_required and (b.is_required or self.is_handwritten))
        ):
            return True
        if a.is_required or b.is_required:
            parameter, live = (a, self.source) if a.is_required else (b, self.target)
            return False if _is_always_required(parameter.name, live) else None
        agreement = compare_defaults(a, b)
        is_open = (
            self.is_handwritten and not page_says_they_differ and "None" in (a.default, b.default)
        )
        if is_open and agreement is Agreement.DIFFERENT:
            return None  # None often stands for the other side's value. A call will show.
        if agreement is not Agreement.UNKNOWN:
            return agreement is Agreement.SAME
        # In one module, one name is one object, even if it is only a sentinel.
        home = self.source.description.file
        is_one_name = a.default == b.default and is_dotted_name(a.default or "")
        return True if is_one_name and home and home == self.target.description.file else None


def literals_differ(a: Parameter, b: Parameter) -> bool:
    """Return whether both defaults are literals, and differ."""
    return a.has_literal_default and b.has_literal_default and a.default_differs(b)


def _is_always_required(name: str, live: Live) -> bool:
    """Return whether every call must pass the parameter.

    A docstring may leave a default out, and a decorator or another overload may supply one.
    """
    return not live.description.wrapped and all(
        each.origin is not SignatureOrigin.DOCSTRING
        and name in each.by_name
        and each.by_name[name].is_required
        for each in live.signatures
    )
