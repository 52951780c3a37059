"""Prepare the live sides of a mapping, and pair their parameters."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ...signatures.live import Live
from ...signatures.model import Parameter, Passing, Signature, SignatureOrigin
from ..model.mapping import MappingRequest, Row
from ..model.pairing import Matched
from .pairing import Aliases, Defaults, pair_up, positional, receiver_of


def match(
    request: MappingRequest,
    lives: Sequence[Live],
    ignored: Collection[str],
    aliases: Aliases,
    literals_only: bool = False,
) -> Matched:
    """Pair a mapping's parameters. ``lives`` are the source, the target and further targets."""
    source, target, *further = lives
    if further:
        target = _merged(source, lives[1:])
    flipped = [replace(row, source=row.target, target=row.source) for row in request.rows]
    source = _as_the_rows_name_it(source, target, request.rows)
    target = _as_the_rows_name_it(target, source, flipped)
    defaults = Defaults(source, target, request.handwritten is not None, literals_only)
    pairing = pair_up(source, target, request.rows, ignored, defaults, aliases)
    return Matched(source, target, pairing, tuple(lives[1:]) if further else ())


def _merged(source: Live, targets: Sequence[Live]) -> Live:
    """Return one side with the parameters of all the targets, since a row may name any of them."""
    name = " + ".join(target.description.name for target in targets)
    aliases = tuple(alias for target in targets for alias in target.description.aliases)
    description = replace(targets[0].description, name=name, aliases=aliases)
    if not all(target.signatures for target in targets):
        return Live(description, ())
    parameters: dict[str, Parameter] = {}
    for target in targets:
        for signature in target.signatures:
            receiver = receiver_of(source, target, signature) if parameters else ""
            for parameter in signature.parameters:
                if parameter.name != receiver:
                    parameters.setdefault(parameter.name, parameter)
    origin = (
        SignatureOrigin.LIVE
        if all(target.is_complete for target in targets)
        else SignatureOrigin.DOCSTRING
    )
    return Live(description, (Signature(tuple(parameters.values()), origin),))


def _as_the_rows_name_it(live: Live, other_side: Live, rows: Sequence[Row]) -> Live:
    """Return the side with its positional-only parameters named as the rows name them.

    No call spells out such a parameter, so the page may choose its name.
    """
    known = {"self", *live.names, *live.description.aliases}
    unknown = [(n, row) for row in rows for n in row.source if n.lstrip("*") not in known]
    if not unknown:
        return live
    signatures = []
    for signature in live.signatures:
        names = dict(_renames_by_rows(signature, live, other_side, rows, unknown))
        parameters = (replace(p, name=names.get(p.name, p.name)) for p in signature.parameters)
        signatures.append(replace(signature, parameters=tuple(parameters)))
    return replace(live, signatures=tuple(signatures))


def _renames_by_rows(
    signature: Signature,
    live: Live,
    other_side: Live,
    rows: Sequence[Row],
    unknown: list[tuple[str, Row]],
) -> Iterator[tuple[str, str]]:
    """Yield each live name that a row replaces, with the row's name for it."""
    here = positional(signature, receiver_of(other_side, live, signature))
    other = max(other_side.signatures, key=lambda overload: len(overload.parameters), default=None)
    there = positional(other, receiver_of(live, other_side, other))
    taken_here = {name.lstrip("*") for row in rows for name in row.source}
    taken_there = {name.lstrip("*") for row in rows for name in row.target}
    taken_here |= {*other_side.names} - taken_there  # These parameters pair by name.
    facing = dict(zip(here, there, strict=False))
    free = [p for p in signature.parameters if p.name not in taken_here]
    for name, row in dict(unknown).items():
        if name.startswith("*"):
            stars = len(name) - len(name.lstrip("*"))
            fits = [p for p in free if p.passing is Passing.STAR and stars == 1]
        else:
            fits = [p for p in free if signature.goes_by_position(p) and p.name in here]
            if not row.target:  # A parameter opposite a free one is paired with it by position.
                fits = [p for p in fits if p.name not in facing or facing[p.name] in taken_there]
            fits.sort(key=lambda p: facing.get(p.name) not in row.target)
        for parameter in fits[:1]:
            free.remove(parameter)
            yield parameter.name, name.lstrip("*")
