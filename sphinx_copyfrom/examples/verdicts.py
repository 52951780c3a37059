"""Give each example of a session its verdict, from the outcome of the session's run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..core.findings import MalformedError, Status
from ..core.settings import Settings
from ..library.outcome import Outcome
from ..worker.protocol.jobs import NetworkRefused
from ..worker.protocol.run import Step
from . import failures
from .fix.corrections import correct
from .flags import not_a_flag
from .matching import Matcher, Mismatch
from .planning import Part, Plan
from .session import Correction, Result, Role
from .statements import Statement
from .wording import Fault, Wording, unreadable

NO_SETUP = "the setup of its group fails"
_NOT_COMPARED = "some output is not compared"


def verdicts(plan: Plan, outcome: Outcome | None, settings: Settings) -> list[Result]:
    """A plan with nothing to run has no outcome. The corrections are not yet confirmed."""
    judge = _Judge(plan, outcome, settings) if outcome else None
    results, start, is_cut_off = [], 0, False
    for part in plan.parts:
        if is_cut_off and not part.example.skip:
            checked = Result(Status.SKIPPED, NO_SETUP)
        elif part.bad_flag:
            checked = unreadable(part.example, part.bad_flag)
        elif judge and part.steps:
            checked = judge.of(part, start)
        else:
            checked = _not_run(part)
        results.append(replace(checked, requirements=part.requirements))
        start += part.steps
        is_cut_off |= part.example.role is Role.SETUP and checked.status is Status.FAILED
    return results


def _not_run(part: Part) -> Result:
    return Result(Status.SKIPPED, "; ".join(part.skips) or "it has no code")


class _Judge:
    def __init__(self, plan: Plan, outcome: Outcome, settings: Settings) -> None:
        self._plan = plan
        self._outcome = outcome
        self._settings = settings
        self._library_fault = failures.library_fault(plan.session.library, outcome)
        self._steps: list[Step] = []
        #: By step, a host that it tried to reach.
        self._hosts: dict[int, str] = {}
        for event in outcome.events:
            if isinstance(event, Step):
                self._steps.append(event)
            elif isinstance(event, NetworkRefused):
                self._hosts.setdefault(len(self._steps), event.host)

    def of(self, part: Part, start: int) -> Result:
        if fault := self._library_fault:
            return Result(
                Status.SKIPPED, f"the library's {fault.detail} fails", library_fault=fault
            )
        if start > len(self._steps):
            return Result(Status.SKIPPED, "an earlier block ended the run")
        if start < len(self._steps) and (flag := self._steps[start].unknown_flag):
            error = MalformedError(not_a_flag(flag), dict(reversed(part.foreign))[flag])
            return unreadable(part.example, error)
        if not part.statements:
            return _not_run(part)
        if part.example.role is Role.CONTEXT and start + part.steps <= len(self._steps):
            return Result(Status.SKIPPED, "it runs only for the sake of what follows")
        words = Wording(part.example, self._plan, self._outcome)
        unchecked = list(part.skips)
        if faults := list(self._faults(part, start, words, unchecked)):
            checked = words.failed(faults)
            corrections = tuple(fault.correction for fault in faults if fault.correction)
            is_whole = len(corrections) == len(faults)
            return replace(checked, corrections=corrections) if is_whole else checked
        answer = self._steps[start].displayed if part.example.role is Role.QUESTION else ""
        reason = "; ".join(dict.fromkeys(unchecked))
        return Result(Status.PARTIAL if unchecked else Status.PASSED, reason, answer=answer)

    def _faults(
        self, part: Part, start: int, words: Wording, unchecked: list[str]
    ) -> Iterator[Fault]:
        """Up to an exception, after which the rest would only repeat it."""
        since, rules = start, self._plan.rules
        for index, statement in enumerate(part.statements, start):
            if index == len(self._steps):
                yield self._stopped(statement, index)
                return
            step = self._steps[index]
            if step.error and statement.expected_error is None and not statement.is_aside:
                yield self._offline(statement, index) or words.raised(statement, step, step.error)
                if self._plan.session.dialect.goes_on and part.example.role is not Role.SETUP:
                    continue
                return
            shows = statement.want or statement.more or statement.verbatim
            if not rules.compares(statement):
                if (statement.want or statement.more) and not statement.unseen:
                    unchecked.append(_NOT_COMPARED)
            elif shows or statement.shows_all:
                matcher = Matcher(statement, self._steps[since : index + 1], rules)
                if mismatch := self._mismatch(statement, step, matcher, unchecked):
                    fault = self._offline(statement, index) or words.differs(mismatch, step)
                    yield replace(fault, correction=_correction(part, fault, matcher))
                    if "FAIL_FAST" in statement.flags.on:
                        return
            if statement.want or rules.exact:
                since = index + 1
        if start + part.steps == len(self._plan.task.statements) and not self._outcome.finished:
            yield self._stopped(part.statements[-1], len(self._steps))

    def _mismatch(
        self, statement: Statement, step: Step, matcher: Matcher, unchecked: list[str]
    ) -> Mismatch | None:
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
            unchecked.append("comments under an output are not compared")
            return None
        return mismatch

    def _offline(self, statement: Statement, index: int) -> Fault | None:
        host = self._hosts.get(index)
        return Fault(statement, *failures.offline(host)) if host else None

    def _stopped(self, statement: Statement, index: int) -> Fault:
        seconds = self._plan.seconds or self._settings.timeout
        how = failures.stopped(self._outcome, self._settings, seconds)
        return self._offline(statement, index) or Fault(statement, *how)


def _correction(part: Part, fault: Fault, matcher: Matcher) -> Correction | None:
    statement, mismatch = fault.statement, fault.mismatch
    # With text after a blank line, or flags among the output, it is open what the output is.
    is_plain = not (statement.more or statement.verbatim) and statement.expected_error is None
    if not part.example.output_origin.path or not mismatch or not is_plain:
        return None
    return correct(
        statement.want,
        matcher.as_doctest_spells(mismatch.got),
        matcher.agrees,
        line=statement.want_line,
        after=statement.last_written,
        blank="" if statement.is_whole else "<BLANKLINE>",
    )
