"""Give each example of a session its verdict, from the outcome of the session's run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..library.outcome import Outcome
from ..model.findings import MalformedError, Status
from ..model.settings import Settings
from ..worker.protocol.jobs import Ending, NetworkRefused, Raised, Refusal, WriteRefused
from ..worker.protocol.run import WHOLE_RUN, Absent, Confirmed, HiddenFailed, RunnerFailed, Step
from . import failures
from .compare.tracebacks import foretold, without_traceback
from .consequences import EVERY_NAME, Consequences
from .fix.corrections import correct
from .flags import not_a_flag
from .kinds import EXAMPLE_NETWORK, EXAMPLE_WRITE
from .matching import Matcher, WrongOutput
from .planning import Part, Plan
from .session import NOT_JUDGED, Correction, Result, Role
from .statements import Statement
from .wording import Fault, Wording, unreadable

NO_SETUP = "the setup of its group fails"
NO_RUNNER = "the project's runner fails"
_NOT_COMPARED = "some output is not compared"
_REFUSED = {
    EXAMPLE_NETWORK: "it needs the network",
    EXAMPLE_WRITE: "it writes outside its scratch folder",
}


def verdicts(plan: Plan, outcome: Outcome | None, settings: Settings) -> list[Result]:
    """A plan with nothing to run has no outcome."""
    judge = _Judge(plan, outcome, settings) if outcome else None
    results, is_cut_off = [], False
    for part in plan.parts:
        checked = judge.next(part) if judge else _not_run(part)
        if is_cut_off and not part.example.skip:
            checked = Result(Status.SKIPPED, NO_SETUP)
        results.append(replace(checked, requirements=part.requirements))
        has_failed = bool(checked.problem or checked.absent or checked.refused)
        is_cut_off |= has_failed and part.example.role is Role.SETUP
    return results


def _not_run(part: Part) -> Result:
    if part.bad_flag and part.example.role in (Role.CONTEXT, Role.OFFERED):
        return Result(Status.SKIPPED, NOT_JUDGED)
    if part.bad_flag:
        return unreadable(part.example, part.bad_flag)
    return Result(Status.SKIPPED, "; ".join(part.skips) or "it has no code")


@dataclass
class _Tally:
    """What the statements of one example have come to."""

    faults: list[Fault] = field(default_factory=list)
    deprecations: list[Fault] = field(default_factory=list)
    #: Why statements were not compared or not run, and why others could not be judged.
    unchecked: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    absent: tuple[Absent, int] | None = None
    refused: Fault | None = None
    reported_steps: list[int] = field(default_factory=list)
    ran: int = 0


class _Judge:
    """It is given the parts of a plan in order."""

    def __init__(self, plan: Plan, outcome: Outcome, settings: Settings) -> None:
        self._plan = plan
        self._outcome = outcome
        self._settings = settings
        self._library_fault = failures.library_fault(plan.session.library, outcome)
        self._consequences = Consequences()
        #: Whether all so far has run as the page has it. If not, no output is fit for a fix.
        self._is_intact = True
        self._start = 0
        self._steps: list[Step] = []
        self._confirmed = outcome.first(Confirmed) or Confirmed()
        #: By step, what it was refused, and hidden code that failed before it.
        self._refusals: dict[int, Refusal] = {}
        self._hidden: dict[int, HiddenFailed] = {}
        #: The names of the files whose writing was refused.
        self._unwritten: set[str] = set()
        for event in outcome.events:
            if isinstance(event, Step):
                self._steps.append(event)
            elif isinstance(event, NetworkRefused | WriteRefused):
                self._refusals.setdefault(len(self._steps), event)
            elif isinstance(event, HiddenFailed):
                self._hidden.setdefault(min(len(self._steps), len(plan.task.statements) - 1), event)

    def next(self, part: Part) -> Result:
        result = self._result(part, self._start) if part.steps else _not_run(part)
        self._start += part.steps
        self._is_intact &= part.before_skip is None
        if not (failed := self._outcome.first(RunnerFailed)):
            return result
        error = failures.showable(failed.error, self._outcome)
        steps = (WHOLE_RUN, *result.reported_steps)
        if result.problem or part.example.role is Role.OFFERED:
            fault = failures.runner_problem(error, self._outcome)
            return Result(Status.SKIPPED, NO_RUNNER, library_fault=fault, reported_steps=steps)
        text = self._outcome.without_scratch(error.text.partition("\n")[0])
        return replace(result, runner_error=text, reported_steps=steps)

    def _result(self, part: Part, start: int) -> Result:
        role, steps = part.example.role, self._steps[start : start + part.steps]
        if fault := self._library_fault:
            reason = f"the library's {fault.detail} fails"
            return Result(Status.SKIPPED, reason, library_fault=fault, reported_steps=(WHOLE_RUN,))
        is_judged = role not in (Role.CONTEXT, Role.OFFERED) or any(s.is_collected for s in steps)
        if start > len(self._steps):
            return Result(
                Status.SKIPPED, "an earlier block ended the run" if is_judged else NOT_JUDGED
            )
        if is_judged and steps and (flag := steps[0].unknown_flag):
            error = MalformedError(not_a_flag(flag), dict(reversed(part.foreign))[flag])
            return unreadable(part.example, error)
        if not part.statements:
            return _not_run(part)
        words, tally = Wording(part.example, self._plan, self._outcome), _Tally()
        tally.unchecked += part.skips
        is_ended = self._follow(part, start, words, tally)
        if not is_judged:
            return Result(Status.SKIPPED, NOT_JUDGED)
        result = self._summed_up(part, steps, words, tally, is_ended)
        return replace(result, reported_steps=tuple(tally.reported_steps))

    def _summed_up(
        self, part: Part, steps: list[Step], words: Wording, tally: _Tally, is_ended: bool
    ) -> Result:
        if tally.faults or tally.deprecations:
            has_written = not self._outcome.finished or any(each.has_written for each in steps)
            result = words.failed([*tally.faults, *tally.deprecations], has_written)
            corrections = tuple(fault.correction for fault in tally.faults if fault.correction)
            if len(corrections) == len(tally.faults):
                result = replace(result, corrections=corrections)
            return replace(result, is_complete=is_ended and not tally.blocked)
        if tally.refused:
            failed, reason = words.failed([tally.refused]), _REFUSED[tally.refused.kind]
            return Result(Status.SKIPPED, reason, line=failed.line, refused=failed.problem)
        if tally.blocked or not tally.ran:
            absent, line = tally.absent or (None, 0)
            return Result(
                Status.SKIPPED, [*tally.blocked, *tally.unchecked][0], line=line, absent=absent
            )
        reason = "; ".join(dict.fromkeys(tally.unchecked))
        answer = steps[0].displayed if part.example.role is Role.QUESTION else ""
        return Result(Status.PARTIAL if reason else Status.PASSED, reason, answer=answer)

    def _follow(self, part: Part, start: int, words: Wording, tally: _Tally) -> bool:
        """Returns whether all of its statements were judged."""
        since = start
        for index, statement in enumerate(part.statements, start):
            self._is_intact &= index - start != part.before_skip
            if hidden := self._hidden.get(index):
                if not self._consequences.cause_of(hidden.source, Step(error=hidden.error)):
                    tally.faults.append(self._showable(words.hidden(hidden), [index], words, tally))
                self._consequences.lose("it needs what hidden code failed to make", EVERY_NAME)
                self._is_intact = False
            if index == len(self._steps):
                if self._plan.dialect.may_be_slow and self._outcome.ending is Ending.TIMEOUT:
                    tally.blocked.append("its page takes longer than copyfrom_timeout")
                # After an exception, a statement may well hang for want of what was to be made.
                elif all(fault.mismatch for fault in tally.faults):
                    tally.faults.append(self._stopped(statement, index, tally))
                return False
            known = len(tally.faults)
            self._judge(part, statement, range(since, index + 1), words, tally)
            is_last = "FAIL_FAST" in statement.flags.on or part.example.role is Role.SETUP
            if is_last and len(tally.faults) > known:
                return False
            if statement.want or self._plan.rules.exact:
                since = index + 1
        if start + part.steps == len(self._plan.task.statements) and not self._outcome.finished:
            tally.faults.append(self._stopped(part.statements[-1], len(self._steps), tally))
        return True

    def _judge(
        self, part: Part, statement: Statement, since: range, words: Wording, tally: _Tally
    ) -> None:
        """``since`` are the steps after the last expected output, ending with its own."""
        index, code = since[-1], statement.code
        step = self._steps[index]
        if step.skipped:
            tally.unchecked.append(step.skipped)
            self._is_intact &= part.example.role is Role.OFFERED and not step.is_collected
            if statement.is_ipython:  # A magic may define any name.
                self._consequences.lose(step.skipped, EVERY_NAME)
            return
        tally.ran += 1
        fault = self._fault(part, statement, since, words, tally)
        why = fault and (self._consequences.cause_of(code, step) or self._lacks_a_file(code))
        is_private = index in self._confirmed.private
        if is_private and not (step.absent and step.absent.package in code):
            step = replace(step, error=step.error and Raised(""), absent=None)
        if fault and why:
            tally.blocked.append(why)
        elif fault and fault.kind in _REFUSED:
            why, tally.refused = _REFUSED[fault.kind], tally.refused or fault
            tally.blocked.append(why)
            tally.reported_steps.append(index)
            if isinstance(refusal := self._refusals.get(index), WriteRefused) and refusal.path:
                self._unwritten.add(os.path.basename(refusal.path))
        elif fault and step.absent:
            why = f"{step.absent.package} is not installed"
            tally.absent = tally.absent or (step.absent, fault.statement.line)
            tally.blocked.append(why)
            tally.reported_steps.append(index)
        elif fault:
            tally.faults.append(self._showable(fault, _shown(fault, step, since), words, tally))
        elif deprecation := words.deprecated(statement, step):
            tally.deprecations.append(self._showable(deprecation, [index], words, tally))
        if step.error and fault:
            self._consequences.failed(code, step, why or "", is_for_effect=not statement.want)
            self._is_intact = False
        else:
            self._consequences.passed(code)

    def _lacks_a_file(self, code: str) -> str:
        """Return why a statement fails if it names a file that an earlier one could not write."""
        return _REFUSED[EXAMPLE_WRITE] if any(name in code for name in self._unwritten) else ""

    def _showable(self, fault: Fault, steps: Sequence[int], words: Wording, tally: _Tally) -> Fault:
        """Return the fault with no more of these steps' output than may be shown or written."""
        tally.reported_steps += steps
        if not set(steps).isdisjoint(self._confirmed.private):
            return words.withheld(fault, self._confirmed.causes)
        is_steady = set(steps).isdisjoint(self._confirmed.varying)
        return fault if is_steady else replace(fault, correction=None)

    def _fault(
        self, part: Part, statement: Statement, since: range, words: Wording, tally: _Tally
    ) -> Fault | None:
        index = since[-1]
        step = self._steps[index]
        if step.error and not (statement.traceback or self._plan.rules.exact):
            shortened = without_traceback(statement.want, step.error.text)
            statement = replace(statement, traceback=shortened)
        may_raise = (
            statement.expected_error is not None or statement.is_aside or statement.may_raise
        )
        is_told = may_raise or self._plan.rules.exact or statement.want
        name = "" if is_told else foretold(statement.code)
        if name and step.error:
            may_raise = name == failures.exception_name(step.error)
        elif name.endswith(("Error", "Exception")) and not statement.unseen:
            # It is no fault, since such a comment may tell what could be raised.
            tally.unchecked.append(f"a comment names {name}, which was not raised")
        if step.error and not may_raise:
            return self._refused(statement, index) or words.raised(statement, step, step.error)
        if not self._plan.rules.compares(statement):
            if (statement.want or statement.more) and not statement.unseen:
                tally.unchecked.append(_NOT_COMPARED)
        elif statement.want or statement.more or statement.verbatim or statement.shows_all:
            matcher = Matcher(statement, self._steps[since.start : since.stop], self._plan.rules)
            if mismatch := self._mismatch(statement, step, matcher, tally.unchecked):
                fault = self._refused(statement, index) or words.differs(mismatch, step)
                correction = _correction(part, fault, matcher) if self._is_intact else None
                return replace(fault, correction=correction)
        return None

    def _mismatch(
        self, statement: Statement, step: Step, matcher: Matcher, unchecked: list[str]
    ) -> WrongOutput | None:
        rules = self._plan.rules
        if statement.more and not step.error:
            is_free = not rules.exact and not rules.has_checker
            if is_free and matcher.shows(statement.want + statement.more):
                return None
        if statement.more:
            unchecked.append("text after a blank line is not compared")
        mismatch = matcher.mismatch() if statement.want or rules.exact else None
        if mismatch and statement.is_apart and not (step.output or step.error):
            unchecked.append(_NOT_COMPARED)  # Doctest takes it for prose, and so it may be.
            return None
        if mismatch and not step.error and matcher.shows_all_but_comments():
            unchecked.append("comments beside an output are not compared")
            return None
        return mismatch

    def _refused(self, statement: Statement, index: int) -> Fault | None:
        """Return the refusal that explains why this step fails, if there is one."""
        of_programs = (
            each
            for number, each in self._refusals.items()
            if number < index and isinstance(each, WriteRefused) and each.is_from_child_process
        )
        refusal = self._refusals.get(index) or next(of_programs, None)
        is_private = any(number <= index for number in self._confirmed.private)
        return Fault(statement, *failures.refused(refusal, is_private)) if refusal else None

    def _stopped(self, statement: Statement, index: int, tally: _Tally) -> Fault:
        tally.reported_steps.append(index)
        seconds = self._plan.seconds or self._settings.timeout
        how = failures.stopped(self._outcome, self._settings, seconds)
        return self._refused(statement, index) or Fault(statement, *how)


def _shown(fault: Fault, step: Step, since: range) -> Sequence[int]:
    """Return the steps whose output the fault shows, which may begin before its own."""
    mismatch = fault.mismatch
    is_own = not mismatch or mismatch.raised or mismatch.got in (step.logged or step.output)
    return since[-1:] if is_own else since


def _correction(part: Part, fault: Fault, matcher: Matcher) -> Correction | None:
    statement, mismatch = fault.statement, fault.mismatch
    # With text after a blank line, or flags among the output, it is open what the output is.
    is_plain = not (statement.more or statement.verbatim) and statement.expected_error is None
    if not (part.example.output_origin.path and mismatch and is_plain) or statement.is_ipython:
        return None
    correction = correct(
        statement.want,
        matcher.as_doctest_spells(mismatch.got),
        matcher.agrees,
        line=statement.want_line,
        after=statement.last_written,
        blank="" if statement.is_whole or statement.output_prefix else "<BLANKLINE>",
    )
    if not correction or not statement.output_prefix:
        return correction
    old, new = (
        tuple((statement.output_prefix + line).rstrip() for line in lines)
        for lines in (correction.old, correction.new)
    )
    return replace(correction, old=old, new=new)
