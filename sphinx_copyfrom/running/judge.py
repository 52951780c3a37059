"""Hold what an example did against what its docstring says."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator
from dataclasses import replace

from ..core.findings import Problem, Status, Verdict, quote, shorten
from ..core.kinds import SYNTAX, Kind
from ..core.names import top_level
from ..core.settings import LibrarySettings, Settings
from ..library.outcome import Outcome
from ..library.worker.protocol.jobs import NetworkRefused, Raised
from ..library.worker.protocol.run import Step
from . import failures
from .compare import Tolerance, agrees
from .kinds import EXAMPLE_CRASH, EXAMPLE_ERROR, EXAMPLE_OUTPUT
from .plan import Plan
from .statements import Statement

_MOST_KEPT_CHARACTERS = 4000
_MOST_DIFF_LINES = 30
#: Takes ``module.type(0.5)`` for ``0.5``, and ``module.True_`` for ``True``.
_UNWRAP = (r"\b\w++\.(?:\w++\(([^()]*+)\)|(True|False)_)", r"\1\2")


class Judge:
    def __init__(
        self, label: str, plan: Plan, outcome: Outcome, settings: Settings, library: LibrarySettings
    ) -> None:
        self._label = label
        self._plan = plan
        self._outcome = outcome
        self._settings = settings
        self._tolerance = Tolerance(library.rtol, library.atol, library.normalize)

    def verdict(self, compare: bool) -> Verdict:
        unchecked = list(self._plan.skips)
        steps, since = self._outcome.all(Step), 0
        for index, statement in enumerate(self._plan.statements):
            if index == len(steps):
                return self._stopped(statement, index)
            step, expected = steps[index], statement.expected_error
            compared = compare and not statement.uncompared
            compared &= "IGNORE_WANT" not in statement.flags.on
            if step.error and expected is None:
                return self._raised(statement, step, step.error, index)
            if not compared:
                if (statement.want or statement.more) and not statement.unseen:
                    unchecked.append("some output is not compared")
            elif step.error and expected is not None:
                if not self._same_error(expected, step.error, statement):
                    return self._differs(statement, expected, step.error.text, index, step.error)
            elif statement.want or statement.more:
                covered = steps[since : index + 1]
                whole = statement.more and self._shows(statement, covered, statement.more)
                if not whole and statement.want and not self._shows(statement, covered):
                    return self._differs(statement, statement.want, step.output, index)
                if not whole and statement.more:
                    unchecked.append("text after a blank line is not compared")
            if statement.want:
                since = index + 1
        if not self._outcome.finished:
            return self._stopped(self._plan.statements[-1], len(steps))
        reason = "; ".join(dict.fromkeys(unchecked))
        return Verdict(Status.PARTIAL if unchecked else Status.PASSED, reason)

    def _shows(self, statement: Statement, steps: list[Step], more: str = "") -> bool:
        *earlier, last = steps
        printed = "".join(step.printed for step in earlier)
        everything = "".join(step.output for step in steps)
        readings = [last.printed, last.displayed, everything]
        readings += [printed + last.output, printed + last.printed]
        # Doctest's own reading always counts; the others only if there is something in them.
        candidates = dict.fromkeys([last.output, *filter(None, readings)])
        return any(self._agrees(statement.want + more, got, statement) for got in candidates)

    def _agrees(self, want: str, got: str, statement: Statement) -> bool:
        # Under doctest, what an example defines belongs to the docstring's module.
        spellings = {got, got.replace("__main__", self._plan.description.module)}
        return any(agrees(want, text, self._tolerance, statement.flags.on) for text in spellings)

    def _same_error(self, expected: str, error: Raised, statement: Statement) -> bool:
        if not expected.strip():  # Only "Traceback …" and "...": any exception will do.
            return True
        want, got = (re.sub(r"^(?:[\w<>]++\.)++(?=\w)", "", t) for t in (expected, error.text))
        if "IGNORE_EXCEPTION_DETAIL" in statement.flags.on:
            want, got = (re.split(r"[:\n]", text)[0] for text in (want, got))
        return self._agrees(want, got, statement) or self._agrees(expected, error.text, statement)

    def _host_reached(self, index: int) -> str:
        """A host that the statement tried to reach, if it did."""
        done = 0
        for event in self._outcome.events:
            done += isinstance(event, Step)
            if isinstance(event, NetworkRefused) and done == index:
                return event.host
        return ""

    def _stopped(self, statement: Statement, index: int) -> Verdict:
        if host := self._host_reached(index):
            return self._failed(statement, *failures.offline(host))
        seconds = self._plan.timeout or self._settings.timeout
        return self._failed(statement, *failures.stopped(self._outcome, self._settings, seconds))

    def _raised(self, statement: Statement, step: Step, error: Raised, index: int) -> Verdict:
        if host := self._host_reached(index):
            return self._failed(statement, *failures.offline(host))
        evidence, name = quote(error.text), failures.exception_name(error)
        if step.syntax_line is not None:
            advice = "Expected Python. Mend the docstring, or show it with :no-run:."
            wrong = replace(statement, line=statement.line + step.syntax_line)
            return self._failed(wrong, SYNTAX, "is not Python", f"{evidence}\n{advice}")
        if error.exits:
            advice = "An example must run to its end."
            return self._failed(statement, EXAMPLE_CRASH, "exited early", f"{evidence}\n{advice}")
        advice = _ADVICE.get(name, "Mend the docstring, or the library if the example is right.")
        return self._failed(statement, EXAMPLE_ERROR, f"raised {name}", f"{evidence}\n{advice}")

    def _differs(
        self, statement: Statement, want: str, got: str, index: int, error: Raised | None = None
    ) -> Verdict:
        if host := self._host_reached(index):
            return self._failed(statement, *failures.offline(host))
        got = self._outcome.without_scratch(got)
        kind, happened = EXAMPLE_OUTPUT, "gave other output than the docstring shows"
        if error:
            kind, happened = EXAMPLE_ERROR, "raised another exception than the docstring shows"
        elif statement.expected_error is not None:
            happened = "did not raise the exception that the docstring shows"
        advice = f"Update the docstring. {self._other_cure(want, got)}"
        evidence = "\n".join(["Expected (-) and actual (+):", *_difference(want, got), advice])
        verdict = self._failed(statement, kind, happened, evidence)
        assert verdict.problem
        kept = (shorten(text, _MOST_KEPT_CHARACTERS).rstrip("\n") for text in (want, got))
        return replace(
            verdict, problem=replace(verdict.problem, expected=next(kept), actual=next(kept))
        )

    def _other_cure(self, want: str, got: str) -> str:
        library = top_level(self._plan.description.name)
        setting = f"copyfrom_libraries['{library}']"
        unwrapped = replace(self._tolerance, normalize=(*self._tolerance.normalize, _UNWRAP))
        if agrees(want, got, unwrapped):
            return (
                f"Only a type's name round a value differs: 'normalize' in {setting} can hide it."
            )
        if agrees(want, got, replace(unwrapped, atol=1e-3)):
            return f"If the floats are only inexact, set 'atol' or 'rtol' in {setting}."
        return "If the output is random, add `# may vary` to the statement."

    def _failed(self, statement: Statement, kind: Kind, happened: str, rest: str) -> Verdict:
        where = self._plan.description.locate(statement.line)
        unseen = ", in an earlier paragraph that it builds on" if statement.unseen else ""
        code = ">>> " + statement.code.replace("\n", "\n... ")
        message = f"The example of {self._label} {happened}.\nAt {where}{unseen}:\n"
        message += f"{quote(code, 8)}\n{self._outcome.without_scratch(rest)}"
        detail = shorten(" ".join(statement.code.split()), 120)
        problem = Problem(kind, message, detail, log=failures.log_tail(self._outcome))
        return Verdict(Status.FAILED, happened, problem)


_ADVICE = {
    "NameError": "Define the name in the example, or under 'setup' in copyfrom_libraries.",
    "ModuleNotFoundError": "Install it, or add `# doctest: +REQUIRES(module:name)`.",
    "ImportError": "Install what it needs, or add `# doctest: +REQUIRES(module:name)`.",
    "EOFError": "Examples have no standard input. Mend it, or add `# doctest: +SKIP('why')`.",
}


def _difference(want: str, got: str) -> Iterator[str]:
    """Both texts from just before their first difference, with that difference marked."""
    wanted, actual = want.splitlines() or ["(nothing)"], got.splitlines() or ["(nothing)"]
    pairs = enumerate(zip(wanted, actual, strict=False))
    first = next((n for n, (a, b) in pairs if a.split() != b.split()), len(wanted))
    start = max(0, min(first, len(actual)) - 3)
    # The fine comparison is cubic, so it sees only a window.
    window = [
        [shorten(line, 300) for line in lines[start : start + _MOST_DIFF_LINES // 2]]
        for lines in (wanted, actual)
    ]
    if start:
        yield f"  … {start} equal lines"
    for line in difflib.ndiff(window[0], window[1]):
        yield "  " + ("| " + line[2:] if line[0] == " " else line).rstrip()
    if max(len(wanted), len(actual)) > start + _MOST_DIFF_LINES // 2:
        yield "  … and more lines"
