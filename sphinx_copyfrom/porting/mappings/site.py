"""Check all the mappings of a site."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from ...core import limits
from ...core.names import is_api_name, top_level
from ...engine.check import Context
from ...library.description import Description, Detail, ObjectKind
from ...model.edits import Edit
from ...model.findings import Place, Problem, Status
from ...model.history import pattern_for
from ...model.kinds import SYNTAX
from ...signatures.live import Live
from ..calls.keywords import try_keywords
from ..model import expressions
from ..model.mapping import MAPPING, MappingRequest
from ..model.result import MappingResult
from ..releases.sameness import SAME_RELEASE, is_another_release
from . import keywords
from .fix.directive import DirectiveFixer
from .fix.plan import Fixer, plan_fix
from .judge import Judgement, MappingJudge
from .pairing import distinct_overloads


def check_mappings(
    requests: Collection[MappingRequest], context: Context
) -> dict[MappingRequest, MappingResult]:
    """Return the result of each mapping, and report the findings."""
    site = _MappingSite(context)
    site.learn([side for request in requests for side in request.sides])
    judges = {request: site.judge_of(request) for request in requests}
    judgements = {request: judge.evaluate(request) for request, judge in judges.items()}
    undecided = {
        request: to_try
        for request in requests
        if (to_try := keywords.keywords_to_try(judgements[request]))
    }
    asked = {keyword: request.place for request, to_try in undecided.items() for keyword in to_try}
    verdicts = try_keywords(asked, context)
    for request, to_try in undecided.items():
        judges[request] = keywords.with_verdicts(judges[request], judgements[request], verdicts)
        judgements[request] = judges[request].evaluate(request)
        if any(verdicts[keyword].status is Status.SKIPPED for keyword in to_try):
            context.coverage.skip(request.place, request.ref)
    return {r: site.check(judgements[r], judges[r], verdicts) for r in requests}


class _MappingSite:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lives: dict[str, Live] = {}
        self._first: dict[str, MappingRequest] = {}

    def learn(self, names: list[str]) -> None:
        """Look up the signatures of these names."""
        described = self._context.libraries.describe(filter(is_api_name, names), Detail.SIGNATURE)
        self._lives.update((name, Live.of(description)) for name, description in described.items())

    def judge_of(self, request: MappingRequest) -> MappingJudge:
        # A target may be absent, or a literal such as 'bilinear'.
        names = [*request.sides, ""] if request.target is None else list(request.sides)
        lives = [
            self._lives.get(n) or Live.of(Description(n, ObjectKind.UNKNOWABLE)) for n in names
        ]
        settings = [self._context.libraries.of(n).settings for n in names if n in self._lives]
        return MappingJudge(
            lives, {name for library in settings for name in library.ignore_parameters}
        )

    def check(
        self, judgement: Judgement, judge: MappingJudge, verdicts: keywords.Verdicts
    ) -> MappingResult:
        """Report a mapping's findings with their fixes, and return its result."""
        reporter, request = self._context.reporter, judgement.request
        result = judge.result(judgement)
        found = [self._lives[s].description for s in request.sides if s in self._lives]
        missing = [description for description in found if description.kind is ObjectKind.MISSING]
        if not all(
            is_another_release(side, request.place, self._context) for side in request.sides
        ):
            return replace(result, status=Status.SKIPPED, reason=SAME_RELEASE)
        if self._is_gone_on_purpose(request, missing):
            reason = f"{request.source} is of an earlier release, which is not configured"
            return replace(result, status=Status.UNVERIFIED, reason=reason, is_contradicted=False)
        optional = bool(request.handwritten and request.handwritten.optional)
        edits = self._respell(request, missing) if missing else []
        reporter.require(request.place, request.ref, *found, optional=optional, edits=edits)
        if missing:
            reason = f"{missing[0].name} does not exist"
            result = replace(result, status=Status.FAILED, reason=reason, is_contradicted=True)
        for place, fault, reason in _unreadable(judgement, judge):
            reporter.add(place, request.ref, fault)
            if result.status is Status.VERIFIED:
                result = replace(result, status=Status.UNVERIFIED, reason=reason)
        is_sure = judgement.evidence and not keywords.depends_on_a_stub(judgement, verdicts)
        plan = plan_fix(judgement, judge) if is_sure else None
        advice = _fixer(request).advice(request, plan, self._context) if plan else ""
        problem = judge.problem(judgement, advice) if judgement.evidence else None
        earlier = self._first.setdefault(request.ref, request)
        if earlier is not request and (
            request.is_first or earlier.place.page != request.place.page
        ):
            reporter.add(request.place, request.ref, _twice(request, earlier, problem))
            return replace(result, status=Status.FAILED, reason="it is mapped twice")
        if problem:
            file = self._context.files.get(request.place.path) if plan else None
            edits = _fixer(request).fix(request, plan, file) if plan and file else []
            reporter.add(request.place, request.ref, problem, edits)
        return result

    def _is_gone_on_purpose(self, request: MappingRequest, missing: list[Description]) -> bool:
        """Return whether only the source is missing, on a page about a release that we lack."""
        settings, package = self._context.settings, top_level(request.source)
        return (
            [description.name for description in missing] == [request.source]
            and bool(pattern_for(request.place.page, settings.history))
            and all(top_level(side) == package for side in request.sides)
            and not any(
                key.startswith(f"{package}@") or key == package for key in settings.releases
            )
        )

    def _respell(self, request: MappingRequest, missing: list[Description]) -> list[Edit]:
        """Fix a name that is wrong only in its letter case, if the mapping then holds."""
        file = self._context.files.get(request.place.path)
        if len(missing) > 1 or not file or not (new := missing[0].respelt_name):
            return []
        old = missing[0].name
        # An upgrade guide shows old names on purpose, and a rename maps one to its new spelling.
        if new in request.sides or pattern_for(request.place.page, self._context.settings.history):
            return []
        self.learn([new])
        source, *targets = (new if side == old else side for side in request.sides)
        target = targets[0] if targets else None
        fixed = replace(request, source=source, target=target, further=tuple(targets[1:]))
        is_taken = any(
            other.ref == fixed.ref for other in self._context.requests_of(MappingRequest)
        )
        if is_taken or not self._lives[new].description.exists:
            return []
        if self.judge_of(fixed).evaluate(fixed).evidence:
            return []
        return _fixer(request).rename(request, old, new, file)


def _fixer(request: MappingRequest) -> Fixer:
    return request.handwritten if isinstance(request.handwritten, Fixer) else DirectiveFixer()


def _unreadable(judgement: Judgement, judge: MappingJudge) -> Iterator[tuple[Place, Problem, str]]:
    """Yield the syntax problems that only the live signatures reveal, each with a short reason."""
    request = judgement.request
    for row, fault in expressions.faults(request, judgement.matched.source):
        yield replace(request.place, line=row.line, last=0), fault, "a row cannot be read"
    for live in judge.lives if request.target and not request.further else ():
        if len(distinct_overloads(live)) > limits.MAPPING_OVERLOADS:
            name, limit = live.description.name, limits.MAPPING_OVERLOADS
            message = (
                f"{name} has more than the limit of {limit} overloads with different parameters, "
                "and the rest were not paired.\nLeave the mapping out with copyfrom-skip."
            )
            problem = Problem(SYNTAX, message, f"overloads:{name}")
            yield request.place, problem, f"{name} has too many overloads"


def _twice(request: MappingRequest, earlier: MappingRequest, other: Problem | None) -> Problem:
    message = (
        f"{request.ref} is mapped twice: also on {earlier.place.page}, line {earlier.place.line}.\n"
        "Keep one of the two, and link to it."
    )
    if other:
        return Problem(MAPPING, f"{message}\n{other.message}", f"twice {other.detail}")
    return Problem(MAPPING, message, "twice")
