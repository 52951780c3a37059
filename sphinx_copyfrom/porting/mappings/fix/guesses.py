"""Guess the new name of a parameter that no longer exists."""

from __future__ import annotations

from ....signatures.model import Agreement, Parameter, SignatureOrigin, compare_defaults
from ....signatures.renames import spelt_like
from ...model.mapping import MappingRequest, parsed
from ...model.pairing import Matched
from ..pairing import positional, unpaired
from ..rules import Evidence


def _order(matched: Matched, side: int) -> list[str]:
    pairing = matched.pairing
    return positional((pairing.source, pairing.target)[side], pairing.receivers[side])


def _place(name: str, order: list[str]) -> int | None:
    return order.index(name) if name in order else None


def new_names(evidence: Evidence, request: MappingRequest, matched: Matched) -> list[str]:
    """Return every live parameter that the spelling, the position or the default suggests."""
    side, name = evidence.side, evidence.name
    pairs = matched.pairing.pairs
    free = [p.name for pair in pairs if not pair.row for p in (pair.source, pair.target)[side]]
    found = spelt_like(name, free)
    signature = (matched.pairing.source, matched.pairing.target)[side]
    if signature is None or signature.origin is SignatureOrigin.STUB:
        return found  # The stub of compiled code may be the one with the wrong name.
    candidates = [parameter for parameter in unpaired(matched, side) if not parameter.is_variadic]
    for model, place in _lost_parameter(evidence, request, matched):
        alike = [
            parameter
            for parameter in candidates
            if compare_defaults(model, parameter) is Agreement.SAME
        ]
        placed = [p for p in alike if _place(p.name, _order(matched, side)) == place]
        # If the position does not decide, only a distinctive default does.
        is_distinctive = len(candidates) == 1 and model.default not in (None, "None")
        if place is not None and placed:
            found += [parameter.name for parameter in placed]
        elif is_distinctive:
            found += [parameter.name for parameter in alike]
    return list(dict.fromkeys(found))


def _lost_parameter(
    evidence: Evidence, request: MappingRequest, matched: Matched
) -> list[tuple[Parameter, int | None]]:
    """Return the lost parameter and its position, as the page or else its partner shows them."""
    side = evidence.side
    for text in request.written(side):
        _, shown = parsed(text)
        if lost := shown.by_name.get(evidence.name):
            order = positional(shown, "self")
            if matched.pairing.receivers[side]:
                order = order[1:]
            return [(lost, _place(lost.name, order))]
    return [
        (partner, _place(partner.name, _order(matched, 1 - side)))
        for pair in matched.pairing.pairs
        if pair.row is evidence.row and pair.one_to_one
        for partner in [pair.one_to_one[1 - side]]
    ]


def may_hide_a_rename(matched: Matched) -> bool:
    """Return whether an unpaired parameter may be the other side's extra one, renamed."""
    for side in (0, 1):
        sides = [(pair.source, pair.target) for pair in matched.pairing.pairs]
        extras = [p for pair in sides if not pair[side] for p in pair[1 - side]]
        here, there = _order(matched, side), _order(matched, 1 - side)
        places = {_place(parameter.name, there) for parameter in extras} - {None}
        keywords = {parameter.default for parameter in extras if not parameter.is_positional} - {
            "None"
        }
        for parameter in unpaired(matched, side):
            is_like = not parameter.is_positional and parameter.default in keywords
            if is_like or _place(parameter.name, here) in places:
                return True
            if spelt_like(parameter.name, [other.name for other in extras]):
                return True
    return False
