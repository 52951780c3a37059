"""Check the pages of a site that lists ``sphinx.ext.doctest``, as ``-b doctest`` would."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from ...core.findings import Status
from ...engine.check import Context
from ...examples.setup_advice import advise_setup
from ...library.libraries import Libraries
from ...library.outcome import Outcome
from ...worker.protocol.doctests import Evaluated, PythonVersion
from . import faults, group_fixes, hosts, misses
from .faults import Fault
from .group_runs import OWN_PYTHON, DoctestPage, GroupRun, Job, is_for, perform
from .leaning import Leaning
from .misses import PartRun
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, Page, Shown, ShownResult

T = TypeVar("T")

_NO_SETUP = "the setup of its group fails"
_WRITTEN_FOR_PYTEST = (
    "Some docstrings fail on the name of their own object, which -b doctest does not define.\n"
    "If they are written for pytest or `python -m doctest`, take sphinx.ext.doctest out of "
    "`extensions`. Each then runs with the names of its module."
)
#: A block of several groups has the first of these that any of them gave it.
_WORST_FIRST = (Status.FAILED, Status.SKIPPED, Status.PARTIAL, Status.PASSED)


def begin(read: Page, blocks: Sequence[Shown], libraries: Libraries) -> None:
    page = DoctestPage.of(read, blocks, libraries)
    for task in [page.conditions] if page.conditions else [run.task for run in page.runs({})]:
        page.library.run_ahead(task)


class DoctestSite:
    def __init__(self, pages: Sequence[DoctestPage], context: Context) -> None:
        self._pages = {page.page.place.page: page for page in pages}
        self._context = context
        self._results: dict[Shown, ShownResult] = {}
        self._faults: dict[object, Fault] = {}
        self._python: dict[str, str] = {}
        self._cached: set[object] = set()

    def judge(self) -> dict[Shown, ShownResult]:
        for page in self._pages.values():
            self._note(map(faults.of_options, page.blocks))
        runs = self._runs([page for page in self._pages.values() if self._can_run(page)])
        outcomes = self._settle({run: (run.library, run.task) for run in runs}, self._of_group)
        settings = self._context.settings
        parts = {run: misses.read(run, outcomes[run], settings) for run in runs}
        failed = {r: parts[r] for r in runs if any(part.misses for part in parts[r])}
        hints = Leaning(runs, self._context).hints(failed)
        is_over = False
        for run in runs:
            is_over = self._judge(run, parts[run], outcomes[run], hints, is_over)
        edits = group_fixes.edits(parts, hints, self._context)
        for fault in self._faults.values():
            finding = fault.finding
            if fault.block is None:
                self._context.reporter.add_once(finding.place, finding.ref, finding.problem)
            else:
                own = () if fault.block.fault else edits.get(fault.block, ())
                self._context.reporter.add(finding.place, finding.ref, finding.problem, own)
        return {b: self._result(b) for page in self._pages.values() for b in page.blocks}

    def _note(self, found: Iterable[Fault | None]) -> None:
        """One for each block, though it may be in several groups."""
        for fault in filter(None, found):
            self._faults.setdefault(fault.block or fault.finding.ref, fault)

    def _can_run(self, page: DoctestPage) -> bool:
        live = [block for block in page.blocks if not block.skip]
        reason = (
            hosts.why_unusable(page.library, live[0].place, live[0].ref, self._context)
            if live
            else ""
        )
        if reason or not live:
            self._results.update(dict.fromkeys(live, ShownResult(Status.SKIPPED, reason)))
            self._context.coverage.skip_library(GLOBAL_SETUP, GLOBAL_CLEANUP)
        return bool(live) and not reason

    def _runs(self, pages: Sequence[DoctestPage]) -> list[GroupRun]:
        asking = {page: (page.library, page.conditions) for page in pages if page.conditions}
        outcomes = self._settle(asking, lambda p, o: faults.of_conditions(p, o, self._context))
        runs = []
        for page in pages:
            holds, python = {}, OWN_PYTHON
            if page.conditions and (outcome := outcomes.get(page)):
                self._note(faults.of_conditions(page, outcome, self._context))
                answers = zip(page.conditions.expressions, outcome.all(Evaluated), strict=False)
                holds = {text: answer.holds for text, answer in answers if not answer.error}
                python = next((each.text for each in outcome.all(PythonVersion)), python)
            for block in page.blocks:
                if holds.get(block.skipif):
                    self._results[block] = ShownResult(Status.SKIPPED, f":skipif: {block.skipif}")
            self._python[page.page.place.page] = python
            runs += page.runs(holds, python)
        return runs

    def _settle(
        self, jobs: Mapping[T, Job], found_in: Callable[[T, Outcome], Iterable[Fault]]
    ) -> dict[T, Outcome]:
        """What failed runs again, as it may have failed by chance, unless the baseline knows."""
        kept = {key: found for key, job in jobs.items() if (found := job[0].recall_run(job[1]))}
        self._cached |= {key for key in kept if all(map(self._is_known, found_in(key, kept[key])))}
        waiting = {key: job for key, job in jobs.items() if key not in self._cached}
        names = {job: self._name(key) for key, job in waiting.items()}
        new = perform(names, self._context.libraries)
        for key, job in waiting.items():
            # So that a second build warns in the same words.
            if key in kept and _gist(found_in(key, kept[key])) == _gist(found_in(key, new[job])):
                job[0].keep_run(job[1], kept[key])
            else:
                kept[key] = new[job]
        return kept

    @staticmethod
    def _name(key: object) -> str:
        return key.page if isinstance(key, GroupRun) else ":skipif:"

    def _is_known(self, fault: Fault) -> bool:
        finding = fault.finding
        place = replace(finding.place, page="") if finding.whole_library else finding.place
        return self._context.reporter.is_known(place, finding.ref, finding.problem)

    def _of_group(self, run: GroupRun, outcome: Outcome) -> list[Fault]:
        page, context = self._pages[run.page], self._context
        if broken := faults.of_library(run.library, page.blocks[0].place, outcome):
            return [broken]
        parts = misses.read(run, outcome, context.settings)
        found = (faults.of_part(page, run, n, parts, outcome, context) for n in range(len(parts)))
        return [fault for fault in found if fault]

    def _judge(
        self,
        run: GroupRun,
        parts: Sequence[PartRun],
        outcome: Outcome,
        hints: Mapping[tuple[GroupRun, int], str],
        is_over: bool,
    ) -> bool:
        """Returns whether ``doctest_fail_fast`` has ended the run."""
        page = self._pages[run.page]
        broken = faults.of_library(run.library, page.blocks[0].place, outcome)
        self._note([broken])
        examples = sum(bool(each.block and each.block.is_example) for each in run.members)
        seconds = max(0.001, round(outcome.seconds / max(1, examples), 3))
        for index, (member, part) in enumerate(zip(run.members, parts, strict=True)):
            hint, fault = hints.get((run, index), ""), None
            if is_over or broken:
                status = Status.SKIPPED
                reason = "doctest_fail_fast" if is_over else "the library's setup or checker fails"
            elif fault := faults.of_part(page, run, index, parts, outcome, self._context, hint):
                status, reason = Status.FAILED, part.misses[0].happened
                is_over = page.rules.fail_fast and not self._is_known(fault)
                self._note([fault])
                self._tally(run, part, member.block)
            else:
                status, reason = self._without_fault(run, index, parts)
            if member.block:
                new = ShownResult(status, reason, seconds, run in self._cached)
                both = (self._results.get(member.block, new), new)
                self._results[member.block] = min(both, key=lambda r: _WORST_FIRST.index(r.status))
        return is_over

    def _without_fault(
        self, run: GroupRun, index: int, parts: Sequence[PartRun]
    ) -> tuple[Status, str]:
        member, part = run.members[index], parts[index]
        if any(each.misses for each in parts[: run.task.setups]):
            return Status.SKIPPED, _NO_SETUP
        if part.statements is None:
            return Status.SKIPPED, "an earlier block of its group did not end"
        if not member.is_judged:
            return Status.SKIPPED, "its testoutput is left out"
        if not (part.statements and member.part.text.strip()):
            return Status.SKIPPED, "it has no code"
        if member.block and not part.tried and not is_for(member.block, self._python[run.page]):
            return Status.SKIPPED, f":pyversion: {member.block.pyversion}"
        if part.tried < part.statements:
            return Status.PARTIAL if part.tried else Status.SKIPPED, "+SKIP"
        if run.library.settings.compare == "none":
            return Status.PARTIAL, "some output is not compared"
        return Status.PASSED, ""

    def _tally(self, run: GroupRun, part: PartRun, block: Shown | None) -> None:
        errors = "".join(miss.error for miss in part.misses)
        names = re.findall(r"^NameError: name '(\w+)'", errors, re.MULTILINE)
        remarks = self._context.remarks
        if block and block.docstring and set(names) & set(block.ref.split(".")[1:]):
            remarks.extend([] if _WRITTEN_FOR_PYTEST in remarks else [_WRITTEN_FOR_PYTEST])
        elif names and _WRITTEN_FOR_PYTEST not in remarks:
            read = re.findall(r"(?<![\w.])(\w+)\.(\w+)", block.text if block else "")
            uses = [f"{name}.{attribute}" for name, attribute in read if name in names]
            advise_setup(self._context, run.library.name, [*names, *uses], setting=GLOBAL_SETUP)

    def _result(self, block: Shown) -> ShownResult:
        result = self._results.get(block)
        if block.skip:
            result = ShownResult(Status.SKIPPED, block.skip)
        elif result is None:
            is_alone = "*" in block.groups
            reason = "it is for every group, and none runs" if is_alone else _NO_SETUP
            result = ShownResult(Status.SKIPPED, reason)
        if block.is_refused or (result.status is Status.SKIPPED and block.role != "testoutput"):
            self._context.coverage.skip(block.place, block.ref)
        if block in self._faults and result.status is not Status.FAILED:
            return replace(result, status=Status.FAILED, reason="bad option")
        return result


def _gist(found: Iterable[Fault]) -> list[str]:
    return [re.sub(r"0x[0-9a-fA-F]+", "", fault.finding.problem.message) for fault in found]
