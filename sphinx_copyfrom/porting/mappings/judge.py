"""Give one mapping its status, its table and its finding."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from ...model.findings import Problem, Status, joined
from ...signatures.live import Live
from ...signatures.model import Parameter
from ..model.mapping import MAPPING, Category, MappingRequest
from ..model.pairing import Matched, Pair
from ..model.result import MappingResult, TableRow
from .categories import Derivation, compared, derive
from .notes import says_only_the_name
from .pairing import Aliases
from .rules import Evidence, contradictions, unseen_name
from .sides import match


@dataclass(frozen=True)
class Judgement:
    """A mapping compared with the signatures: its pairs, its category and what contradicts it."""

    request: MappingRequest
    matched: Matched
    derivation: Derivation
    evidence: list[Evidence]


@dataclass(frozen=True)
class MappingJudge:
    """Compares a mapping with the live signatures of its sides."""

    #: The source, the target and any further ones. An absent or unavailable one has no signatures.
    lives: Sequence[Live]
    ignored: Collection[str]
    aliases: Aliases = field(default_factory=dict)

    def evaluate(self, request: MappingRequest, literals_only: bool = False) -> Judgement:
        """Pair the parameters, derive the category, and collect the contradictions."""
        matched = match(request, self.lives, self.ignored, self.aliases, literals_only)
        derivation = derive(matched)
        return Judgement(request, matched, derivation, contradictions(request, matched, derivation))

    def result(self, judgement: Judgement) -> MappingResult:
        """Return the status and the table of a mapping."""
        request, matched, evidence = judgement.request, judgement.matched, judgement.evidence
        doubt = _absence(request, self.lives) or _doubt(request, matched, judgement.derivation)
        if evidence:
            status, reason = Status.FAILED, "the libraries contradict it"
        elif doubt:
            status, reason = Status.UNVERIFIED, doubt
        else:
            status, reason = Status.VERIFIED, ""
        return MappingResult(
            status,
            _category(judgement),
            matched,
            reason,
            _table(matched) if request.target else (),
            is_contradicted=bool(evidence),
        )

    def problem(self, judgement: Judgement, advice: str) -> Problem:
        """Return the problem that lists the contradictions."""
        request, evidence = judgement.request, judgement.evidence
        distinct = {item.detail + item.sentence.partition(" ")[0]: item for item in evidence}
        lines = [f"The libraries contradict the mapping {request.ref}:"]
        lines += [f"- {item.sentence}" for item in distinct.values()]
        matched = judgement.matched
        several = [
            target.signatures[0] if target.signatures else None for target in matched.targets
        ]
        chosen = (matched.pairing.source, *(several or [matched.pairing.target]))
        for side, shown, signature in zip(request.sides, matched.shown, chosen, strict=False):
            if shown and signature:
                lines.append(f"{signature.origin.value.capitalize()}: {side}{shown}")
        if advice or request.further or request.handwritten:
            lines.append(advice or "Correct the page.")
        elif request.target:
            draft = f"sphinx-copyfrom map {request.source} {request.target}"
            lines.append(f"Correct the page. `{draft}` prints a fresh draft.")
        # A baseline that knows the plain faults of a mapping still covers it.
        plain = self.evaluate(request, literals_only=True).evidence or evidence
        detail = " ".join(sorted({item.detail for item in plain}))
        cause = joined(item.sentence for item in distinct.values())
        return Problem(MAPPING, "\n".join(lines), detail, cause=cause)


def _category(judgement: Judgement) -> Category | None:
    """Return the category to show, or None if none is certain.

    A category that follows from signatures needs the signatures of both sides.
    """
    request, derivation = judgement.request, judgement.derivation
    stated = request.category
    if stated and (judgement.matched.is_known or request.handwritten or not stated.is_derived):
        return stated
    if not (judgement.matched.is_known or request.further):
        return None
    says_nothing = derivation.at_least is Category.NO_PARAMETERS and derivation.reasons
    return None if says_nothing else derivation.at_least


def _absence(request: MappingRequest, lives: Sequence[Live]) -> str:
    """Return why a side's signature is not available, or an empty string."""
    for live in lives[: len(request.sides)]:
        if not live.description.exists:
            return live.description.why_unchecked
        if request.target and not live.signatures:
            return f"no signature is known for {live.description.name}"
    return ""


def _doubt(request: MappingRequest, matched: Matched, derivation: Derivation) -> str:
    """Return why the mapping cannot be called verified, or an empty string."""
    if request.is_damaged:
        return "a row cannot be read"
    if not request.target:
        return ""
    if unseen := unseen_name(request, matched):
        return unseen
    stated = request.category
    if stated is None or stated.is_derived:
        if derivation.category is not derivation.at_least:
            doubtful = (g for g in derivation.reasons if g.category is derivation.category)
            return f"it may be that {next(doubtful).sentence}"
        is_borne_out = stated in (None, derivation.category, derivation.leanest) or (
            stated is Category.IDENTICAL and not derivation.reasons
        )
        if not (is_borne_out or request.at_most):
            return "the signatures neither bear out the category nor rule it out"
    for pair in matched.pairing.pairs:
        if pair.same_defaults is None and pair.row and says_only_the_name(pair.row.note):
            return f"it may be that the defaults differ: {compared(pair)}"
    return ""


def _table(matched: Matched) -> tuple[TableRow, ...]:
    """Return the table's rows, in the order of the source's signature and then the target's."""
    pairing, source, target = matched.pairing, matched.source, matched.target

    def place(pair: Pair) -> tuple[int, int]:
        sides = ((pair.source, pairing.source), (pair.target, pairing.target))
        for rank, (parameters, signature) in enumerate(sides):
            if parameters:
                names = list(signature.by_name) if signature else []
                name = parameters[0].name
                return rank, names.index(name) if name in names else len(names)
        return 2, 0

    def cells(parameters: tuple[Parameter, ...]) -> tuple[tuple[str, str | None], ...]:
        return tuple((parameter.starred_name, parameter.shown_default) for parameter in parameters)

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
    )
