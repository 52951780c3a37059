"""Try all the mappings of a site, and amend their results and their conversions'."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import cast

from ...core.names import top_level, without_label
from ...engine.check import Context
from ...examples.failures import setup_problem
from ...library.library import Library
from ...model.findings import NOWHERE, Place, Problem
from ...model.kinds import SYNTAX
from ...worker.protocol.jobs import Ending
from ..calls.recording import Recording, record
from ..calls.runs import Runs, SharedVerdict
from ..model.conversion import ConversionRequest, ConversionResult
from ..model.expressions import names_in, unknown_names
from ..model.mapping import MAPPING, MappingRequest
from ..model.result import MappingResult
from .carrying import CallTranslator
from .comparing import DETAIL, TrialRunner, overall
from .conversion import FilledResult, fill, on_recorded_values
from .mapping import ReplayResult, replay
from .summary import as_call, uses_both_sides, with_final_status


@dataclass(frozen=True, eq=False)
class _Job:
    """One job: the recorded calls of a mapping, or one of the mapping's conversions."""

    mapping: MappingRequest
    conversion: ConversionRequest | None
    libraries: tuple[Library, Library]
    shared: SharedVerdict


def try_mappings(context: Context) -> None:
    """Replay every mapping, update the results, and report the differences."""
    _ReplaySite(context).all()


class _ReplaySite:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._conversions: dict[Place, list[ConversionRequest]] = defaultdict(list)
        for conversion in context.requests_of(ConversionRequest):
            self._conversions[conversion.place].append(conversion)
        self._found: dict[_Job, ReplayResult | FilledResult] = {}
        #: The places of the syntax errors, by page.
        self._malformed: dict[str, set[Place]] = defaultdict(set)
        for finding in context.reporter.findings:
            if finding.kind == SYNTAX:
                self._malformed[finding.place.page].add(finding.place)

    def all(self) -> None:
        jobs = {}
        for request in self._context.requests_of(MappingRequest):
            if self._context.skips.why(request.place, *request.sides):
                continue
            if self._context.settings.replay and self._context.settings.run:
                jobs[request] = self._jobs(request)
            else:
                jobs[request] = []
                self._leave_untried(request)
        waiting = []
        for job in (job for mapping_jobs in jobs.values() for job in mapping_jobs):
            found = (
                job.shared.recall(FilledResult)
                if job.conversion
                else job.shared.recall(ReplayResult)
            )
            if found:
                self._found[job] = found
            else:
                waiting.append(job)
        self._run(waiting)
        for request, mapping_jobs in jobs.items():
            self._amend(request, mapping_jobs)

    def _leave_untried(self, request: MappingRequest) -> None:
        """Mark a mapping's baseline entries as skipped, so that they are not taken for fixed."""
        if self._context.reporter.is_known(
            request.place, request.ref, Problem(MAPPING, "", DETAIL)
        ):
            self._context.coverage.skip(request.place, request.ref)
        for conversion in self._inside(request):
            if self._context.reporter.is_known(
                conversion.place, conversion.ref, on_recorded_values(conversion, "")
            ):
                self._context.coverage.skip(conversion.place, conversion.ref)

    def _result(self, request: MappingRequest) -> MappingResult:
        return cast(MappingResult, self._context.results[request])

    def _inside(self, request: MappingRequest) -> list[ConversionRequest]:
        return [
            conversion
            for place in request.inside
            for conversion in self._conversions.get(place, ())
        ]

    def _jobs(self, request: MappingRequest) -> list[_Job]:
        matched = self._result(request).matched
        if not matched.source.description.exists:
            return []
        rows = [replace(row, line=0, note="") for row in request.rows]
        pairs = [pair.same_defaults for pair in matched.pairing.pairs]
        written = request.handwritten and request.handwritten.signatures
        about = request.sides, written, rows, pairs, request.category

        def job(names: tuple[str, str], conversion: ConversionRequest | None = None) -> _Job:
            sides = self._context.libraries.of(names[0]), self._context.libraries.of(names[1])
            code = conversion and replace(conversion, place=NOWHERE)
            settings = self._context.settings
            shared = SharedVerdict(sides, settings, "replay", about, code, settings.skip)
            return _Job(request, conversion, sides, shared)

        jobs = [
            job(conversion.libraries, conversion)
            for conversion in self._inside(request)
            if self._context.results[conversion].lacks_input
            and conversion.compare != "none"
            and top_level(conversion.libraries[0]) == top_level(request.source)
        ]
        is_readable = not request.is_damaged and not any(
            unknown_names(row, request, matched.source) for row in request.rows if row.expression
        )
        # Of several targets, no row says which one a call is for.
        if matched.target.description.exists and is_readable and not request.further:
            jobs.insert(0, job((request.source, matched.target.description.name)))
        return jobs

    def _run(self, jobs: list[_Job]) -> None:
        translators = {}
        for job in jobs:
            ignored = frozenset(
                n for library in job.libraries for n in library.settings.ignore_parameters
            )
            translators[job] = CallTranslator.of(
                job.mapping, self._result(job.mapping).matched, ignored
            )
        wanted = (
            (api, job.mapping.place)
            for job, translator in translators.items()
            for api in (translator.source, translator.target)
            if api
        )
        recordings = record(wanted, self._context)

        def recorded(job: _Job) -> list[Recording]:
            apis = (translators[job].source, translators[job].target)
            return [recordings[api.labelled_name] if api else Recording() for api in apis]

        def work(job: _Job) -> tuple[ReplayResult | FilledResult, Runs]:
            calls = [recording.calls for recording in recorded(job)]
            runner = TrialRunner(
                job.libraries, self._context.settings, Runs(), _names(job), job.conversion
            )
            if job.conversion:
                return fill(job.conversion, translators[job], calls, runner), runner.runs
            return replay(translators[job], calls, runner), runner.runs

        libraries = self._context.libraries
        finished = libraries.each(work, jobs, "trying mappings", lambda job: job.mapping.ref)
        for job, (found, runs) in finished:
            self._found[job] = found
            self._remember(job, [runs, *(recording.runs for recording in recorded(job))])
            runs.keep()

    def _remember(self, job: _Job, runs: list[Runs]) -> None:
        is_sound = True
        for library, outcome in (run for group in runs for run in group.outcomes):
            if broken := setup_problem(library, outcome):
                self._context.reporter.add_once(job.mapping.place, library.key, broken)
            is_sound &= not broken and outcome.ending is not Ending.LOST
        # A difference has shown itself in two processes, so it need not run in every build.
        if is_sound:
            job.shared.remember(self._found[job], runs)

    def _amend(self, request: MappingRequest, jobs: list[_Job]) -> None:
        results, replayed = self._context.results, ReplayResult()
        filled = {}
        for job in jobs:
            if isinstance(found := self._found[job], ReplayResult):
                replayed = found
            elif found.reason:
                filled[job.conversion] = found.call
                results[job.conversion] = ConversionResult(
                    found.status, found.reason, found.problem
                )
                if found.problem and job.conversion:
                    place, ref = job.conversion.place, job.conversion.ref
                    self._context.reporter.add(place, ref, found.problem)
        calls, conversions = list(replayed.calls), self._inside(request)
        for conversion in conversions:
            call = filled.get(conversion) or as_call(conversion, results[conversion])
            if call and uses_both_sides(conversion, request):
                calls.append(call)
        if replayed.is_stopped:
            self._leave_untried(request)
        if replayed.problem:
            self._context.reporter.add(request.place, request.ref, replayed.problem)
        result = replace(
            self._result(request),
            behavior=overall([] if replayed.is_stopped else [call.behavior for call in calls]),
            calls=tuple(calls),
            remark=replayed.remark,
            difference=replayed.difference,
            has_syntax_error=self._has_syntax_error(request),
        )
        is_refuted = any(results[conversion].is_contradicted for conversion in conversions)
        results[request] = with_final_status(result, bool(replayed.problem), is_refuted)

    def _has_syntax_error(self, request: MappingRequest) -> bool:
        """Return whether there is one in the mapping's directive, or on its handwritten page."""
        places = self._malformed[request.place.page]
        if request.handwritten:
            return bool(places)
        first, last = request.place.line, max(request.place.line, request.place.last)
        return any(p.path == request.place.path and first <= p.line <= last for p in places)


def _names(job: _Job) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if job.conversion:
        source, target = map(without_label, job.conversion.libraries)
        return (source,), (target,)
    source, target = map(without_label, job.mapping.sides)
    read = {name for row in job.mapping.rows for name in names_in(row.expression)}
    return (source,), (target, *sorted(read & {library.name for library in job.libraries}))
