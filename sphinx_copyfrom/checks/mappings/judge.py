"""Give one mapping its status, its table and its finding."""

from __future__ import annotations

from collections.abc import Collection

from ...core.findings import Problem, Status
from ...signatures.live import Live
from ...signatures.model import Parameter
from .categories import Derivation, derive
from .model import MAPPING, Category, MappingRequest, MappingResult, TableRow
from .pairing import Matched, Pair, Pairing, pair_up
from .rules import Evidence, contradictions, unseen_name


def judge(
    request: MappingRequest, source: Live, target: Live, ignored: Collection[str]
) -> tuple[MappingResult, Problem | None]:
    """A side that is absent or unavailable is a ``Live`` with no signatures."""
    pairing = pair_up(source, target, request.rows, ignored)
    derivation = derive(pairing, source, target)
    evidence = contradictions(request, pairing, derivation, source, target)
    doubt = _doubt(request, pairing, derivation, source, target)
    # Only what is certain is shown, and "no parameters" takes two signatures that have none.
    is_empty = pairing.source and pairing.target and not derivation.grounds
    says_nothing = derivation.at_least is Category.NO_PARAMETERS and not is_empty
    category = request.category or (None if says_nothing else derivation.at_least)
    result = MappingResult(
        Status.FAILED if evidence else Status.UNVERIFIED if doubt else Status.VERIFIED,
        category,
        Matched(source, target, pairing),
        "the libraries contradict it" if evidence else doubt,
        rows=_table(pairing, source, target) if request.target else (),
    )
    return result, _problem(request, evidence, result) if evidence else None


def _doubt(
    request: MappingRequest, pairing: Pairing, derivation: Derivation, source: Live, target: Live
) -> str:
    """Why the mapping cannot be called verified, if it cannot."""
    for live in (source, target) if request.target else (source,):
        if not live.description.exists:
            return live.description.why_unchecked
        if request.target and not live.signatures:
            return f"no signature is known for {live.description.name}"
    if request.is_damaged:
        return "a row cannot be read"
    if not request.target:
        return ""
    if unseen := unseen_name(request, source, target):
        return unseen
    stated = request.category
    if stated is None or stated.is_derived:
        if derivation.category is not derivation.at_least:
            doubtful = (g for g in derivation.grounds if g.category is derivation.category)
            return f"it may be that {next(doubtful).sentence}"
        if stated not in (None, derivation.category) and not request.at_most:
            return "the signatures neither bear out the category nor rule it out"
    return ""


def _table(pairing: Pairing, source: Live, target: Live) -> tuple[TableRow, ...]:
    """The pairs in the order of the source's signature, then of the target's."""

    def place(pair: Pair) -> tuple[int, int]:
        sides = ((pair.source, pairing.source), (pair.target, pairing.target))
        for rank, (parameters, signature) in enumerate(sides):
            if parameters:
                names = list(signature.by_name) if signature else []
                name = parameters[0].name
                return rank, names.index(name) if name in names else len(names)
        return 2, 0

    def cells(parameters: tuple[Parameter, ...]) -> tuple[tuple[str, str | None], ...]:
        return tuple((parameter.starred_name, parameter.default) for parameter in parameters)

    # Beside an unknown signature, a row of its own would claim that the other side lacks it.
    are_known = source.signatures and target.signatures
    return tuple(
        TableRow(
            cells(pair.source),
            cells(pair.target),
            pair.number,
            pair.row.note if pair.row else "",
            bool(pair.row and pair.row.returns),
            pair.defaults_differ,
            pair.row is None and not (target if pair.source else source).is_complete,
            pair.row.expression if pair.row else "",
        )
        for pair in sorted(pairing.pairs, key=place)
        if pair.row or are_known
    )


def _problem(request: MappingRequest, evidence: list[Evidence], result: MappingResult) -> Problem:
    distinct = {item.detail + item.sentence.partition(" ")[0]: item for item in evidence}.values()
    lines = [f"The libraries contradict the mapping {request.ref}:"]
    lines += [f"- {item.sentence}" for item in distinct]
    for side, shown in zip(request.sides, result.matched.shown, strict=False):
        if shown:
            lines.append(f"Live: {side.name}{shown}")
    if request.target:
        draft = f"sphinx-copyfrom map {request.source.name} {request.target.name}"
        lines.append(f"Correct the page. `{draft}` prints a fresh draft.")
    return Problem(MAPPING, "\n".join(lines), " ".join(sorted({e.detail for e in evidence})))
