"""Check all the conversions of a site: settle those that need no run, and run the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from ...core.names import in_release, top_level, without_label
from ...engine.check import Context
from ...examples.failures import setup_problem
from ...examples.requirements import is_met
from ...library.description import Description, Detail, ObjectKind
from ...library.library import Library
from ...model.findings import NOWHERE, Problem, Status, quote, shorten
from ...model.kinds import SYNTAX
from ...worker.protocol.jobs import SetupFailed
from ..calls.runs import Runs, SharedVerdict
from ..calls.snippets import Snippet, names_given_by, read_snippet
from ..model.conversion import ConversionRequest, ConversionResult
from ..releases.sameness import SAME_RELEASE, is_another_release
from .judge import ConversionJudge


def check_conversions(
    requests: Collection[ConversionRequest], context: Context
) -> dict[ConversionRequest, ConversionResult]:
    """Return the result of each conversion, and report the findings."""
    return _ConversionSite(context).all(requests)


class _ConversionSite:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._libraries = context.libraries
        self._settings = context.settings
        self._reporter = context.reporter
        self._coverage = context.coverage
        self._skips = context.skips
        self._results: dict[ConversionRequest, ConversionResult] = {}

    def all(
        self, requests: Collection[ConversionRequest]
    ) -> dict[ConversionRequest, ConversionResult]:
        readable = {r: snippets for r in requests if (snippets := self._read(r))}
        names = {
            request: [*request.libraries, *_labelled_names(request, snippets)]
            for request, snippets in readable.items()
        }
        described = self._libraries.describe(
            [n for ns in names.values() for n in ns], Detail.EXISTENCE
        )
        # The same code on several pages runs once.
        to_run: dict[ConversionRequest, list[ConversionRequest]] = defaultdict(list)
        for request, snippets in readable.items():
            found = [described[name] for name in dict.fromkeys(names[request])]
            self._reporter.require(request.place, request.ref, *found, optional=request.optional)
            if not all(
                is_another_release(n, request.place, self._context) for n in request.libraries
            ):
                self._settle(request, ConversionResult(Status.SKIPPED, SAME_RELEASE))
            elif result := self._without_running(request, snippets, found) or self._recall(request):
                self._settle(request, result)
            else:
                to_run[replace(request, place=NOWHERE)].append(request)

        def work(group: list[ConversionRequest]) -> tuple[ConversionResult, Runs]:
            request, runs = group[0], Runs()
            judge = ConversionJudge(
                request, self._sides(request), readable[request], self._settings, runs
            )
            result = judge.result()
            if not (
                result.problem or any(outcome.first(SetupFailed) for _, outcome in runs.outcomes)
            ):
                return result, runs
            judge = replace(judge, runs=Runs(unconfirmed=runs))
            return judge.showable(judge.result()), judge.runs

        groups = list(to_run.values())
        for group, (result, runs) in self._libraries.each(work, groups, "running conversions"):
            self._remember(group[0], result, runs)
            for request in group:
                self._settle(request, result)
        return {
            request: replace(
                self._results[request], releases=tuple(s.release for s in self._sides(request))
            )
            for request in requests
        }

    def _sides(self, request: ConversionRequest) -> list[Library]:
        return [self._libraries.of(name) for name in request.libraries]

    def _settle(self, request: ConversionRequest, result: ConversionResult) -> None:
        self._results[request] = result
        if result.problem:
            self._reporter.add(request.place, request.ref, result.problem)
        elif result.status is Status.SKIPPED:
            self._coverage.skip(request.place, request.ref)

    def _read(self, request: ConversionRequest) -> list[Snippet]:
        snippets = []
        tops = [library.name for library in self._sides(request)]
        for library, code in zip(self._sides(request), request.code, strict=True):
            try:
                snippets.append(read_snippet(request.given, code, tops, names_given_by(library)))
            except SyntaxError as error:
                line = (error.text or "").strip()
                message = (
                    f"The {library.key} side of the conversion is not Python: {error.msg}\n"
                    f"{quote(line)}\nExpected Python. Fix the line, or make prose a comment."
                )
                problem = Problem(SYNTAX, message, shorten(line, 120))
                self._settle(request, ConversionResult(Status.FAILED, "it is not Python", problem))
                return []
        used = (name for snippet in snippets for name in snippet.library_names)
        if reason := self._skips.why(request.place, *request.libraries, *used):
            self._settle(request, ConversionResult(Status.SKIPPED, reason))
            return []
        return snippets

    def _without_running(
        self, request: ConversionRequest, snippets: list[Snippet], found: list[Description]
    ) -> ConversionResult | None:
        """Return the result if the conversion cannot or must not run, or else None."""
        if missing := [
            description.name for description in found if description.kind is ObjectKind.MISSING
        ]:
            return ConversionResult(Status.FAILED, f"{missing[0]} does not exist")
        if absent := [
            description for description in found if description.kind is ObjectKind.UNAVAILABLE
        ]:
            return ConversionResult(Status.SKIPPED, absent[0].why_unchecked)
        why_not = self._why_not_run(request)
        if free := sorted({name for snippet in snippets for name in snippet.free}):
            reason = f"it never defines {shorten(', '.join(free), 80)}"
            return ConversionResult(Status.UNVERIFIED, reason, lacks_input=not why_not)
        return ConversionResult(Status.SKIPPED, why_not) if why_not else None

    def _why_not_run(self, request: ConversionRequest) -> str:
        if not self._settings.run:
            return "copyfrom_run is off"
        unmet = [
            item
            for item in request.requires
            if not all(is_met(item, self._settings, library) for library in self._sides(request))
        ]
        return f"requires {', '.join(unmet)}" if unmet else ""

    def _shared(self, request: ConversionRequest) -> SharedVerdict:
        about = replace(request, place=NOWHERE)
        return SharedVerdict(self._sides(request), self._settings, "conversion", about)

    def _recall(self, request: ConversionRequest) -> ConversionResult | None:
        """Return the cached result, unless it is a failure that the baseline does not list."""
        result = self._shared(request).recall(ConversionResult)
        problem = result.problem if result else None
        is_new = problem and not self._reporter.is_known(request.place, request.ref, problem)
        return None if is_new else result

    def _remember(self, request: ConversionRequest, result: ConversionResult, runs: Runs) -> None:
        setups = {side.key: setup_problem(side, outcome) for side, outcome in runs.outcomes}
        for name, problem in setups.items():
            if problem:
                self._reporter.add_once(request.place, name, problem)
        if not any(setups.values()):
            self._shared(request).remember(result, [runs])
            if not result.problem:  # A failure may be chance, so its runs are not cached.
                runs.keep()


def _labelled_names(request: ConversionRequest, snippets: list[Snippet]) -> list[str]:
    """Return the libraries' names in the code, each with the label of its side's release."""
    keys, names = [top_level(name) for name in request.libraries], list[str]()
    for side, snippet in enumerate(snippets):
        by_package = {without_label(key): key for key in (*keys, keys[side])}
        names += (in_release(by_package[top_level(n)], n) for n in snippet.library_names)
    return names
