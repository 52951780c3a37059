"""Pair the parameters of two live signatures, by the author's rows and then by name."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core import limits
from ...core.names import is_dotted_name
from ...library.description import ObjectKind
from ...signatures.live import Live
from ...signatures.model import (
    Agreement,
    Parameter,
    Passing,
    Signature,
    SignatureOrigin,
    compare_defaults,
)
from ..model.mapping import Row
from ..model.pairing import Matched, Pair, Pairing
from .notes import says_same_default

#: For a source name and the target parameter that takes it as an alias: whether the page's category
#: must count the alias.
Aliases = Mapping[tuple[str, ...], bool]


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
        overload.origin is not SignatureOrigin.DOCSTRING
        and name in overload.by_name
        and overload.by_name[name].is_required
        for overload in live.signatures
    )


def distinct_overloads(live: Live) -> list[Signature]:
    """Return the overloads, without those that differ only in annotations and so pair alike."""
    first: dict[object, Signature] = {}
    for overload in live.signatures:
        first.setdefault(
            (overload.origin, str(overload), *(p.takes_class for p in overload.parameters)),
            overload,
        )
    return list(first.values())


def pair_up(
    source: Live,
    target: Live,
    rows: tuple[Row, ...],
    ignored: Collection[str],
    defaults: Defaults,
    aliases: Aliases,
) -> Pairing:
    """Pair the parameters of the two overloads that fit each other and the rows best."""
    lefts = _candidates(source, [name for row in rows for name in row.source])
    rights = _candidates(target, [name for row in rows for name in row.target])
    options = (
        _with_defaults(_pair(source, target, left, right, rows, ignored, aliases), defaults)
        for left, right in itertools.product(lefts, rights)
    )
    return min(options, key=_pairing_cost)


def _candidates(live: Live, names: list[str]) -> Sequence[Signature | None]:
    """Return the overloads that have the most of these names.

    Overloads beyond the limit are ignored here, and reported in a separate finding.
    """
    overloads = distinct_overloads(live)[: limits.MAPPING_OVERLOADS]
    counts = [sum(name.lstrip("*") in overload.by_name for name in names) for overload in overloads]
    best = max(counts, default=0)
    return [
        overload for overload, count in zip(overloads, counts, strict=True) if count == best
    ] or [None]


def _with_defaults(pairing: Pairing, defaults: Defaults) -> Pairing:
    def compared(pair: Pair) -> Pair:
        row = pair.row
        is_settled = row and (row.expression or says_same_default(row.note))
        if is_settled or len(pair.source) != len(pair.target):
            return pair
        page_says_they_differ = bool(row and row.tells_of_defaults)
        answers = {
            defaults.same(a, b, page_says_they_differ)
            for a, b in zip(pair.source, pair.target, strict=True)
        }
        if answers <= {True}:
            return pair
        return replace(pair, same_defaults=False if False in answers else None)

    return replace(pairing, pairs=tuple(map(compared, pairing.pairs)))


def _pairing_cost(pairing: Pairing) -> tuple[int, ...]:
    """Return a sort key that is lowest for the best pairing."""
    unpaired = sum(p.row is None and not (p.source and p.target) for p in pairing.pairs)
    differing = sum(pair.defaults_differ for pair in pairing.pairs)
    guessed = sum(
        s.origin is SignatureOrigin.DOCSTRING for s in (pairing.source, pairing.target) if s
    )
    return unpaired, differing, guessed, sum(p.same_defaults is None for p in pairing.pairs)


def receiver_of(method: Live, function: Live, signature: Signature | None) -> str:
    """Return the function's parameter that stands for the method's ``self``, if there is one."""
    kinds = (method.description.kind, function.description.kind)
    is_member = kinds[0] is ObjectKind.METHOD or method.description.is_property
    if is_member and kinds[1] is ObjectKind.FUNCTION and signature and signature.parameters:
        first = signature.parameters[0]
        return first.name if first.is_positional else ""
    return ""


def positional(signature: Signature | None, receiver: str) -> list[str]:
    """Return the names of the positional parameters, without the receiver."""
    parameters = signature.parameters if signature else ()
    return [
        parameter.name
        for parameter in parameters
        if parameter.is_positional and parameter.name != receiver
    ]


def unpaired(matched: Matched, side: int) -> list[Parameter]:
    """Return the parameters of one side that neither a row nor a name pairs."""
    pairs = [(pair.source, pair.target) for pair in matched.pairing.pairs if pair.row is None]
    return [pair[side][0] for pair in pairs if not pair[1 - side]]


def _pair(
    source: Live,
    target: Live,
    left: Signature | None,
    right: Signature | None,
    rows: tuple[Row, ...],
    ignored: Collection[str],
    aliases: Aliases,
) -> Pairing:
    receivers = [receiver_of(target, source, left), receiver_of(source, target, right)]
    pairs = []
    for number, row in enumerate(rows):
        pair = Pair(_find(row.source, left, source), _find(row.target, right, target), row, number)
        for index, (written_names, other) in enumerate(
            ((row.source, row.target), (row.target, row.source))
        ):
            if written_names == (receivers[index],):
                if set(other) <= {"self"}:  # The row only says what becomes of self.
                    pair = replace(pair, row=replace(row, returns=True))
                else:  # The row pairs the receiver with an ordinary parameter.
                    receivers[index] = ""
        pairs.append(pair)
    rest_left = _unmentioned(left, [p for pair in pairs for p in pair.source], receivers[0])
    rest_right = _unmentioned(right, [p for pair in pairs for p in pair.target], receivers[1])
    facing = zip(positional(left, receivers[0]), positional(right, receivers[1]), strict=False)
    nameless = {
        a: b
        for a, b in facing
        if (a, b) in aliases
        or any(s and s.goes_by_position(s.by_name[name]) for s, name in ((left, a), (right, b)))
    }
    pairs += _pair_without_rows(rest_left, rest_right, nameless)

    def is_ignored(pair: Pair) -> bool:
        parameters = (*pair.source, *pair.target)
        return pair.row is None and all(p.name in ignored and not p.is_required for p in parameters)

    def with_alias(pair: Pair) -> Pair:
        names = tuple(parameter.name for parameter in pair.one_to_one or ())
        return replace(pair, is_alias=aliases[names] or None) if names in aliases else pair

    kept = tuple(with_alias(pair) for pair in pairs if not is_ignored(pair))
    return Pairing(left, right, kept, (receivers[0], receivers[1]))


def _find(names: tuple[str, ...], signature: Signature | None, live: Live) -> tuple[Parameter, ...]:
    """Return the live parameters with these names, and a placeholder for each unknown name."""
    found = []
    for written in names:
        name = written.lstrip("*")
        stars = (Passing.EITHER, Passing.STAR, Passing.DOUBLE_STAR)[len(written) - len(name)]
        holders = (
            overload
            for overload in (signature, *live.signatures)
            if overload and name in overload.by_name
        )
        holder = next(holders, None)
        found.append(holder.by_name[name] if holder else Parameter(name, stars, None))
    return tuple(found)


def _unmentioned(
    signature: Signature | None, mentioned: list[Parameter], receiver: str
) -> list[Parameter]:
    taken = {receiver, *(parameter.name for parameter in mentioned)}
    return [p for p in signature.parameters if p.name not in taken] if signature else []


def _pair_without_rows(
    left: list[Parameter], right: list[Parameter], facing: dict[str, str]
) -> Iterator[Pair]:
    """Yield the pairs that no row gives: by name, or else by position as ``facing`` says."""
    free = {parameter.name: parameter for parameter in right}
    named = {p.name: free.pop(p.name) for p in left if p.name in free}
    for parameter in left:
        partner = named.get(parameter.name)
        if not partner and parameter.is_variadic:
            partner = next((p for p in free.values() if p.passing is parameter.passing), None)
        elif not partner:
            partner = free.get(facing.get(parameter.name, ""))
        if partner:
            free.pop(partner.name, None)
        yield Pair((parameter,), (partner,) if partner else ())
    yield from (Pair((), (parameter,)) for parameter in free.values())
