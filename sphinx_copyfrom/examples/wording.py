"""Write the finding for what went wrong in an example."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace

from ..library.outcome import Outcome
from ..library.private_inputs import withheld
from ..model.findings import MalformedError, Problem, RaisedError, Status, cause_in, quote, shorten
from ..model.kinds import SYNTAX, Kind
from ..worker.protocol.jobs import Raised
from ..worker.protocol.run import HiddenFailed, Step
from . import failures
from .compare import difference
from .compare.output import Tolerance, agrees
from .compare.tracebacks import same_class
from .fix.corrections import MOST_LINES
from .fix.prose import lost_prose
from .kinds import EXAMPLE_CRASH, EXAMPLE_DEPRECATED, EXAMPLE_ERROR, EXAMPLE_OUTPUT
from .matching import WrongOutput
from .planning import Plan
from .session import Correction, Example, Result, Role
from .statements import Statement

#: Further faults are named by their line alone.
_MOST_SHOWN = 20
#: Takes ``module.type(0.5)`` for ``0.5``, and ``module.True_`` for ``True``.
_UNWRAP = (r"\b\w++\.(?:\w++\(([^()]*+)\)|(True|False)_)", r"\1\2")
_ANY_MESSAGE = "If only its class matters, add `# doctest: +IGNORE_EXCEPTION_DETAIL`."


@dataclass(frozen=True)
class Fault:
    """What went wrong in one statement, and what to do about it."""

    statement: Statement
    kind: Kind
    happened: str
    advice: str
    evidence: str = ""
    mismatch: WrongOutput | None = None
    undefined: tuple[str, ...] = ()
    correction: Correction | None = None
    raised: RaisedError | None = None


def unreadable(example: Example, error: MalformedError) -> Result:
    """Return the failed result of an example that cannot be parsed."""
    origin = example.origin
    message = f"In t{origin.subject[1:]}, at {origin.locate(error.line)}: {error}"
    problem = Problem(SYNTAX, message, detail_of(example.detail_at(error.line)))
    return Result(Status.FAILED, "bad flag", problem, error.line)


def detail_of(code: str) -> str:
    """Return the text by which a baseline identifies a statement."""
    return shorten(" ".join(code.split()), 120)


class Wording:
    """Describes the faults of one example, and joins them into one finding."""

    def __init__(self, example: Example, plan: Plan, outcome: Outcome) -> None:
        self._example = example
        self._origin = example.origin
        self._noun = example.origin.noun
        self._rules = plan.rules
        self._dialect = plan.dialect
        self._outcome = outcome

    def raised(self, statement: Statement, step: Step, error: Raised) -> Fault:
        """Return the fault of a statement that raised an unexpected exception."""
        evidence, name = quote(error.text), failures.exception_name(error)
        line = step.error_line if step.syntax_line is None else step.syntax_line
        if statement.is_whole:
            code = statement.code.split("\n")[line:] or [statement.code]
            statement = replace(statement, code=code[0].strip(), line=statement.line + line)
        elif step.syntax_line is not None:
            statement = replace(statement, line=statement.line + line)
        if step.syntax_line is not None:
            advice = f"Expected Python. Fix the {self._noun}, or add a copyfrom-skip."
            return Fault(statement, SYNTAX, "is not Python", advice, evidence)
        if error.exits:
            advice = "An example must run to its end."
            return Fault(statement, EXAMPLE_CRASH, "exited early", advice, evidence)
        advice = (
            self._dialect.advice(name)
            or f"Fix the {self._noun}, or the library if the example is right."
        )
        happened = f"raised {name}"
        frame = self._outcome.without_scratch(error.frame)
        if os.path.isabs(frame):  # The example's own code has no such path.
            evidence += f"\nRaised at {os.path.basename(frame)}"
        fault = Fault(statement, EXAMPLE_ERROR, happened, advice, evidence)
        return replace(fault, undefined=step.undefined, raised=self._raised(error))

    def hidden(self, failed: HiddenFailed) -> Fault:
        """Return the fault of hidden code that the project's runner runs with the example."""
        line = failed.line - self._origin.line_of(0)
        statement = Statement(failed.source.strip("\n"), line, is_whole=True)
        happened = f"goes with hidden code that raised {failures.exception_name(failed.error)}"
        advice = "Fix that code, which the project's own runner runs too."
        fault = Fault(statement, EXAMPLE_ERROR, happened, advice, quote(failed.error.text))
        return replace(fault, raised=self._raised(failed.error))

    def _raised(self, error: Raised) -> RaisedError:
        return failures.read_error(self._outcome.without_scratch(error.text))

    def deprecated(self, statement: Statement, step: Step) -> Fault | None:
        """Return the fault of a statement that uses something deprecated.

        Return None if the page shows the warning, or is about the deprecated thing itself.
        """
        origin = self._origin
        if not step.deprecation or statement.unseen or self._example.is_history:
            return None
        *_, owner, name = ["", *origin.name.partition(":")[0].split(".")]
        documented = {name, owner} if owner[:1].isupper() else {name}
        uses_documented = not documented.isdisjoint(re.findall(r"\w+", statement.code))
        if (
            uses_documented
            or "deprecated::" in origin.text
            or "Warning" in statement.want
            or statement.may_warn
        ):
            return None
        happened, evidence = "uses something that is deprecated", quote(step.deprecation)
        return Fault(statement, EXAMPLE_DEPRECATED, happened, EXAMPLE_DEPRECATED.cure, evidence)

    def differs(self, mismatch: WrongOutput, step: Step) -> Fault:
        """Return the fault of a statement whose output or exception is not the expected one."""
        mismatch = replace(mismatch, got=self._outcome.without_scratch(mismatch.got))
        statement, shows = mismatch.statement, f"the {self._noun} shows"
        kind, happened, advice = EXAMPLE_OUTPUT, f"gave other output than {shows}", ""
        if mismatch.raised and not mismatch.want:
            kind, happened = EXAMPLE_ERROR, f"raised, but {shows} a traceback with no exception"
            advice = "End the traceback with the exception's line, as in `ValueError: ...`."
        elif mismatch.raised:
            kind, happened = EXAMPLE_ERROR, f"raised another exception than {shows}"
            advice = f"Update the {self._noun}, or fix the library if the example is right."
            if step.undefined:
                advice = self._dialect.advice("NameError")
            elif same_class(mismatch.want, mismatch.got) and not self._rules.has_checker:
                advice += f"\n{_ANY_MESSAGE}"
        elif statement.expected_error is not None and not step.error:
            happened = f"did not raise the exception that {shows}"
        return Fault(statement, kind, happened, advice, "", mismatch, step.undefined)

    def withheld(self, fault: Fault, causes: str) -> Fault:
        """Return the fault without any text that the run has given."""
        happened = "raised an exception" if fault.kind == EXAMPLE_ERROR else fault.happened
        advice = f"Run it yourself to see that, and correct the {self._noun}."
        evidence = withheld(causes)
        return Fault(fault.statement, fault.kind, happened, advice, evidence)

    def failed(self, faults: list[Fault], has_written: bool = False) -> Result:
        """Return the failed result that reports the faults, with the kind of the first.

        If ``has_written``, the finding includes the log, which covers all the session's examples.
        """
        first, origin = faults[0], self._origin
        if first.mismatch and first.statement.bad_flag:
            return unreadable(self._example, MalformedError(*first.statement.bad_flag))
        subject = origin.subject.replace("The example", self._example.title or "The example")
        consequence = ", so its group was not run" if self._example.role is Role.SETUP else ""
        lines = [f"{subject} {first.happened}{consequence}."]
        advice = []
        for fault in faults[:_MOST_SHOWN]:
            statement = fault.statement
            unseen = ", in an earlier paragraph that it builds on" if statement.unseen else ""
            at = f"{origin.locate(statement.line)}{unseen}"
            lines.append(f"At {at}:" if fault is first else f"At {at}, it also {fault.happened}:")
            prompted = ">>> " + statement.code.replace("\n", "\n... ")
            is_bare = statement.is_whole or statement.output_prefix
            lines.append(quote(statement.code if is_bare else prompted, 8))
            lines += self._evidence(fault)
            advice.append(fault.advice or self._output_advice(fault))
        if rest := [origin.locate(fault.statement.line) for fault in faults[_MOST_SHOWN:]]:
            lines.append(shorten(f"And {len(rest)} more, at {', '.join(rest)}.", 2000))
        message = self._outcome.without_scratch("\n".join([*lines, *dict.fromkeys(advice)]))
        (kind, detail), *further = (
            (fault.kind, detail_of(fault.statement.within or fault.statement.code))
            for fault in faults
        )
        log = failures.log_tail(self._outcome) if has_written else ""
        raised = tuple(fault.raised for fault in faults if fault.raised)
        cause = cause_in(first.raised.text) if first.raised else f"the example {first.happened}"
        cause = self._outcome.without_scratch(cause)
        problem = Problem(
            kind, message, detail, log=log, further=tuple(further), cause=cause, raised=raised
        )
        if mismatch := first.mismatch:
            expected, actual = difference.excerpts(*self._compared(mismatch))
            problem = replace(problem, expected=expected, actual=actual)
        undefined = tuple(dict.fromkeys(name for fault in faults for name in fault.undefined))
        line = first.statement.line
        setting = self._dialect.setup_setting
        return Result(
            Status.FAILED, first.happened, problem, line, undefined=undefined, setup_setting=setting
        )

    def _compared(self, mismatch: WrongOutput) -> tuple[str, str, Tolerance, frozenset[str], bool]:
        rules, flags = self._rules, mismatch.statement.flags.on
        return mismatch.want, mismatch.got, rules.tolerance, flags, rules.exact

    def _evidence(self, fault: Fault) -> list[str]:
        if fault.mismatch is None:
            return [fault.evidence] if fault.evidence else []
        return ["Expected (-) and actual (+):", *difference.marked(*self._compared(fault.mismatch))]

    def _output_advice(self, fault: Fault) -> str:
        """Return the advice for wrong output, naming a setting or flag if one would accept it."""
        assert fault.mismatch
        want, got, rules = fault.mismatch.want, fault.mismatch.got, self._rules
        update, setting = f"Update the {self._noun}.", failures.settings_of(rules.library)
        if fault.statement.is_whole and not want:
            is_test = not self._example.title
            return "Add a testoutput after it." if is_test else "Such code must print nothing."
        if not rules.is_lenient:
            return f"{update} If the output is random, add `# doctest: +IGNORE_OUTPUT`."
        unwrapped = replace(rules.tolerance, normalize=(*rules.tolerance.normalize, _UNWRAP))
        if agrees(want, got, unwrapped):
            cure = (
                f"Only a type's name round a value differs: 'normalize' in {setting} can hide it."
            )
        elif agrees(want, got, replace(unwrapped, atol=1e-3)):
            cure = f"If the floats are only inexact, set 'atol' or 'rtol' in {setting}."
        elif agrees(want, got, rules.tolerance, frozenset({"ELLIPSIS", "NORMALIZE_WHITESPACE"})):
            cure = (
                "Line breaks count, and so does white space in a string, "
                "unless you add `# doctest: +NORMALIZE_WHITESPACE`."
            )
        elif fault.statement.expected_error is not None:
            cure = "If the statement should still raise, fix the library."
        elif prose := _prose_in(want.splitlines(), got.splitlines()):
            cure = f"If '{shorten(prose, 60)}' is no output, put a blank line before it."
        else:
            cure = "If the output is random, add `# may vary` to the statement."
        return f"{update} {cure}"


def _prose_in(want: list[str], got: list[str]) -> str:
    """Return a line that may be prose. The search is quadratic, so a long output gets none."""
    return lost_prose(want, got, got) if max(len(want), len(got)) <= MOST_LINES else ""
