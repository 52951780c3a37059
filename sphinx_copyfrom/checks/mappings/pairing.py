"""Pair the parameters of two live signatures, by the author's rows and then by name."""

from __future__ import annotations

import itertools
from collections.abc import Collection
from dataclasses import dataclass, replace

from ...library.description import ObjectKind
from ...signatures.live import Live
from ...signatures.model import Origin, Parameter, Passing, Signature
from .model import Row
from .notes import says_same_default

_MOST_OVERLOADS = 30


@dataclass(frozen=True)
class Pair:
    """Parameters that correspond. A side is empty if it has none."""

    source: tuple[Parameter, ...]
    target: tuple[Parameter, ...]
    #: The author's row and its number, or None if the signatures gave the pair.
    row: Row | None = None
    number: int | None = None

    @property
    def one_to_one(self) -> tuple[Parameter, Parameter] | None:
        is_single = len(self.source) == len(self.target) == 1
        return (self.source[0], self.target[0]) if is_single else None

    @property
    def defaults_differ(self) -> bool:
        accepted = self.row and (self.row.expression or says_same_default(self.row.note))
        if accepted or len(self.source) != len(self.target):
            return False
        return any(a.default_differs(b) for a, b in zip(self.source, self.target, strict=True))

    @property
    def class_against_instance(self) -> bool:
        if not self.one_to_one:
            return False
        a, b = self.one_to_one
        instance = b if a.takes_class else a
        # Under such a name, a side with no annotation may well take a class too.
        is_named_so = a.name == b.name or {"type", "cls", "class"} & {*instance.name.split("_")}
        is_annotated = instance.annotation.strip("'\"") not in ("", "Any", "object")
        return a.takes_class != b.takes_class and (is_annotated or not is_named_so)


@dataclass(frozen=True)
class Pairing:
    #: The overloads that fit the rows best, or None where nothing tells.
    source: Signature | None
    target: Signature | None
    pairs: tuple[Pair, ...]
    #: The parameter of a function that stands for the other side's ``self``, on each side.
    receivers: tuple[str, str] = ("", "")


@dataclass(frozen=True)
class Matched:
    """Both sides of a mapping. One that is absent or unavailable has no signatures."""

    source: Live
    target: Live
    pairing: Pairing

    @property
    def shown(self) -> tuple[str | None, str | None]:
        """Each signature without its name: empty for a plain value, None where nothing tells."""
        return _shown(self.source, self.pairing.source), _shown(self.target, self.pairing.target)


def _shown(live: Live, signature: Signature | None) -> str | None:
    if signature is None:
        return None
    return str(signature) if live.description.signatures else ""


def pair_up(
    source: Live, target: Live, rows: tuple[Row, ...], ignored: Collection[str] = ()
) -> Pairing:
    overloads = (live.signatures[:_MOST_OVERLOADS] or (None,) for live in (source, target))
    options = (_pair(source, target, a, b, rows, ignored) for a, b in itertools.product(*overloads))
    return min(options, key=_misfit)


def _misfit(pairing: Pairing) -> tuple[int, ...]:
    unknown = unpaired = differing = 0
    for pair in pairing.pairs:
        for parameters, signature in ((pair.source, pairing.source), (pair.target, pairing.target)):
            unknown += sum(p.name not in signature.by_name for p in parameters) if signature else 0
        unpaired += pair.row is None and not (pair.source and pair.target)
        differing += pair.defaults_differ
    guessed = sum(s.origin is Origin.DOCSTRING for s in (pairing.source, pairing.target) if s)
    return unknown, unpaired, differing, guessed


def _receiver(method: Live, function: Live, signature: Signature | None) -> str:
    kinds = (method.description.kind, function.description.kind)
    is_member = kinds[0] is ObjectKind.METHOD or method.description.is_property
    if is_member and kinds[1] is ObjectKind.FUNCTION and signature and signature.parameters:
        first = signature.parameters[0]
        return first.name if first.is_positional else ""
    return ""


def _pair(
    source: Live,
    target: Live,
    left: Signature | None,
    right: Signature | None,
    rows: tuple[Row, ...],
    ignored: Collection[str],
) -> Pairing:
    receivers = [_receiver(target, source, left), _receiver(source, target, right)]
    pairs = []
    for number, row in enumerate(rows):
        pair = Pair(_find(row.source, left, source), _find(row.target, right, target), row, number)
        for index, (mine, other) in enumerate(((row.source, row.target), (row.target, row.source))):
            if mine == (receivers[index],):
                if set(other) <= {"self"}:  # The row only says what becomes of self.
                    pair = replace(pair, row=replace(row, returns=True))
                else:  # It is a parameter like any other here.
                    receivers[index] = ""
        pairs.append(pair)
    rest_left = _unmentioned(left, [p for pair in pairs for p in pair.source], receivers[0])
    rest_right = _unmentioned(right, [p for pair in pairs for p in pair.target], receivers[1])
    for parameter in rest_left:
        partner = _partner(parameter, rest_right)
        if partner:
            rest_right.remove(partner)
        pairs.append(Pair((parameter,), (partner,) if partner else ()))
    pairs += [Pair((), (parameter,)) for parameter in rest_right]

    def is_ignored(pair: Pair) -> bool:
        everyone = (*pair.source, *pair.target)
        return pair.row is None and all(p.name in ignored and not p.is_required for p in everyone)

    kept = tuple(pair for pair in pairs if not is_ignored(pair))
    return Pairing(left, right, kept, (receivers[0], receivers[1]))


def _find(names: tuple[str, ...], signature: Signature | None, live: Live) -> tuple[Parameter, ...]:
    """The live parameters by these names. One that is not known stands for itself."""
    found = []
    for written in names:
        name = written.lstrip("*")
        stars = (Passing.EITHER, Passing.STAR, Passing.DOUBLE_STAR)[len(written) - len(name)]
        holders = (each for each in (signature, *live.signatures) if each and name in each.by_name)
        holder = next(holders, None)
        found.append(holder.by_name[name] if holder else Parameter(name, stars, None))
    return tuple(found)


def _unmentioned(
    signature: Signature | None, mentioned: list[Parameter], receiver: str
) -> list[Parameter]:
    taken = {receiver, *(parameter.name for parameter in mentioned)}
    return [p for p in signature.parameters if p.name not in taken] if signature else []


def _partner(parameter: Parameter, candidates: list[Parameter]) -> Parameter | None:
    named = (each for each in candidates if each.name == parameter.name)
    alike = (each for each in candidates if each.is_variadic and each.passing is parameter.passing)
    return next(itertools.chain(named, alike), None)
