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
from .compare.tracebacks import exception_in_comment, without_traceback
from .consequences import EVERY_NAME, Consequences
from .excuses import Excuses
from .fix.corrections import correct
from .flags import not_a_flag
from .kinds import EXAMPLE_NETWORK, EXAMPLE_WRITE
from .matching import NOT_COMPARED, Matcher
from .planning import Part, Plan
from .session import NOT_JUDGED, Correction, Result, Role
from .statements import Statement
from .wording import Fault, Wording, unreadable

NO_SETUP = "the setup of its group fails"
NO_RUNNER = "the project's runner fails"
_REFUSED = {
    EXAMPLE_NETWORK: "it needs the network",
    EXAMPLE_WRITE: "it writes outside its scratch folder",
}


def verdicts(plan: Plan, outcome: Outcome | None, settings: Settings) -> list[Result]:
    """Return the result of each part of a plan. ``outcome`` is None if nothing had to run."""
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
    if part.bad_flag and part.example.role in (Role.CONTEXT, Role.IF_COLLECTED):
        return Result(Status.SKIPPED, NOT_JUDGED)
    if part.bad_flag:
        return unreadable(part.example, part.bad_flag)
    return Result(Status.SKIPPED, "; ".join(part.skips) or "it has no code")


@dataclass
class _Tally:
    """The faults and skips of one example's statements so far."""

    faults: list[Fault] = field(default_factory=list)
    deprecations: list[Fault] = field(default_factory=list)
    #: Why statements were not compared or not run, and why others could not be judged.
    unchecked: list[str] = field(default_factory=list)
    blocked: list[str] = field(default_factory=list)
    absent: tuple[Absent, int] | None = None
    refused: Fault | None = None
    reported_steps: list[int] = field(default_factory=list)
    excused_by: list[str] = field(default_factory=list)
    ran: int = 0
    has_raised: bool = False


class _Judge:
    """Judges the parts of a plan against the outcome of its run. Give it the parts in order."""

    def __init__(self, plan: Plan, outcome: Outcome, settings: Settings) -> None:
        self._plan = plan
        self._outcome = outcome
        self._settings = settings
        self._library_fault = failures.library_fault(plan.session.library, outcome)
        self._consequences = Consequences()
        self._excuses = Excuses(settings.libraries)
        #: Whether everything so far has run as the page has it. If not, no output is fit for a fix.
        self._is_intact = True
        self._start = 0
        self._steps: list[Step] = []
        self._confirmed = outcome.first(Confirmed) or Confirmed()
        #: By the number of a step: what containment refused it, and hidden code that failed before
        #: it.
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
        """Return the result of the next part."""
        result = self._result(part, self._start) if part.steps else _not_run(part)
        self._start += part.steps
        self._is_intact &= part.before_skip is None
        if not (failed := self._outcome.first(RunnerFailed)):
            return result
        error = failures.showable(failed.error, self._outcome)
        steps = (WHOLE_RUN, *result.reported_steps)
        if result.problem or part.example.role is Role.IF_COLLECTED:
            fault = failures.runner_problem(error, self._outcome)
            return Result(Status.SKIPPED, NO_RUNNER, library_fault=fault, reported_steps=steps)
        text = self._outcome.without_scratch(error.text.partition("\n")[0])
        return replace(result, runner_error=text, reported_steps=steps)

    def _result(self, part: Part, start: int) -> Result:
        role, steps = part.example.role, self._steps[start : start + part.steps]
        if fault := self._library_fault:
            reason = f"the library's {fault.detail} fails"
            return Result(Status.SKIPPED, reason, library_fault=fault, reported_steps=(WHOLE_RUN,))
        is_judged = role not in (Role.CONTEXT, Role.IF_COLLECTED) or any(
            s.is_collected for s in steps
        )
        if start > len(self._steps):
            return Result(
                Status.SKIPPED, "an earlier block ended the run" if is_judged else NOT_JUDGED
            )
        if is_judged and steps and (flag := steps[0].unknown_flag):
            error = MalformedError(not_a_flag(flag), dict(reversed(part.foreign))[flag])
            return unreadable(part.example, error)
        if not part.statements:
            return _not_run(part)
        wording, tally = Wording(part.example, self._plan, self._outcome), _Tally()
        tally.unchecked += part.skips
        is_finished = self._judge_statements(part, start, wording, tally)
        if not is_judged:
            return Result(Status.SKIPPED, NOT_JUDGED)
        result = self._summed_up(part, steps, wording, tally, is_finished)
        return replace(result, reported_steps=tuple(tally.reported_steps))

    def _summed_up(
        self, part: Part, steps: list[Step], wording: Wording, tally: _Tally, is_finished: bool
    ) -> Result:
        """Return the result that an example's tally amounts to."""
        if tally.faults or tally.deprecations:
            has_written = not self._outcome.finished or any(step.has_written for step in steps)
            result = wording.failed([*tally.faults, *tally.deprecations], has_written)
            corrections = tuple(fault.correction for fault in tally.faults if fault.correction)
            if len(corrections) == len(tally.faults):
                result = replace(result, corrections=corrections)
            return replace(result, is_complete=is_finished and not tally.blocked)
        if tally.refused:
            failed, reason = wording.failed([tally.refused]), _REFUSED[tally.refused.kind]
            return Result(Status.SKIPPED, reason, line=failed.line, refused=failed.problem)
        if tally.blocked or not tally.ran:
            absent, line = tally.absent or (None, 0)
            reason, guesses = [*tally.blocked, *tally.unchecked][0], tuple(tally.excused_by[:1])
            return Result(Status.SKIPPED, reason, line=line, absent=absent, excused_by=guesses)
        reason = "; ".join(dict.fromkeys(tally.unchecked))
        answer = steps[0].displayed if part.example.role is Role.QUESTION else ""
        return Result(Status.PARTIAL if reason else Status.PASSED, reason, answer=answer)

    def _judge_statements(self, part: Part, start: int, wording: Wording, tally: _Tally) -> bool:
        """Add a part's statements to the tally, and return whether all of them were judged."""
        since = start
        for index, statement in enumerate(part.statements, start):
            self._is_intact &= index - start != part.before_skip
            if hidden := self._hidden.get(index):
                if not self._consequences.cause_of(hidden.source, Step(error=hidden.error)):
                    tally.faults.append(
                        self._showable(wording.hidden(hidden), [index], wording, tally)
                    )
                self._consequences.lose("it needs what hidden code failed to make", EVERY_NAME)
                self._is_intact = False
            if index == len(self._steps):
                if self._plan.dialect.may_be_slow and self._outcome.ending is Ending.TIMEOUT:
                    tally.blocked.append("its page takes longer than copyfrom_timeout")
                # After an exception, a statement may hang only because an earlier one failed.
                elif all(fault.mismatch for fault in tally.faults):
                    tally.faults.append(self._stopped(statement, index, tally))
                return False
            known = len(tally.faults)
            self._judge_statement(part, statement, range(since, index + 1), wording, tally)
            is_last = "FAIL_FAST" in statement.flags.on or part.example.role is Role.SETUP
            if is_last and len(tally.faults) > known:
                return False
            if statement.want or self._plan.rules.exact:
                since = index + 1
        if start + part.steps == len(self._plan.task.statements) and not self._outcome.finished:
            tally.faults.append(self._stopped(part.statements[-1], len(self._steps), tally))
        return True

    def _judge_statement(
        self, part: Part, statement: Statement, since: range, wording: Wording, tally: _Tally
    ) -> None:
        """Add one statement to the tally.

        ``since`` numbers the steps after the last expected output, ending with this statement's.
        """
        index, code = since[-1], statement.code
        step = self._steps[index]
        if step.skipped:
            tally.unchecked.append(step.skipped)
            self._is_intact &= part.example.role is Role.IF_COLLECTED and not step.is_collected
            if statement.is_ipython:  # A magic may define any name.
                self._consequences.lose(step.skipped, EVERY_NAME)
            return
        if statement.printed_at and tally.has_raised:
            return  # The block is failed or skipped, and its lines may not have been reached.
        tally.ran += 1
        fault = self._fault(part, statement, since, wording, tally)
        why = fault and (self._consequences.cause_of(code, step) or self._lacks_a_file(code))
        excuse = self._excuses.of(part.example, statement, step) if fault and not why else None
        if excuse:
            why = excuse.reason
            tally.excused_by += excuse.guesses
        is_private, is_varying = index in self._confirmed.private, index in self._confirmed.varying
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
        elif fault and is_varying and fault.mismatch and fault.mismatch.may_be_frozen:
            tally.unchecked.append("some numbers differ from run to run")
            tally.reported_steps.append(index)
        elif fault:
            tally.faults.append(
                self._showable(fault, _shown_steps(fault, step, since), wording, tally)
            )
        elif deprecation := wording.deprecated(statement, step):
            tally.deprecations.append(self._showable(deprecation, [index], wording, tally))
        if step.error and fault:
            is_for_effect = bool(excuse) or not statement.want
            self._consequences.failed(code, step, why or "", is_for_effect)
            self._is_intact, tally.has_raised = False, True
        elif not statement.printed_at:
            self._consequences.passed(code)
            self._excuses.passed(part.example, statement)

    def _lacks_a_file(self, code: str) -> str:
        """Return why a statement fails if it names a file that an earlier one could not write."""
        return _REFUSED[EXAMPLE_WRITE] if any(name in code for name in self._unwritten) else ""

    def _showable(
        self, fault: Fault, steps: Sequence[int], wording: Wording, tally: _Tally
    ) -> Fault:
        """Return the fault with no more of these steps' output than may be shown or written."""
        tally.reported_steps += steps
        if not set(steps).isdisjoint(self._confirmed.private):
            return wording.withheld(fault, self._confirmed.causes)
        is_steady = set(steps).isdisjoint(self._confirmed.varying)
        return fault if is_steady else replace(fault, correction=None)

    def _fault(
        self, part: Part, statement: Statement, since: range, wording: Wording, tally: _Tally
    ) -> Fault | None:
        """Return the statement's unexpected exception or wrong output, if it has one."""
        index = since[-1]
        step = self._steps[index]
        if step.error and not (statement.traceback or self._plan.rules.exact):
            shortened = without_traceback(statement.want, step.error.text)
            statement = replace(statement, traceback=shortened)
        may_raise = (
            statement.expected_error is not None or statement.is_aside or statement.may_raise
        )
        ignores_comment = may_raise or self._plan.rules.exact or statement.want
        name = "" if ignores_comment else exception_in_comment(statement.code)
        if name and step.error:
            may_raise = name == failures.exception_name(step.error)
        elif name.endswith(("Error", "Exception")) and not statement.unseen:
            # This is no fault, since such a comment may only say what could be raised.
            tally.unchecked.append(f"a comment names {name}, which was not raised")
        if step.error and not may_raise:
            return self._refused(statement, index) or wording.raised(statement, step, step.error)
        if not self._plan.rules.compares(statement):
            if (statement.want or statement.more) and not statement.unseen:
                tally.unchecked.append(NOT_COMPARED)
        elif statement.want or statement.more or statement.verbatim or statement.shows_all:
            matcher = Matcher(statement, self._steps[since.start : since.stop], self._plan.rules)
            if mismatch := matcher.mismatch(tally.unchecked):
                fault = self._refused(statement, index) or wording.differs(mismatch, step)
                correction = _correction(part, fault, matcher) if self._is_intact else None
                return replace(fault, correction=correction)
        return None

    def _refused(self, statement: Statement, index: int) -> Fault | None:
        """Return the refusal that explains why this step fails, if there is one."""
        of_child_processes = (
            earlier
            for number, earlier in self._refusals.items()
            if number < index
            and isinstance(earlier, WriteRefused)
            and earlier.is_from_child_process
        )
        refusal = self._refusals.get(index) or next(of_child_processes, None)
        is_private = any(number <= index for number in self._confirmed.private)
        return Fault(statement, *failures.refused(refusal, is_private)) if refusal else None

    def _stopped(self, statement: Statement, index: int, tally: _Tally) -> Fault:
        """Return the fault of the statement in which the run ended early."""
        tally.reported_steps.append(index)
        seconds = self._plan.seconds or self._settings.timeout
        how = failures.stopped(self._outcome, self._settings, seconds)
        return self._refused(statement, index) or Fault(statement, *how)


def _shown_steps(fault: Fault, step: Step, since: range) -> Sequence[int]:
    """Return the steps whose output the fault shows, which may begin before its own."""
    mismatch = fault.mismatch
    is_from_last_step = (
        not mismatch or mismatch.raised or mismatch.got in (step.logged or step.output)
    )
    return since[-1:] if is_from_last_step else since


def _correction(part: Part, fault: Fault, matcher: Matcher) -> Correction | None:
    """Return the correction of a fault's expected output, if it can be fixed safely."""
    statement, mismatch = fault.statement, fault.mismatch
    # With text after a blank line, or flags among the output, the extent of the output is unclear.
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
