"""Copy and run all the examples that the pages ask for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from .. import limits
from ..codec import digest
from ..findings import Kind, MalformedError, Problem, Status
from ..ledger import Ledger
from ..library.description import Description, ObjectKind, Want
from ..library.libraries import Libraries
from ..library.library import Library
from ..library.outcome import Outcome
from ..library.staleness import in_checkout
from . import checkout
from .failures import setup_problem
from .judge import Judge
from .lines import display
from .model import ExampleRequest, ExampleResult
from .plan import Plan
from .reference import Reference, parse_reference
from .requirements import is_met
from .selection import Examples, NoExampleError


@dataclass(frozen=True, slots=True)
class _Wish:
    """A request apart from its page. Equal wishes have one result."""

    reference: Reference
    source: bool
    no_run: str | None
    compare: bool


def check_examples(
    requests: Iterable[ExampleRequest], libraries: Libraries, ledger: Ledger
) -> dict[ExampleRequest, ExampleResult]:
    return _Check(libraries, ledger).all(requests)


class _Check:
    def __init__(self, libraries: Libraries, ledger: Ledger) -> None:
        self._libraries = libraries
        self._settings = libraries.settings
        self._ledger = ledger
        self._askers: dict[_Wish, list[ExampleRequest]] = defaultdict(list)
        self._results: dict[_Wish, ExampleResult] = {}
        self._earlier_failures: dict[_Wish, Problem] = {}
        self._conditions = cache(self._conditions_of)

    def all(self, requests: Iterable[ExampleRequest]) -> dict[ExampleRequest, ExampleResult]:
        answers = {}
        for request in requests:
            try:
                self._askers[self._wish(request)].append(request)
            except MalformedError as error:
                self._ledger.add(request.place, request.text, Problem(Kind.SYNTAX, str(error)))
                answers[request] = ExampleResult(request.text, Status.MISSING, "malformed")
        new = [wish for wish in self._askers if not self._recall(wish)]
        plans: dict[Plan, list[_Wish]] = defaultdict(list)
        for want in (Want.DOCSTRING, Want.SOURCE):
            wishes = [wish for wish in new if wish.source == (want is Want.SOURCE)]
            described = self._libraries.describe([w.reference.name for w in wishes], want)
            for wish in wishes:
                if plan := self._copy(wish, described[wish.reference.name]):
                    plans[plan].append(wish)
        self._run(plans)
        for wish, askers in self._askers.items():
            for request in askers:
                answers[request] = self._results[wish]
                self._report(request, wish, self._results[wish])
        return answers

    def _library(self, wish: _Wish) -> Library:
        return self._libraries.of(wish.reference.name)

    def _wish(self, request: ExampleRequest) -> _Wish:
        reference = parse_reference(request.text)
        if request.source and reference.selector:
            raise MalformedError(f":source: shows all of {reference.name}. Remove the selector.")
        compare = request.compare or self._libraries.of(reference.name).settings.compare
        return _Wish(reference, request.source, request.no_run, compare != "none")

    def _conditions_of(self, library: Library) -> str:
        build, own = self._settings, library.settings
        return digest(
            (build.run, build.timeout, build.memory_mb, build.network),
            (own.setup, own.namespace, own.rtol, own.atol, own.normalize, own.isolation),
        )

    def _key(self, wish: _Wish) -> str:
        options = f"{wish.source} {wish.no_run!r} {wish.compare}"
        return f"example {wish.reference} {options} {self._conditions(self._library(wish))}"

    def _recall(self, wish: _Wish) -> bool:
        library = self._library(wish)
        result = library.recall(ExampleResult, self._key(wish))
        if result is None or any(
            is_met(item, self._settings, library) != met for item, met in result.requirements
        ):
            return False
        if result.problem and result.seconds:  # It ran, and may have failed by chance.
            places = (request.place for request in self._askers[wish])
            if not all(self._ledger.is_known(p, result.ref, result.problem) for p in places):
                self._earlier_failures[wish] = result.problem
                return False
        library.files_used.add(result.file)
        self._results[wish] = replace(result, cached=True)
        return True

    def _settle(self, wish: _Wish, result: ExampleResult, imports: Iterable[str] = ()) -> None:
        self._results[wish] = result
        self._library(wish).remember(self._key(wish), result, imports)

    def _copy(self, wish: _Wish, found: Description) -> Plan | None:
        """Find the code to show. Return what is to run of it, or else settle the wish."""
        ref = str(wish.reference)
        result = ExampleResult(
            ref, Status.MISSING, file=found.file, line=found.line, qualname=found.qualname
        )
        if found.kind is ObjectKind.UNAVAILABLE:
            self._results[wish] = replace(result, status=Status.SKIPPED, reason=found.why_unchecked)
            for request in self._askers[wish]:
                self._ledger.require(request.place, ref, found)
            return None
        plan = None
        try:
            if not found.exists:
                message = found.absence if found.longest else _UNKNOWABLE.format(found.name)
                problem = Problem(Kind.MISSING_OBJECT, message, found.name)
                result = replace(result, reason="no such object", problem=problem)
            elif len(found.text) > limits.DOCSTRING_CHARACTERS:
                raise NoExampleError(_TOO_LONG.format(found.name, limits.DOCSTRING_CHARACTERS))
            elif wish.source and not found.text:
                raise NoExampleError(_NO_SOURCE.format(found.name))
            elif wish.source:
                result = _skipped(replace(result, code=found.text.rstrip()), "source is not run")
            else:
                result, plan = self._from_docstring(wish, found, result)
        except NoExampleError as error:
            problem = Problem(Kind.MISSING_EXAMPLE, str(error))
            result = replace(result, reason="no such example", problem=problem)
        if plan:
            self._results[wish] = result
        else:
            self._settle(wish, result)
        return plan

    def _from_docstring(
        self, wish: _Wish, found: Description, result: ExampleResult
    ) -> tuple[ExampleResult, Plan | None]:
        selection = Examples(found.text).select(wish.reference)
        first = selection.shown[0]
        if not selection.is_python:
            result = replace(result, code=first.code, language=first.language.lower() or "text")
            return _skipped(result, "not Python"), None
        language = "pycon" if first.has_prompts else "python"
        result = replace(result, code=display(selection.shown), language=language)
        if wish.no_run is not None:
            return _skipped(result, wish.no_run or ":no-run:"), None
        try:
            plan = Plan.of(found, selection, self._settings, self._library(wish))
        except MalformedError as error:
            message = f"In the example of {result.ref}, at {found.locate(error.line)}: {error}"
            problem = Problem(Kind.SYNTAX, message, "flag")
            return replace(result, status=Status.FAILED, reason="bad flag", problem=problem), None
        if not self._settings.run:
            return _skipped(result, "copyfrom_run is off"), None
        result = replace(result, requirements=plan.requirements)
        if not plan.statements:
            return _skipped(result, "; ".join(plan.skips) or "it has no code"), None
        return result, plan

    def _run(self, plans: dict[Plan, list[_Wish]]) -> None:
        # Two names of one object share a run.
        runs: dict[Plan, list[tuple[_Wish, Plan]]] = defaultdict(list)
        for plan, wishes in plans.items():
            anonymous = replace(plan.description, name=self._library(wishes[0]).name, preload=())
            runs[replace(plan, description=anonymous)] += [(wish, plan) for wish in wishes]
        libraries = {self._library(wishes[0]) for wishes in plans.values()}
        durations = {library: library.notes.get("seconds", {}) for library in libraries}

        def order(run: list[tuple[_Wish, Plan]]) -> tuple[object, ...]:
            # Long ones first, so that none is left to run alone. Slow ones tend to stand together
            # in the pages, so those of unknown length are shuffled, within the modules they load.
            wish, plan = run[0]
            seconds = durations[self._library(wish)].get(str(wish.reference), plan.timeout)
            return -int(seconds), plan.description.preload, -seconds, digest(wish.reference)

        def work(run: list[tuple[_Wish, Plan]]) -> Outcome:
            return run[0][1].run(self._library(run[0][0]))

        ordered = sorted(runs.values(), key=order)
        for run, outcome in self._libraries.each(work, ordered, "running examples"):
            for wish, plan in run:
                self._judge(wish, plan, outcome)
                if outcome.seconds > _WORTH_NOTING_SECONDS:
                    durations[self._library(wish)][str(wish.reference)] = round(outcome.seconds, 1)
        for library, seconds in durations.items():
            library.notes.put("seconds", seconds)

    def _judge(self, wish: _Wish, plan: Plan, outcome: Outcome) -> None:
        library, copied = self._library(wish), self._results[wish]
        if broken := setup_problem(library.name, outcome):
            self._results[wish] = _skipped(copied, "the library's setup fails")
            for request in self._askers[wish]:
                self._ledger.add_once(request.place, library.name, broken)
            return
        judge = Judge(copied.ref, plan, outcome, self._settings, library.settings)
        verdict = judge.verdict(wish.compare)
        problem, earlier = verdict.problem, self._earlier_failures.get(wish)
        if problem and earlier and _gist(problem) == _gist(earlier):
            problem = earlier  # So that a second build warns in the same words.
        result = replace(copied, status=verdict.status, reason=verdict.reason, problem=problem)
        seconds = max(0.001, round(outcome.seconds, 3))
        self._settle(wish, replace(result, seconds=seconds), outcome.imports)

    def _report(self, request: ExampleRequest, wish: _Wish, result: ExampleResult) -> None:
        problem, library = result.problem, self._library(wish)
        if result.status is Status.SKIPPED or not all(met for _, met in result.requirements):
            self._ledger.skip(request.place, result.ref)
        if problem and problem.kind is Kind.MISSING_EXAMPLE:
            original = in_checkout(library, result.file)
            if original and checkout.has_example(original, result.qualname, wish.reference):
                problem = replace(problem, message=f"{problem.message}\n{_STALE}")
            where = f"{result.file}:{result.line}" if result.line else result.file
            problem = self._ledger.looked_in(problem, library.name, where)
        elif problem and problem.kind is Kind.MISSING_OBJECT:
            problem = self._ledger.looked_in(problem, library.name, "")
        if problem:
            self._ledger.add(request.place, result.ref, problem)
        if result.code and request.emphasized > (length := result.code.count("\n") + 1):
            message = _PAST_THE_END.format(request.emphasized, result.ref, length)
            self._ledger.add(request.place, result.ref, Problem(Kind.SYNTAX, message, "emphasize"))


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
