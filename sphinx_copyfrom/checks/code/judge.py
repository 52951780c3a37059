"""Hold each block's names and calls against the libraries."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ...core.names import top_level
from ...engine.check import Context
from ...engine.coverage import BlockUse
from ...engine.reporter import missing_problem
from ...library.description import Description, Detail
from ...model.findings import Place, Problem, Status
from ...model.settings import EVERY_LIBRARY
from ...signatures.live import Live
from . import undefined
from .binding import judge_call
from .fixes import Respelling
from .lookup import Lookup, look_up
from .model import CodeRequest, CodeResult, Use
from .reach import Reach
from .runs import Run, Runs


def check_code(
    requests: Sequence[CodeRequest], context: Context
) -> dict[CodeRequest, CodeResult | None]:
    """Return each block's result. An example has none, unless reading it has told more."""
    runs = Runs(context)
    judge = _CodeJudge({request: runs.of(request.place) for request in requests}, context)
    results: dict[CodeRequest, CodeResult | None] = {}
    for request in requests:
        result = judge.block(request)
        is_news = result.status is Status.FAILED or (not judge.runs[request] and result.names)
        if (judge.runs[request] or request.is_example) and not is_news:
            results[request] = None  # Its entry among the examples says it all.
            continue
        is_left = result.status is Status.SKIPPED and not result.names
        reason = result.reason if is_left else "" if request.syntax else request.obstacle
        context.coverage.note(request.place, BlockUse("left" if reason else "read", reason))
        results[request] = result
    context.borrowed.update(judge.borrowed)
    return results


@dataclass
class _Tally:
    """What has become of the uses of one block."""

    failed: dict[str, None] = field(default_factory=dict)
    checked: list[str] = field(default_factory=list)
    confirmed: int = 0
    doubts: list[str] = field(default_factory=list)
    skip_reasons: list[str] = field(default_factory=list)
    excused_by: set[str] = field(default_factory=set)


class _CodeJudge:
    def __init__(self, runs: Mapping[CodeRequest, Run | None], context: Context) -> None:
        self.runs, self._context = runs, context
        # A skipped block's own libraries are not imported for it.
        read = [request for request in runs if not context.skips.why(request.place)]
        self._uses = {
            request: [u for u in request.uses if not ((run := runs[request]) and run.has_judged(u))]
            for request in read
        }
        self._texts: dict[str, list[CodeRequest]] = defaultdict(list)
        self._attributes: dict[str, set[str]] = defaultdict(set)
        for request in read:
            self._texts[request.text_name].append(request)
            self._attributes[request.text_name].update(request.attributes)
        own = {*map(top_level, context.site.documented), *context.settings.libraries}
        self._reach = Reach(context.libraries, own - {EVERY_LIBRARY}, read)
        uses = dict.fromkeys(use for own in self._uses.values() for use in own)
        self._answers = look_up(uses, self._reach, context.libraries)
        self._respelling = Respelling(
            ((r.place, use, answer) for r in read for use, answer in self._answered(r)),
            context.files,
        )

    @property
    def borrowed(self) -> set[str]:
        return self._reach.borrowed

    def _answered(self, request: CodeRequest) -> list[tuple[Use, Lookup]]:
        """Return the uses of a block that may be a library's, with their answers."""
        answered = ((use, self._answers.get(use)) for use in self._uses.get(request, ()))
        own = self._attributes[request.text_name]
        return [
            (use, answer)
            for use, answer in answered
            # The page itself may give an object an attribute, or a subclass a method.
            if answer
            and not (answer.is_inferred and answer.missing and answer.missing.absent_part in own)
        ]

    def block(self, request: CodeRequest) -> CodeResult:
        """Record a block's findings, and return its result."""
        tally = _Tally(excused_by=set(request.excused_by))
        if reason := self._context.skips.why(request.place):
            self._leave_out(request)
            return CodeResult(Status.SKIPPED, reason, excused_by=request.excused_by)
        for use, answer in self._answered(request):
            self._use(request, use, answer, tally)
        if not (self.runs[request] or request.is_example):
            page = self._texts[request.text_name]
            for unbound, problem in undefined.faults_in(request, page, self._reach):
                place = Place(request.place.page, request.place.path, unbound.line)
                self._context.reporter.add(place, str(unbound.value.root), problem)
                tally.failed[str(unbound.value.root)] = None
        if request.syntax and not self.runs[request]:
            self._context.reporter.add(request.syntax[0], "code block", request.syntax[1])
            return CodeResult(Status.FAILED)
        self._context.coverage.note_uses(
            request.place, tally.confirmed + len(tally.doubts) + len(tally.failed), tally.confirmed
        )
        names = tuple(dict.fromkeys((*tally.failed, *tally.checked)))
        return CodeResult(*_status(request, tally), names, tuple(sorted(tally.excused_by)))

    def _leave_out(self, request: CodeRequest) -> None:
        """Note that the baseline's entries for a skipped block were not looked for."""
        for value in (use.value for use in request.uses):
            if isinstance(value.root, str):
                self._not_checked(request.place, ".".join((value.root, *value.steps)))

    def _not_checked(self, place: Place, name: str) -> None:
        parts = name.split(".")
        for length in range(1, len(parts) + 1):  # A finding may be about any of them.
            self._context.coverage.skip(place, ".".join(parts[:length]))

    def _use(self, request: CodeRequest, use: Use, answer: Lookup, tally: _Tally) -> None:
        place = Place(request.place.page, request.place.path, use.line)
        reason = self._context.skips.why(request.place, answer.name) if answer.name else ""
        if reason or answer.is_unavailable:
            self._not_checked(place, answer.name)
        if reason:
            tally.skip_reasons.append(reason)
            return
        if answer.name:
            tally.checked.append(answer.name)
        if answer.name and not answer.is_inferred:
            self._context.reporter.note_library(place, answer.name)
        outcome = _call_outcome(use, answer)
        if answer.missing or isinstance(outcome, Problem):
            outcome = self._doubt_about_fault(request, use, answer, outcome, tally) or outcome
        if isinstance(outcome, Problem):
            library, where = self._library_of(use, answer), answer.found[0][0].where
            problem = self._context.reporter.looked_in(outcome, library, where)
            self._context.reporter.add(place, answer.name, problem)
            tally.failed[answer.name] = None
        elif outcome:
            tally.doubts.append(outcome)
        elif answer.missing:
            self._report_missing(place, use, answer, tally)
        else:
            tally.confirmed += 1

    def _library_of(self, use: Use, answer: Lookup) -> str:
        """Return the library that was asked. A class on the way may be another package's."""
        paths = self._reach.paths(use.value) if answer.is_inferred else []
        return next((path[0] for path in paths if path), answer.name)

    def _doubt_about_fault(
        self, request: CodeRequest, use: Use, answer: Lookup, outcome: Problem | str, tally: _Tally
    ) -> str:
        """Return why a missing name or a wrong call makes no finding of its own, if it does not."""
        version = self._context.libraries.of(self._library_of(use, answer)).version
        if use.release and not f"{version}.".startswith(f"{use.release.number}."):
            tally.excused_by.add(use.release.guess)
            return f"the page says that its use of {answer.name} is for another release"
        root = use.value.root
        if isinstance(root, str) and not use.value.is_imported:
            made_here = self._reach.meanings(root, request.text_name)
            is_another = bool(made_here) and not any(any(self._reach.paths(v)) for v in made_here)
            is_parameter = any(root in block.parameters for block in self._texts[request.text_name])
            if is_another or (is_parameter and not (made_here or self._reach.is_widespread(root))):
                return f"the page gives {root} a meaning of its own"
        if answer.missing and (reason := self._may_exist_after_all(request, answer.missing)):
            return reason
        if answer.missing and answer.is_missing_earlier:
            return f"the code before it needs {answer.missing.longest}.{answer.missing.absent_part}"
        name = answer.missing.absent_part if answer.missing else answer.name.rpartition(".")[2]
        details = outcome.detail.split() if isinstance(outcome, Problem) else ()
        run = self.runs[request]
        return "its run has told of it" if run and run.has_told(name, *details) else ""

    def _may_exist_after_all(self, request: CodeRequest, missing: Description) -> str:
        """Return why the page may be right to use a name that the library lacks, or ""."""
        owner, name = missing.longest, missing.absent_part
        if any(name in block.registered for block in self._texts[request.text_name]):
            return f"the page registers {name} with the library"
        # In `config.get()`, the name of the module config may stand for an instance of its Config.
        last = owner.rpartition(".")[2]
        member = f"{owner}.{last.title().replace('_', '')}.{name}"
        if last.islower() and "." in owner:
            found = self._context.libraries.describe([member], Detail.EXISTENCE)[member]
            if found.exists:
                return f"{last} may be an instance of {member.rpartition('.')[0]}"
        return ""

    def _report_missing(self, place: Place, use: Use, answer: Lookup, tally: _Tally) -> None:
        assert answer.missing
        absent = f"{answer.missing.longest}.{answer.missing.absent_part}"
        if absent not in tally.failed:
            tally.failed[absent] = None
            missing, reporter = replace(answer.missing, name=absent), self._context.reporter
            problem = reporter.looked_in(
                missing_problem([missing]), self._library_of(use, answer), ""
            )
            reporter.add(place, absent, problem, self._respelling.edits(place.page, absent))


def _call_outcome(use: Use, answer: Lookup) -> Problem | str:
    """Return the fault of a use's call, or a doubt about the use, or "" if there is neither."""
    if not (use.call and answer.found):
        return "" if answer.found else answer.doubt
    outcomes = [
        judge_call(use.call, Live.of(found), bound, answer.keywords)
        for found, bound in answer.found
    ]
    # The call is wrong only if it is wrong for every type that its owner may have.
    best = min(outcomes, key=lambda outcome: (isinstance(outcome, Problem), bool(outcome)))
    return answer.doubt or best if isinstance(best, Problem) else best


def _status(request: CodeRequest, tally: _Tally) -> tuple[Status, str]:
    if tally.failed:
        return Status.FAILED, ""
    if tally.skip_reasons:
        return Status.SKIPPED, tally.skip_reasons[0]
    if not tally.checked:
        return Status.UNVERIFIED, (
            request.obstacle or "none of its names leads into an installed library"
        )
    if not tally.doubts:
        return Status.VERIFIED, ""
    return Status.PARTIAL if tally.confirmed else Status.UNVERIFIED, tally.doubts[0]
