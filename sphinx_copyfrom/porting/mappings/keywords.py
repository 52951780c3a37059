"""Settle by calls what signatures cannot: whether a stub is right, and which aliases exist."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...model.findings import Status, Verdict
from ...signatures.live import Live
from ..model.mapping import Category, Keyword
from .judge import Judgement, MappingJudge
from .pairing import positional, unpaired
from .rules import Evidence

Verdicts = Mapping[Keyword, Verdict]


def keywords_to_try(judgement: Judgement) -> list[Keyword]:
    """Return the keywords that have to be tried for a mapping."""
    denied = (k for evidence in judgement.evidence for k in _denied_by_a_stub(evidence, judgement))
    return [*denied, *_aliases(judgement)]


def with_verdicts(judge: MappingJudge, judgement: Judgement, verdicts: Verdicts) -> MappingJudge:
    """Return the judge, updated with the keywords and aliases that the calls showed."""
    lives = list(judge.lives)
    for evidence in judgement.evidence:
        if {Status.VERIFIED, Status.SKIPPED} & _statuses(evidence, judgement, verdicts):
            lives[evidence.side] = _taking(lives[evidence.side], evidence.name.lstrip("*"))
    handwritten = judgement.request.handwritten
    must_count = bool(handwritten and handwritten.counts_aliases)
    aliases: dict[tuple[str, ...], bool] = {}
    for keyword in _aliases(judgement):
        status = verdicts[keyword].status
        is_hinted = status is not Status.FAILED and keyword.name in lives[1].description.aliases
        if status is Status.VERIFIED or is_hinted:
            aliases[keyword.name, keyword.parameter] = must_count and status is Status.VERIFIED
    return replace(judge, lives=lives, aliases=aliases)


def depends_on_a_stub(judgement: Judgement, verdicts: Verdicts) -> bool:
    """Return whether a stub alone says that some parameter does not exist."""
    claims = (evidence for evidence in judgement.evidence if evidence.is_claim)
    return any(Status.FAILED not in _statuses(evidence, judgement, verdicts) for evidence in claims)


def _statuses(evidence: Evidence, judgement: Judgement, verdicts: Verdicts) -> set[Status]:
    return {verdicts[k].status for k in _denied_by_a_stub(evidence, judgement) if k in verdicts}


def _taking(live: Live, name: str) -> Live:
    aliases = (*live.description.aliases, name)
    return replace(live, description=replace(live.description, aliases=aliases))


def _denied_by_a_stub(evidence: Evidence, judgement: Judgement) -> Iterator[Keyword]:
    """Yield the keywords to try for a name that a stub lacks.

    The stub may omit the parameter, or have it under another name.
    """
    if evidence.is_claim:
        others = [parameter.name for parameter in unpaired(judgement.matched, evidence.side)]
        for parameter in ("", *others):
            api = judgement.request.sides[evidence.side]
            yield Keyword(api, evidence.name.lstrip("*"), parameter)


def _aliases(judgement: Judgement) -> Iterator[Keyword]:
    """Yield the source's names that the target may take as aliases, where that would matter."""
    request, matched = judgement.request, judgement.matched
    target, pairing = matched.target, matched.pairing
    must_count = request.handwritten and request.handwritten.counts_aliases
    is_renamed = judgement.derivation.at_least is request.category is Category.RENAMED
    if request.further or not (judgement.evidence or (must_count and is_renamed)):
        return
    pairs = [(a.name, b.name) for p in pairing.pairs if p.one_to_one for a, b in [p.one_to_one]]
    free = [{parameter.name for parameter in unpaired(matched, side)} for side in (0, 1)]
    sides = map(positional, (pairing.source, pairing.target), pairing.receivers)
    pairs += [(a, b) for a, b in zip(*sides, strict=False) if a in free[0] and b in free[1]]
    is_plain = target.is_complete and target.is_live and target.description.is_direct
    for name, parameter in pairs:
        if not target.has(name) and (name in target.description.aliases or not is_plain):
            yield Keyword(target.description.name, name, parameter)
