"""Run both sides of one conversion, and compare what they give."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from ...core import limits
from ...core.names import without_label
from ...examples import failures
from ...library.library import Library
from ...library.outcome import Outcome
from ...library.private_inputs import withheld
from ...model.findings import Problem, Status, cause_in, quote, shorten
from ...model.settings import Settings
from ...worker.protocol.jobs import NetworkRefused, Raised, SetupFailed, WriteRefused
from ...worker.protocol.replay import Replay, Trial, Tried
from ...worker.protocol.run import Code, Confirmed, FinalValue, Run, Step
from ..calls.last_value import RESULT
from ..calls.runs import Runs
from ..calls.snippets import Snippet
from ..calls.values import ValueComparison
from ..model.conversion import CONVERSION, UNBOUND_CALL, ConversionRequest, ConversionResult
from ..model.result import Behavior

_NUMBER = re.compile(r"(-?\d+\.\d*(?:e[-+]?\d+)?|-?\d+(?:e[-+]?\d+)?)")
_NO_FILE = re.compile(r"No such file|\bfile(?:name)? \S+ does not exist")
_ELIDED = re.compile(r"missing \d+ required positional argument")


def _unverified(reason: str, behavior: Behavior = Behavior.UNTRIED) -> ConversionResult:
    return ConversionResult(Status.UNVERIFIED, reason, behavior=behavior)


@dataclass(frozen=True)
class ConversionJudge:
    """Runs and compares the two sides of one conversion."""

    request: ConversionRequest
    libraries: Sequence[Library]
    snippets: Sequence[Snippet]
    settings: Settings
    runs: Runs

    def result(self) -> ConversionResult:
        """Run both sides, and compare them as ``:compare:`` asks."""
        outcomes = [self._run(side) for side in (0, 1)]
        for side, outcome in enumerate(outcomes):
            if failed := self._failure(side, outcome):
                return failed
        if self.request.compare == "none":
            return _unverified("both sides ran, and were not compared")
        if self.request.compare == "raises":
            return self._both_raise([outcome.all(Step)[-1].error for outcome in outcomes])
        if self.request.compare == "output":
            return self._by_output([outcome.all(Step)[-1].output for outcome in outcomes])
        if not all(outcome.finished for outcome in outcomes):
            # The page's code ended well. It was our reading of its result that crashed or hung.
            return _unverified("both sides ran; a result cannot be read")
        finals = [outcome.first(FinalValue) for outcome in outcomes]
        values = [final.value if final else None for final in finals]
        if None in values:
            return _unverified("both sides ran, with no value to compare")
        return self._by_value(values)

    def showable(self, result: ConversionResult) -> ConversionResult:
        """Return the result without what the runs gave, if that depends on private inputs."""
        marks = (outcome.first(Confirmed) for _, outcome in self.runs.outcomes)
        causes = next((mark.causes for mark in marks if mark and mark.causes), "")
        if not causes:
            return result
        message = f"The conversion fails.\n{self.request.quoted}\n{withheld(causes)}"
        problem = result.problem and replace(result.problem, message=message)
        return replace(result, reason="it rests on a private input", problem=problem)

    def _preload(self, side: int) -> tuple[str, ...]:
        name = without_label(self.request.libraries[side])
        return (name,) if "." in name else ()

    def _statements(self, side: int) -> tuple[Code, ...]:
        snippet = self.snippets[side]
        if self.request.compare not in ("output", "raises"):
            return (Code(snippet.code),)
        # What the given part prints or raises does not count for the side.
        return Code(snippet.given or "pass"), Code(self.request.code[side], observed=True)

    def _run(self, side: int) -> Outcome:
        task = Run(
            statements=self._statements(side),
            is_script=True,
            binds_library=True,
            preload=self._preload(side),
            result=RESULT,
        )
        return self.runs.of(self.libraries[side], task)

    def _compare(self, a: Any, b: Any) -> ValueComparison:
        request = self.request
        comparison = ValueComparison(request.rtol, request.atol, is_loose=request.kinds == "loose")
        is_unordered = request.compare == "unordered"
        return comparison.add_unordered(a, b) if is_unordered else comparison.add(a, b)

    def _by_value(self, values: list[Any]) -> ConversionResult:
        comparison, by_value = self._compare(*values), self.request.compare != "shape"
        difference = comparison.form or (comparison.value if by_value else "")
        if difference and not comparison.form and any(map(self._is_random, (0, 1), values)):
            return _unverified("the values are random; the shapes agree", Behavior.SHAPE)
        if difference:
            advice = "For random or inexact results use :compare: shape or :rtol:."
            if re.search(r"\((int|float)\) against .*\((?!\1)(?:int|float)\)", comparison.form):
                advice = "If integers may stand for floats here, use :kinds: loose."
            elif self._is_reordered(values):
                advice = "If the order does not matter, use :compare: unordered."
            return self._differ(difference, advice)
        if comparison.opaque:
            reason = f"{comparison.opaque} cannot be compared"
            return ConversionResult(Status.UNVERIFIED, reason, lacks_input=True)
        if comparison.unread and by_value:
            reason = "the shapes agree; the values are too many or cannot be read"
            return _unverified(reason, Behavior.SHAPE)
        return self._verified(Behavior.AGREES if by_value else Behavior.SHAPE)

    def _is_reordered(self, values: list[Any]) -> bool:
        comparison = ValueComparison(self.request.rtol, self.request.atol)
        return not comparison.add_unordered(*values).difference

    def _is_random(self, side: int, value: Any) -> bool:
        """Return whether a side's value changes when the side runs twice with new seeds.

        Two forks draw the same numbers, so the side runs as a replay does.
        """
        trial = Trial((), (self.snippets[side].program,))
        most = limits.VALUE_ELEMENTS
        task = Replay(trials=(trial,), preload=self._preload(side), times=2, max_elements=most)
        tried = self.runs.of(self.libraries[side], task).first(Tried)
        if not tried or tried.refusal:
            return False
        results = [tried.result, *(tried.again or ())[:1]]
        return any(self._compare(value, result).difference for result in results)

    def _by_output(self, texts: list[str]) -> ConversionResult:
        if not any(text.strip() for text in texts):
            return _unverified("both sides ran, and printed nothing")
        lines = zip_longest(*(text.strip("\n").split("\n") for text in texts))
        for number, (a, b) in enumerate(lines, 1):
            if self._compare(_words_and_numbers(a), _words_and_numbers(b)).difference:
                shown = (
                    shorten(repr(line), 100) if line is not None else "none" for line in (a, b)
                )
                difference = f"line {number} of the output is {' against '.join(shown)}"
                return self._differ(difference, "To compare results instead, drop :compare:.")
        return self._verified(Behavior.AGREES)

    def _both_raise(self, errors: list[Raised | None]) -> ConversionResult:
        if not any(errors):
            return self._differ("neither raises", "Under :compare: raises both sides must raise.")
        for side, (name, error) in enumerate(zip(self.request.libraries, errors, strict=True)):
            if not error:
                advice = "Under :compare: raises both sides must raise."
                return self._differ(f"the {name} side does not raise", advice)
            if "TypeError" in error.classes and re.search(UNBOUND_CALL, error.text):
                difference = f"a call on the {name} side does not bind ({cause_in(error.text)})"
                return self._differ(difference, "Give it arguments that it takes.")
            if (expected := self.request.exception_of(side)) not in error.classes:
                raised = failures.exception_name(error)
                difference = f"the {name} side raises {raised}, which is no {expected}"
                return self._differ(difference, "Or correct the name after :compare: raises.")
        return self._verified(Behavior.AGREES)

    def _verified(self, behavior: Behavior) -> ConversionResult:
        return ConversionResult(Status.VERIFIED, self.request.verified_by, behavior=behavior)

    def _differ(self, difference: str, advice: str) -> ConversionResult:
        lines = [
            f"The two sides of the conversion do not agree: {difference}.",
            self.request.quoted,
        ]
        detail = f"differs: {shorten(' '.join(self.request.code[0].split()), 120)}"
        problem = Problem(
            CONVERSION,
            "\n".join([*lines, f"Fix the code. {advice}"]),
            detail,
            cause="the two sides do not agree",
        )
        return ConversionResult(Status.FAILED, "the results differ", problem, Behavior.DIFFERS)

    def _failure(self, side: int, outcome: Outcome) -> ConversionResult | None:
        """Return the result if a side failed to run, or else None."""
        name, code = self.request.libraries[side], self.request.code[side]
        if outcome.first(SetupFailed):
            return ConversionResult(Status.SKIPPED, f"the setup for {name} fails")
        steps = outcome.all(Step)
        refusal = outcome.first(NetworkRefused) or outcome.first(WriteRefused)
        error = steps[-1].error if steps else None
        if error and (reason := self._missing_input(side, error)):
            return ConversionResult(Status.UNVERIFIED, reason, lacks_input=True)
        is_expected = self.request.compare == "raises" and not refusal
        if len(steps) == len(self._statements(side)) and (error is None or is_expected):
            return None
        if refusal:
            happened = failures.refused(refusal)[1]
            advice = "Fix it, or allow that with copyfrom_network or copyfrom_writable."
        elif error:
            happened = f"raised {failures.exception_name(error)}"
            advice = f"{quote(error.text)}\nFix it, or say what it needs with :requires:."
        else:
            happened = failures.stopped(outcome, self.settings, self.settings.timeout)[1]
            advice = "Fix it, or raise copyfrom_timeout or copyfrom_memory_mb."
        message = f"The {name} side of the conversion {happened}:\n{quote(code)}\n{advice}"
        detail = f"{name}: {shorten(' '.join(code.split()), 120)}"
        cause = cause_in(outcome.without_scratch(error.text)) if error and not refusal else happened
        problem = Problem(CONVERSION, outcome.without_scratch(message), detail, cause=cause)
        return ConversionResult(Status.FAILED, f"the {name} side {happened}", problem)

    def _missing_input(self, side: int, error: Raised) -> str:
        """Return why an error only shows that the code lacks input, or else an empty string."""
        if failures.exception_name(error) == "NameError":
            return shorten(error.text.strip(), 100)  # In "x = x + 1", x only looks defined.
        if self.request.may_elide and side == 0 and _ELIDED.search(error.text):
            return "it leaves out required arguments"
        if self.request.may_elide and side == 0 and _NO_FILE.search(error.text):
            return "it reads a file that it never makes"
        doubtful = self.snippets[side].doubtful
        if doubtful and "builtin_function_or_method" in error.text:
            return f"it never defines {', '.join(doubtful)}"
        return ""


def _words_and_numbers(line: str | None) -> list[object]:
    """Split a line of output so that its numbers compare within the tolerances."""
    return [
        part if index % 2 == 0 else _number(part)
        for index, part in enumerate(_NUMBER.split(line.rstrip()) if line is not None else ())
    ]


def _number(text: str) -> object:
    if "." in text or "e" in text:
        return float(text)
    # 007 is not what 7 prints, and Python refuses to read a very long integer.
    return int(text) if len(text) < 100 and str(int(text)) == text else text
