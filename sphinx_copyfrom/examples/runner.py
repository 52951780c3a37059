"""Run sessions, or recall their runs, and judge them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..core.codec import digest
from ..core.findings import MalformedError, Status
from ..engine.reporter import Reporter
from ..library.libraries import Libraries
from ..library.library import Library
from ..library.outcome import Outcome
from ..worker.protocol.run import Run
from .failures import flags_problem
from .planning import Plan, plan_of
from .session import Result, Session
from .verdicts import verdicts

_WORTH_NOTING_SECONDS = 0.2


@dataclass(frozen=True)
class _Job:
    """One process, and the plans that it serves, by their number."""

    library: Library
    task: Run
    fresh: bool
    seconds: float | None
    plans: dict[int, Plan] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        origin = next(iter(self.plans.values())).session.blocks[0].origin
        return origin.name or origin.file

    @property
    def label(self) -> str:
        return os.path.basename(self.name)

    def run(self) -> Outcome:
        return self.library.run(self.task, fresh=self.fresh, seconds=self.seconds)

    def recall(self) -> Outcome | None:
        return self.library.recall_run(self.task, fresh=self.fresh, seconds=self.seconds)

    def keep(self, outcome: Outcome) -> None:
        self.library.keep_run(self.task, outcome, fresh=self.fresh, seconds=self.seconds)


def run_sessions(
    sessions: Sequence[Session], libraries: Libraries, reporter: Reporter | None = None
) -> list[list[Result]]:
    """For each session, what came of each of its blocks."""
    return _Runner(libraries, reporter).all(sessions)


def try_sessions(sessions: Sequence[Session], libraries: Libraries) -> list[list[Result]]:
    """To try advice out: what failed is not run again, and no correction is confirmed."""
    return _Runner(libraries, None).all(sessions, is_trial=True)


def begin_sessions(sessions: Sequence[Session], libraries: Libraries) -> None:
    """Start the runs that ``run_sessions`` will ask for."""
    for job in _Runner(libraries, None).jobs(sessions) if libraries.settings.run else ():
        job.library.run_ahead(job.task, fresh=job.fresh, seconds=job.seconds)


class _Runner:
    def __init__(self, libraries: Libraries, reporter: Reporter | None) -> None:
        self._libraries = libraries
        self._reporter = reporter
        self._results: dict[int, list[Result]] = {}

    def all(self, sessions: Sequence[Session], is_trial: bool = False) -> list[list[Result]]:
        jobs, waiting = self.jobs(sessions), []
        for job in jobs:
            if outcome := job.recall():
                self._results.update(self._judged(job, outcome, cached=True))
            stands = (is_trial or self._stands(n, plan) for n, plan in job.plans.items())
            if not outcome or not all(stands):
                waiting.append(job)
        for job, outcome in self._run(waiting):
            self._take(job, outcome)
        self._confirm_corrections([] if is_trial else jobs)
        return [self._results[number] for number in range(len(sessions))]

    def jobs(self, sessions: Sequence[Session]) -> list[_Job]:
        jobs: dict[_Job, _Job] = {}
        settings = self._libraries.settings
        for number, session in enumerate(sessions):
            try:
                plan = plan_of(session, settings)
            except MalformedError as error:
                fault = flags_problem(session.library, str(error))
                skipped = Result(Status.SKIPPED, "the library's flags setting fails")
                self._results[number] = [replace(skipped, library_fault=fault)] * len(
                    session.blocks
                )
                continue
            if not plan.task.statements:
                self._results[number] = verdicts(plan, None, settings)
                continue
            job = _Job(session.library, plan.task, plan.fresh, plan.seconds)
            # Two names of one object share a run, whichever modules lead to it.
            key = replace(job, task=replace(plan.task, preload=())) if session.module else job
            jobs.setdefault(key, job).plans[number] = plan
        return list(jobs.values())

    def _judged(self, job: _Job, outcome: Outcome, cached: bool) -> dict[int, list[Result]]:
        imports, judged = tuple(outcome.imports), {}
        for number, plan in job.plans.items():
            checked = verdicts(plan, outcome, self._libraries.settings)
            for index, part in enumerate(plan.parts):
                if part.steps:
                    share = outcome.seconds * part.steps / len(plan.task.statements)
                    seconds = max(0.001, round(share, 3))
                    checked[index] = replace(
                        checked[index], seconds=seconds, cached=cached, imports=imports
                    )
            judged[number] = checked
        return judged

    def _stands(self, number: int, plan: Plan) -> bool:
        """A failure may be by chance, so it runs again unless the baseline knows it."""
        for block, checked in zip(plan.session.blocks, self._results[number], strict=True):
            if checked.library_fault:
                return False
            if (problem := checked.problem) and checked.seconds:
                reporter, askers = self._reporter, block.askers
                if not (
                    reporter and askers and all(reporter.is_known(*a, problem) for a in askers)
                ):
                    return False
        return True

    def _take(self, job: _Job, outcome: Outcome) -> None:
        judged = self._judged(job, outcome, cached=False)
        if all(n in self._results and _gist(self._results[n]) == _gist(judged[n]) for n in judged):
            # The earlier outcome stays, so that a second build warns in the same words.
            for number, checked in judged.items():
                pairs = zip(checked, self._results[number], strict=True)
                judged[number] = [replace(new, problem=old.problem) for new, old in pairs]
        else:
            job.keep(outcome)
        self._results.update(judged)

    def _run(self, jobs: list[_Job]) -> Iterator[tuple[_Job, Outcome]]:
        durations = {job.library: job.library.notes.get("seconds", {}) for job in jobs}

        def order(job: _Job) -> tuple[object, ...]:
            # Long ones first, so that none is left to run alone. Slow ones tend to stand together
            # in the pages, so those of unknown length are shuffled, within the modules they load.
            seconds = durations[job.library].get(job.name, job.seconds or 0)
            return -int(seconds), job.task.preload, job.task.names_from, -seconds, digest(job.name)

        ordered = sorted(jobs, key=order)
        ran = self._libraries.each(_Job.run, ordered, "running examples", lambda job: job.label)
        for job, outcome in ran:
            if outcome.seconds > _WORTH_NOTING_SECONDS:
                durations[job.library][job.name] = round(outcome.seconds, 1)
            yield job, outcome
        for library, seconds in durations.items():
            library.notes.put("seconds", seconds)

    def _confirm_corrections(self, jobs: list[_Job]) -> None:
        """An output may be chance, so it is offered only if a second run gives it too."""
        again = [
            replace(job, task=replace(job.task, is_repeat=True))
            for job in jobs
            if any(checked.corrections for n in job.plans for checked in self._results[n])
        ]
        outcomes = {job: outcome for job in again if (outcome := job.recall())}
        waiting = [job for job in again if job not in outcomes]
        what = "running failed examples again"
        for job, outcome in self._libraries.each(_Job.run, waiting, what, lambda job: job.label):
            outcomes[job] = outcome
            if outcome.finished:
                job.keep(outcome)
        for job, outcome in outcomes.items():
            for number, second in self._judged(job, outcome, cached=False).items():
                self._results[number] = [
                    one if one.corrections == two.corrections else replace(one, corrections=())
                    for one, two in zip(self._results[number], second, strict=True)
                ]


def _gist(results: list[Result]) -> list[tuple[Status, str]]:
    problems = (each.problem or each.library_fault for each in results)
    words = (re.sub(r"0x[0-9a-fA-F]+", "", p.message) if p else "" for p in problems)
    return list(zip((each.status for each in results), words, strict=True))
