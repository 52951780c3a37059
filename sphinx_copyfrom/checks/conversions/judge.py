"""Run both sides of each conversion, and compare what they give."""

from __future__ import annotations

import ast
import contextlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from ...core.codec import digest
from ...core.findings import NOWHERE, Problem, Status, Verdict, quote, shorten
from ...core.kinds import SYNTAX
from ...core.names import top_level
from ...core.pysource import parse
from ...engine.ledger import Ledger
from ...library.description import Detail, ObjectKind
from ...library.libraries import Libraries
from ...library.library import Library
from ...library.outcome import Outcome
from ...library.worker.protocol.jobs import NetworkRefused, SetupFailed
from ...library.worker.protocol.run import Code, Result, Run, Step
from ...running import failures
from ...running.requirements import is_met
from ...running.values import Comparison
from .model import CONVERSION, ConversionRequest, ConversionResult
from .snippets import RESULT, Snippet, bound_names, read_snippet


def check_conversions(
    requests: Collection[ConversionRequest], libraries: Libraries, ledger: Ledger
) -> dict[ConversionRequest, ConversionResult]:
    return _Check(libraries, ledger).all(requests)


class _Check:
    def __init__(self, libraries: Libraries, ledger: Ledger) -> None:
        self._libraries = libraries
        self._settings = libraries.settings
        self._ledger = ledger
        self._results: dict[ConversionRequest, ConversionResult] = {}

    def all(
        self, requests: Collection[ConversionRequest]
    ) -> dict[ConversionRequest, ConversionResult]:
        readable = {r: snippets for r in requests if (snippets := self._read(r))}
        names = {
            request: [*request.libraries, *(n for s in snippets for n in s.library_names)]
            for request, snippets in readable.items()
        }
        described = self._libraries.describe(
            [n for ns in names.values() for n in ns], Detail.EXISTENCE
        )
        # The same code on several pages runs once.
        to_run: dict[ConversionRequest, list[ConversionRequest]] = defaultdict(list)
        for request, snippets in readable.items():
            found = [described[name] for name in dict.fromkeys(names[request])]
            self._ledger.require(request.place, request.ref, *found, optional=request.optional)
            free = sorted({name for snippet in snippets for name in snippet.free})
            if missing := [each.name for each in found if each.kind is ObjectKind.MISSING]:
                self._settle(request, Verdict(Status.FAILED, f"{missing[0]} does not exist"))
            elif absent := [each for each in found if each.kind is ObjectKind.UNAVAILABLE]:
                self._settle(request, Verdict(Status.SKIPPED, absent[0].why_unchecked))
            elif free:
                reason = f"it never defines {shorten(', '.join(free), 80)}"
                self._settle(request, Verdict(Status.UNVERIFIED, reason))
            elif reason := self._why_not_run(request):
                self._settle(request, Verdict(Status.SKIPPED, reason))
            elif verdict := self._recall(request):
                self._settle(request, verdict)
            else:
                to_run[replace(request, place=NOWHERE)].append(request)

        def work(group: list[ConversionRequest]) -> tuple[Verdict, list[Outcome]]:
            return self._run(group[0], readable[group[0]])

        groups = list(to_run.values())
        for group, (verdict, outcomes) in self._libraries.each(work, groups, "running conversions"):
            for library, outcome in zip(self._sides(group[0]), outcomes, strict=True):
                if broken := failures.setup_problem(library.name, outcome):
                    self._ledger.add_once(group[0].place, library.name, broken)
                else:
                    others = (o.imports for o in outcomes if len({*self._sides(group[0])}) == 1)
                    library.remember(self._key(group[0]), verdict, outcome.imports.union(*others))
            for request in group:
                self._settle(request, verdict)
        return {request: self._results[request] for request in requests}

    def _sides(self, request: ConversionRequest) -> list[Library]:
        return [self._libraries.of(name) for name in request.libraries]

    def _settle(self, request: ConversionRequest, verdict: Verdict) -> None:
        self._results[request] = ConversionResult(verdict.status, verdict.reason)
        if verdict.problem:
            self._ledger.add(request.place, request.ref, verdict.problem)
        elif verdict.status is Status.SKIPPED:
            self._ledger.skip(request.place, request.ref)

    def _read(self, request: ConversionRequest) -> list[Snippet]:
        snippets = []
        tops = [top_level(name) for name in request.libraries]
        for library, code in zip(self._sides(request), request.code, strict=True):
            defined = {library.name}
            with contextlib.suppress(SyntaxError):  # Running it will report that.
                defined |= bound_names(list(ast.walk(parse(library.settings.setup))))
            try:
                snippets.append(read_snippet(request.given, code, tops, defined))
            except SyntaxError as error:
                line = (error.text or "").strip()
                message = (
                    f"The {library.name} side of the conversion is not Python: {error.msg}\n"
                    f"{quote(line)}\nExpected Python. Mend the line, or make prose a comment."
                )
                problem = Problem(SYNTAX, message, shorten(line, 120))
                self._settle(request, Verdict(Status.FAILED, "it is not Python", problem))
                return []
        return snippets

    def _why_not_run(self, request: ConversionRequest) -> str:
        if not self._settings.run:
            return "copyfrom_run is off"
        unmet = [
            item
            for item in request.requires
            if not all(is_met(item, self._settings, library) for library in self._sides(request))
        ]
        return f"requires {', '.join(unmet)}" if unmet else ""

    def _key(self, request: ConversionRequest) -> str:
        build = self._settings
        sides = [(s.state, s.settings.setup, s.settings.isolation) for s in self._sides(request)]
        conditions = (build.timeout, build.memory_mb, build.network)
        return "conversion " + digest(replace(request, place=NOWHERE), sides, conditions)

    def _recall(self, request: ConversionRequest) -> Verdict | None:
        """Each library keeps the verdict, so that a change under either one voids it."""
        a, b = (library.recall(Verdict, self._key(request)) for library in self._sides(request))
        if a is None or a != b:
            return None
        is_new = a.problem and not self._ledger.is_known(request.place, request.ref, a.problem)
        return None if is_new else a

    def _run_side(self, library: Library, name: str, snippet: Snippet, fresh: bool) -> Outcome:
        task = Run(
            statements=(Code(snippet.code),),
            is_script=True,
            binds_library=True,
            preload=(name,) * ("." in name),
            result=RESULT,
        )
        return library.run(task, fresh=fresh)

    def _run(
        self, request: ConversionRequest, snippets: list[Snippet]
    ) -> tuple[Verdict, list[Outcome]]:
        sides = list(zip(self._sides(request), request.libraries, snippets, strict=True))
        outcomes = [self._run_side(*side, fresh=False) for side in sides]
        for index, outcome in enumerate(outcomes):
            if verdict := self._failure(request, index, snippets[index], outcome):
                return verdict, outcomes
        values = [(told := outcome.first(Result)) and told.value for outcome in outcomes]
        if request.compare == "none":
            return Verdict(Status.UNVERIFIED, "both sides ran, and were not compared"), outcomes
        if not all(outcome.finished for outcome in outcomes):
            # The page's code ended well. It was our reading of its result that crashed or hung.
            return Verdict(Status.UNVERIFIED, "both sides ran; a result cannot be read"), outcomes
        if None in values:
            return Verdict(Status.UNVERIFIED, "both sides ran, with no value to compare"), outcomes

        def compare(a: object, b: object) -> Comparison:
            return Comparison(request.rtol, request.atol).add(a, b)

        def is_random(index: int) -> bool:
            # Two forks draw the same numbers, so only a fresh interpreter can show it.
            again = self._run_side(*sides[index], fresh=True).all(Result)
            change = compare(values[index], again[0].value) if again else None
            return bool(change and (change.value or change.form))

        comparison, by_value = compare(*values), request.compare == "value"
        difference = comparison.form or (comparison.value if by_value else "")
        if difference and not comparison.form and (is_random(0) or is_random(1)):
            return Verdict(Status.UNVERIFIED, "the values are random; the shapes agree"), outcomes
        if difference:
            return _differ(request, difference), outcomes
        if comparison.opaque:
            return Verdict(Status.UNVERIFIED, f"{comparison.opaque} cannot be compared"), outcomes
        if comparison.unread and by_value:
            reason = "the shapes agree; the values are too many or cannot be read"
            return Verdict(Status.UNVERIFIED, reason), outcomes
        return Verdict(Status.VERIFIED, f"by {request.compare}"), outcomes

    def _failure(
        self, request: ConversionRequest, side: int, snippet: Snippet, outcome: Outcome
    ) -> Verdict | None:
        name, code = request.libraries[side], request.code[side]
        if outcome.first(SetupFailed):
            return Verdict(Status.SKIPPED, f"the setup for {name} fails")
        error = next((step.error for step in outcome.all(Step)), None)
        if error is None and outcome.all(Step):
            return None
        if error and failures.exception_name(error) == "NameError":
            # Such as "x = x + 1", where x only looks defined.
            return Verdict(Status.UNVERIFIED, shorten(error.text.strip(), 100))
        if error and snippet.doubtful and "builtin_function_or_method" in error.text:
            return Verdict(Status.UNVERIFIED, f"it never defines {', '.join(snippet.doubtful)}")
        if hosts := outcome.all(NetworkRefused):
            happened, advice = (
                failures.offline(hosts[0].host)[1],
                "Set copyfrom_network, or mend it.",
            )
        elif error:
            happened = f"raised {failures.exception_name(error)}"
            advice = f"{quote(error.text)}\nMend it, or say what it needs with :requires:."
        else:
            happened = failures.stopped(outcome, self._settings, self._settings.timeout)[1]
            advice = "Mend it, or raise copyfrom_timeout or copyfrom_memory_mb."
        message = f"The {name} side of the conversion {happened}:\n{quote(code)}\n{advice}"
        detail = f"{name}: {shorten(' '.join(code.split()), 120)}"
        problem = Problem(CONVERSION, outcome.without_scratch(message), detail)
        return Verdict(Status.FAILED, f"the {name} side {happened}", problem)


def _differ(request: ConversionRequest, difference: str) -> Verdict:
    lines = [f"The two sides of the conversion do not agree: {difference}."]
    for name, code in zip(request.libraries, request.code, strict=True):
        lines += [f"{name}:", quote(code)]
    lines.append("Mend the code. For random or inexact results use :compare: shape or :rtol:.")
    detail = f"differs: {shorten(' '.join(request.code[0].split()), 120)}"
    return Verdict(
        Status.FAILED, "the results differ", Problem(CONVERSION, "\n".join(lines), detail)
    )
