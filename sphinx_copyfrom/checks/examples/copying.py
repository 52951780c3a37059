"""Copy and run all the examples that the pages ask for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from ...core import limits
from ...core.codec import digest
from ...core.findings import MalformedError, Problem, Status
from ...core.kinds import MISSING_OBJECT, SYNTAX
from ...engine.check import Context
from ...library.description import Description, Detail, ObjectKind
from ...library.library import Library
from ...library.outcome import Outcome
from ...library.staleness import in_checkout
from ...running.failures import setup_problem
from ...running.judge import Judge
from ...running.kinds import MISSING_EXAMPLE
from ...running.lines import display
from ...running.plan import Plan
from ...running.reference import Reference, parse_reference
from ...running.requirements import is_met
from ...running.selection import Examples, NoExampleError
from . import checkout
from .model import ExampleRequest, ExampleResult


@dataclass(frozen=True, slots=True)
class _Excerpt:
    """A request apart from its page. Equal excerpts have one result."""

    reference: Reference
    source: bool
    no_run: str | None
    compare: bool


def check_examples(
    requests: Iterable[ExampleRequest], context: Context
) -> dict[ExampleRequest, ExampleResult]:
    return _Check(context).all(requests)


class _Check:
    def __init__(self, context: Context) -> None:
        self._libraries = context.libraries
        self._skips = context.skips
        self._settings = context.settings
        self._ledger = context.ledger
        self._askers: dict[_Excerpt, list[ExampleRequest]] = defaultdict(list)
        self._results: dict[_Excerpt, ExampleResult] = {}
        self._earlier_failures: dict[_Excerpt, Problem] = {}
        self._conditions = cache(self._conditions_of)

    def all(self, requests: Iterable[ExampleRequest]) -> dict[ExampleRequest, ExampleResult]:
        answers = {}
        for request in requests:
            try:
                self._askers[self._excerpt(request)].append(request)
            except MalformedError as error:
                self._ledger.add(request.place, request.text, Problem(SYNTAX, str(error)))
                answers[request] = ExampleResult(request.text, Status.MISSING, "malformed")
        new = [excerpt for excerpt in self._askers if not self._recall(excerpt)]
        plans: dict[Plan, list[_Excerpt]] = defaultdict(list)
        for want in (Detail.DOCSTRING, Detail.SOURCE):
            excerpts = [excerpt for excerpt in new if excerpt.source == (want is Detail.SOURCE)]
            described = self._libraries.describe([w.reference.name for w in excerpts], want)
            for excerpt in excerpts:
                if plan := self._copy(excerpt, described[excerpt.reference.name]):
                    plans[plan].append(excerpt)
        self._run(plans)
        for excerpt, askers in self._askers.items():
            for request in askers:
                answers[request] = self._results[excerpt]
                self._report(request, excerpt, self._results[excerpt])
        return answers

    def _library(self, excerpt: _Excerpt) -> Library:
        return self._libraries.of(excerpt.reference.name)

    def _excerpt(self, request: ExampleRequest) -> _Excerpt:
        reference = parse_reference(request.text)
        if request.source and reference.selector:
            raise MalformedError(f":source: shows all of {reference.name}. Remove the selector.")
        compare = request.compare or self._libraries.of(reference.name).settings.compare
        no_run = self._skips.why(request.place, reference.name) or request.no_run
        return _Excerpt(reference, request.source, no_run, compare != "none")

    def _conditions_of(self, library: Library) -> str:
        build, own = self._settings, library.settings
        return digest(
            (build.run, build.timeout, build.memory_mb, build.network),
            (own.setup, own.namespace, own.rtol, own.atol, own.normalize, own.isolation),
        )

    def _key(self, excerpt: _Excerpt) -> str:
        options = f"{excerpt.source} {excerpt.no_run!r} {excerpt.compare}"
        return f"example {excerpt.reference} {options} {self._conditions(self._library(excerpt))}"

    def _recall(self, excerpt: _Excerpt) -> bool:
        library = self._library(excerpt)
        result = library.recall(ExampleResult, self._key(excerpt))
        if result is None or any(
            is_met(item, self._settings, library) != met for item, met in result.requirements
        ):
            return False
        if result.problem and result.seconds:  # It ran, and may have failed by chance.
            places = (request.place for request in self._askers[excerpt])
            if not all(self._ledger.is_known(p, result.ref, result.problem) for p in places):
                self._earlier_failures[excerpt] = result.problem
                return False
        library.files_used.add(result.file)
        self._results[excerpt] = replace(result, cached=True)
        return True

    def _settle(
        self, excerpt: _Excerpt, result: ExampleResult, imports: Iterable[str] = ()
    ) -> None:
        self._results[excerpt] = result
        self._library(excerpt).remember(self._key(excerpt), result, imports)

    def _copy(self, excerpt: _Excerpt, found: Description) -> Plan | None:
        """Find the code to show. Return what is to run of it, or else settle the excerpt."""
        ref = str(excerpt.reference)
        result = ExampleResult(
            ref, Status.MISSING, file=found.file, line=found.line, qualname=found.qualname
        )
        if found.kind is ObjectKind.UNAVAILABLE:
            self._results[excerpt] = replace(
                result, status=Status.SKIPPED, reason=found.why_unchecked
            )
            for request in self._askers[excerpt]:
                self._ledger.require(request.place, ref, found)
            return None
        plan = None
        try:
            if not found.exists:
                message = found.absence if found.longest else _UNKNOWABLE.format(found.name)
                problem = Problem(MISSING_OBJECT, message, found.name)
                result = replace(result, reason="no such object", problem=problem)
            elif len(found.text) > limits.DOCSTRING_CHARACTERS:
                raise NoExampleError(_TOO_LONG.format(found.name, limits.DOCSTRING_CHARACTERS))
            elif excerpt.source and not found.text:
                raise NoExampleError(_NO_SOURCE.format(found.name))
            elif excerpt.source:
                result = _skipped(replace(result, code=found.text.rstrip()), "source is not run")
            else:
                result, plan = self._from_docstring(excerpt, found, result)
        except NoExampleError as error:
            problem = Problem(MISSING_EXAMPLE, str(error))
            result = replace(result, reason="no such example", problem=problem)
        if plan:
            self._results[excerpt] = result
        else:
            self._settle(excerpt, result)
        return plan

    def _from_docstring(
        self, excerpt: _Excerpt, found: Description, result: ExampleResult
    ) -> tuple[ExampleResult, Plan | None]:
        selection = Examples(found.text).select(excerpt.reference)
        first = selection.shown[0]
        if not selection.is_python:
            result = replace(result, code=first.code, language=first.language.lower() or "text")
            return _skipped(result, "not Python"), None
        language = "pycon" if first.has_prompts else "python"
        result = replace(result, code=display(selection.shown), language=language)
        if excerpt.no_run is not None:
            return _skipped(result, excerpt.no_run or ":no-run:"), None
        try:
            plan = Plan.of(found, selection, self._settings, self._library(excerpt))
        except MalformedError as error:
            message = f"In the example of {result.ref}, at {found.locate(error.line)}: {error}"
            problem = Problem(SYNTAX, message, "flag")
            return replace(result, status=Status.FAILED, reason="bad flag", problem=problem), None
        if not self._settings.run:
            return _skipped(result, "copyfrom_run is off"), None
        result = replace(result, requirements=plan.requirements)
        if not plan.statements:
            return _skipped(result, "; ".join(plan.skips) or "it has no code"), None
        return result, plan

    def _run(self, plans: dict[Plan, list[_Excerpt]]) -> None:
        # Two names of one object share a run.
        runs: dict[Plan, list[tuple[_Excerpt, Plan]]] = defaultdict(list)
        for plan, excerpts in plans.items():
            anonymous = replace(plan.description, name=self._library(excerpts[0]).name, preload=())
            runs[replace(plan, description=anonymous)] += [(excerpt, plan) for excerpt in excerpts]
        libraries = {self._library(excerpts[0]) for excerpts in plans.values()}
        durations = {library: library.notes.get("seconds", {}) for library in libraries}

        def order(run: list[tuple[_Excerpt, Plan]]) -> tuple[object, ...]:
            # Long ones first, so that none is left to run alone. Slow ones tend to stand together
            # in the pages, so those of unknown length are shuffled, within the modules they load.
            excerpt, plan = run[0]
            seconds = durations[self._library(excerpt)].get(str(excerpt.reference), plan.timeout)
            return -int(seconds), plan.description.preload, -seconds, digest(excerpt.reference)

        def work(run: list[tuple[_Excerpt, Plan]]) -> Outcome:
            return run[0][1].run(self._library(run[0][0]))

        ordered = sorted(runs.values(), key=order)
        for run, outcome in self._libraries.each(work, ordered, "running examples"):
            for excerpt, plan in run:
                self._judge(excerpt, plan, outcome)
                if outcome.seconds > _WORTH_NOTING_SECONDS:
                    durations[self._library(excerpt)][str(excerpt.reference)] = round(
                        outcome.seconds, 1
                    )
        for library, seconds in durations.items():
            library.notes.put("seconds", seconds)

    def _judge(self, excerpt: _Excerpt, plan: Plan, outcome: Outcome) -> None:
        library, copied = self._library(excerpt), self._results[excerpt]
        if broken := setup_problem(library.name, outcome):
            self._results[excerpt] = _skipped(copied, "the library's setup fails")
            for request in self._askers[excerpt]:
                self._ledger.add_once(request.place, library.name, broken)
            return
        judge = Judge(copied.ref, plan, outcome, self._settings, library.settings)
        verdict = judge.verdict(excerpt.compare)
        problem, earlier = verdict.problem, self._earlier_failures.get(excerpt)
        if problem and earlier and _gist(problem) == _gist(earlier):
            problem = earlier  # So that a second build warns in the same words.
        result = replace(copied, status=verdict.status, reason=verdict.reason, problem=problem)
        seconds = max(0.001, round(outcome.seconds, 3))
        self._settle(excerpt, replace(result, seconds=seconds), outcome.imports)

    def _report(self, request: ExampleRequest, excerpt: _Excerpt, result: ExampleResult) -> None:
        problem, library = result.problem, self._library(excerpt)
        if result.status is Status.SKIPPED or not all(met for _, met in result.requirements):
            self._ledger.skip(request.place, result.ref)
        if problem and problem.kind == MISSING_EXAMPLE:
            original = in_checkout(library, result.file)
            if original and checkout.has_example(original, result.qualname, excerpt.reference):
                problem = replace(problem, message=f"{problem.message}\n{_STALE}")
            where = f"{result.file}:{result.line}" if result.line else result.file
            problem = self._ledger.looked_in(problem, library.name, where)
        elif problem and problem.kind == MISSING_OBJECT:
            problem = self._ledger.looked_in(problem, library.name, "")
        if problem:
            self._ledger.add(request.place, result.ref, problem)
        if result.code and request.emphasized > (length := result.code.count("\n") + 1):
            message = _PAST_THE_END.format(request.emphasized, result.ref, length)
            self._ledger.add(request.place, result.ref, Problem(SYNTAX, message, "emphasize"))


_WORTH_NOTING_SECONDS = 0.2
_UNKNOWABLE = (
    "{} cannot be reached by importing: it belongs to an instance.\n"
    "Name the class that defines it instead."
)
_TOO_LONG = "The docstring of {} is longer than the limit of {:,} characters.\nShorten it."
_NO_SOURCE = "{} has no Python source to show.\nRemove :source:, or name a function or a class."
_STALE = "The source checkout has this example, so the install is stale: install it again."
_PAST_THE_END = (
    ":emphasize-lines: names line {}, but the example of {} has {}.\nCorrect the option."
)


def _skipped(result: ExampleResult, reason: str) -> ExampleResult:
    return replace(result, status=Status.SKIPPED, reason=reason)


def _gist(problem: Problem) -> str:
    return re.sub(r"0x[0-9a-fA-F]+", "", problem.message)
