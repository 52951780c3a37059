"""Run sessions, or take their outcomes from the cache, and judge them."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..core.codec import digest
from ..engine.reporter import Reporter
from ..library.libraries import Libraries
from ..library.library import Library
from ..library.outcome import Outcome
from ..model.findings import MalformedError, Problem, Status
from ..worker.protocol.run import Confirmed, Run
from .failures import flags_problem
from .planning import Plan, plan_of
from .session import Result, Session
from .verdicts import verdicts

_WORTH_NOTING_SECONDS = 0.2
#: Maps the number of each session to the results of its blocks.
_Judged = dict[int, list[Result]]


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

    def why_not_cached(self) -> str:
        return self.library.why_not_cached(self.task, fresh=self.fresh, seconds=self.seconds)

    def keep(self, outcome: Outcome) -> None:
        self.library.keep_run(self.task, outcome, fresh=self.fresh, seconds=self.seconds)


def run_sessions(
    sessions: Sequence[Session], libraries: Libraries, reporter: Reporter | None = None
) -> list[list[Result]]:
    """Return, for each session, the result of each of its blocks."""
    return _Runner(libraries, reporter).all(sessions)


def begin_sessions(sessions: Sequence[Session], libraries: Libraries) -> None:
    """Start the runs that ``run_sessions`` will ask for."""
    for job in _Runner(libraries, None).jobs(sessions) if libraries.settings.run else ():
        job.library.run_ahead(job.task, fresh=job.fresh, seconds=job.seconds)


class _Runner:
    """Runs sessions, confirms their failures, and caches their outcomes."""

    def __init__(self, libraries: Libraries, reporter: Reporter | None) -> None:
        self._libraries = libraries
        self._reporter = reporter
        self._results: dict[int, list[Result]] = {}
        #: Why each job has to run.
        self._reasons: dict[_Job, str] = {}

    def all(self, sessions: Sequence[Session]) -> list[list[Result]]:
        """Return the results of the sessions, running those with no usable cached outcome."""
        waiting, failed, jobs = [], {}, self.jobs(sessions)
        for job in jobs:
            if outcome := job.recall():
                self._results.update(self._judged(job, outcome, cached=True))
            if not outcome or not self._is_reusable(job, outcome):
                waiting.append(job)
                self._reasons[job] = "it failed last time" if outcome else job.why_not_cached()
        for job, outcome in self._run(waiting):
            judged = self._judged(job, outcome, cached=False)
            if _reported_steps(judged) and not self._is_known_failure(job, judged):
                failed[job] = outcome, judged
            else:
                self._accept(job, outcome, judged)
        self._confirm(failed)
        for job in jobs if self._libraries.progress.debugged else ():
            self._offer_for_debugging(job)
        return [self._results[number] for number in range(len(sessions))]

    def jobs(self, sessions: Sequence[Session]) -> list[_Job]:
        """Return the jobs to run, and record the results of the sessions that need none."""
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

    def _judged(self, job: _Job, outcome: Outcome, cached: bool) -> _Judged:
        """Judge a job's outcome, and share its time among the examples that ran."""
        imports, judged = tuple(outcome.imports), {}
        for number, plan in job.plans.items():
            checked = verdicts(plan, outcome, self._libraries.settings)
            for index, part in enumerate(plan.parts):
                if part.steps:
                    share = outcome.seconds * part.steps / len(plan.task.statements)
                    seconds = max(0.001, round(share, 3))
                    checked[index] = replace(
                        checked[index],
                        seconds=seconds,
                        cached=cached,
                        imports=imports,
                        ran_because=self._reasons.get(job, ""),
                    )
            judged[number] = checked
        return judged

    def _offer_for_debugging(self, job: _Job) -> None:
        """Tell the ``debug`` command where the job's examples stand, and how to run each."""
        for number, plan in job.plans.items():
            for part, result in zip(plan.parts, self._results[number], strict=True):
                origin = part.example.origin
                places = [(place.path, place.line) for place, _ in part.example.baseline_keys]
                places += ((origin.path, origin.line_of(each.line)) for each in part.statements)
                failing = min(result.reported_steps, default=-1) if result.problem else -1
                if part.statements:
                    run = job.library.in_foreground(job.task, failing)
                    self._libraries.progress.offer(places, run)

    def _is_reusable(self, job: _Job, outcome: Outcome) -> bool:
        """Return whether a cached outcome may be used."""
        is_reported = _reported_steps({number: self._results[number] for number in job.plans})
        if is_reported and not outcome.first(Confirmed):
            return False
        return all(self._is_expected(number, plan) for number, plan in job.plans.items())

    def _is_expected(self, number: int, plan: Plan) -> bool:
        """Return whether the baseline has all the session's failures.

        Any other failure may be flaky, so it runs again.
        """
        for block, checked in zip(plan.session.blocks, self._results[number], strict=True):
            if checked.library_fault:
                return False
            if (problem := checked.problem) and checked.seconds:
                reporter, keys = self._reporter, block.baseline_keys
                if not (
                    reporter and keys and all(reporter.is_known(*key, problem) for key in keys)
                ):
                    return False
        return True

    def _is_known_failure(self, job: _Job, judged: _Judged) -> bool:
        """Return whether the job has failed just as its cached and confirmed outcome says."""
        earlier = job.recall() if _reported_steps(judged) else None
        return bool(earlier and earlier.first(Confirmed)) and all(
            _essentials(self._results.get(n, [])) == _essentials(judged[n]) for n in judged
        )

    def _accept(self, job: _Job, outcome: Outcome, judged: _Judged) -> None:
        """Record a job's results, and cache its outcome unless it repeats a confirmed failure."""
        if not self._is_known_failure(job, judged):
            job.keep(outcome)
            self._results.update(judged)
            return
        # The earlier results stay: they are confirmed, and a second build warns in the same words.
        for number, results in judged.items():
            self._results[number] = [
                replace(old, cached=False, seconds=new.seconds, ran_because=new.ran_because)
                for new, old in zip(results, self._results[number], strict=True)
            ]

    def _run(self, jobs: list[_Job]) -> Iterator[tuple[_Job, Outcome]]:
        """Run the jobs, yield each with its outcome, and save the durations for the next build."""
        durations = {job.library: job.library.notes.get("seconds", {}) for job in jobs}

        def order(job: _Job) -> tuple[object, ...]:
            # Long ones first, so that none is left to run alone. Slow ones tend to stand together
            # in the pages, so those of unknown length are shuffled, within the modules they load.
            seconds = durations[job.library].get(job.name, job.seconds or 0)
            return -int(seconds), job.task.preload, job.task.names_from, -seconds, digest(job.name)

        ordered = sorted(jobs, key=order)
        for job in ordered:
            job.library.expect_run(job.task)
        ran = self._libraries.each(_Job.run, ordered, "running examples", lambda job: job.label)
        for job, outcome in ran:
            if outcome.seconds > _WORTH_NOTING_SECONDS:
                durations[job.library][job.name] = round(outcome.seconds, 1)
            yield job, outcome
        for library, seconds in durations.items():
            library.notes.put("seconds", seconds)

    def _confirm(self, failed: dict[_Job, tuple[Outcome, _Judged]]) -> None:
        """Confirm each failure in a fresh interpreter.

        Examples that are skipped for one cause give one finding, so one of them stands for all.
        """
        by_cause: dict[object, list[_Job]] = defaultdict(list)
        for job, (_, judged) in failed.items():
            by_cause[_shared_cause(job, judged) or job].append(job)

        def confirm(job: _Job) -> Outcome:
            def failing_steps(outcome: Outcome) -> set[int]:
                return _reported_steps(self._judged(job, outcome, cached=False))

            return job.library.confirm(job.task, failed[job][0], failing_steps, job.seconds)

        def confirm_all(jobs: list[_Job]) -> None:
            what = "confirming failures"
            for job, outcome in self._libraries.each(confirm, jobs, what, lambda job: job.label):
                self._accept(job, outcome, self._judged(job, outcome, cached=False))

        confirm_all([first for first, *_ in by_cause.values()])
        doubtful = []
        for cause, (first, *others) in by_cause.items():
            if _shared_cause(first, {n: self._results[n] for n in first.plans}) != cause:
                doubtful += others
                continue
            for job in others:
                outcome, judged = failed[job]
                self._accept(job, replace(outcome, events=(Confirmed(), *outcome.events)), judged)
        confirm_all(doubtful)


def _reported_steps(judged: _Judged) -> set[int]:
    return {
        step for results in judged.values() for result in results for step in result.reported_steps
    }


def _shared_cause(job: _Job, judged: _Judged) -> object:
    """Return why examples of the job were skipped, or None if one has a finding of its own."""
    results = [result for of_session in judged.values() for result in of_session]
    if any(result.problem for result in results):
        return None
    causes = {
        (r.library_fault, r.runner_error, r.absent, r.refused and r.refused.cause)
        for r in results
        if r.reported_steps
    }
    return job.library, frozenset(causes)


def _essentials(results: list[Result]) -> list[tuple[Status, object]]:
    """Return what two runs of one example have in common if only addresses differ."""

    def facts(problem: Problem | None) -> object:
        if problem is None:
            return None
        texts = (problem.cause, problem.actual or "", *(error.text for error in problem.raised))
        plain = [re.sub(r"0x[0-9a-fA-F]+", "", text) for text in texts]
        return problem.kind, problem.detail, problem.further, plain

    return [(result.status, facts(result.problem or result.library_fault)) for result in results]
