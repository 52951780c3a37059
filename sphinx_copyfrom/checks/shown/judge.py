"""Run the sessions of all pages, and give each block one result and at most one finding."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ...core.findings import Status
from ...engine.check import Context
from ...examples.reporting import report
from ...examples.runner import run_units
from ...examples.session import Example, Result, Session
from ...examples.verdicts import NO_SETUP
from ...examples.wording import detail_of
from ...library.description import Detail
from . import conditions, hints, sessions
from .copied import Copied
from .imports import NO_LIBRARY
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, BlockSession, Page, Shown

#: A block of several groups has the first of these that any of them gave it.
_WORST_FIRST = (Status.FAILED, Status.SKIPPED, Status.PARTIAL, Status.PASSED)


@dataclass(frozen=True)
class _Judged:
    block: Shown
    example: Example
    session: Session
    result: Result


class SiteJudge:
    def __init__(self, pages: Sequence[tuple[Page, list[Shown]]], context: Context) -> None:
        self._pages = pages
        self._context = context
        self._copied = Copied(context)
        self._judged: dict[tuple[str, int], list[_Judged]] = defaultdict(list)

    def results(self) -> dict[tuple[str, int], Result]:
        """By each block's ``key``."""
        context, pages = self._context, self._with_conditions()
        ready = [
            each
            for page, blocks in pages
            for each in sessions.of_page(page, blocks, context.libraries, context.files)
        ]
        fails_fast, is_over = any(p.rules and p.rules.fail_fast for p, _ in pages), False
        for each in self._run(ready):
            block, result = each.block, hints.added(each.block, each.result, ready, context)
            if is_over:
                result = Result(Status.SKIPPED, "doctest_fail_fast")
            elif fails_fast and result.problem:
                is_over = not context.reporter.is_known(block.place, block.ref, result.problem)
            self._keep(replace(each, result=result))
        return {block.key: self._result(block) for _, blocks in pages for block in blocks}

    def _with_conditions(self) -> list[tuple[Page, list[Shown]]]:
        asked: list[BlockSession] = []
        for page, blocks in self._pages:
            if page.rules and any(block.skipif or block.pyversion for block in blocks):
                from .groups import Groups

                groups = Groups(page, self._context.libraries, self._context.files)
                found = conditions.questions(blocks, bool(groups.library.settings.python))
                asked += map(groups.question, found)
        answers: dict[tuple[str, int], dict[str, Result]] = defaultdict(dict)
        for each in self._run(asked):
            answers[each.block.key][each.block.text] = each.result
            if problem := each.result.problem:
                detail = detail_of(f":skipif: {each.block.skipif}")
                each = replace(
                    each, result=replace(each.result, problem=replace(problem, detail=detail))
                )
            if not each.result.answer:
                self._keep(each)
        return [
            (
                page,
                [conditions.decided(b, answers[b.key]) for b in blocks] if page.rules else blocks,
            )
            for page, blocks in self._pages
        ]

    def _run(self, ready: Sequence[BlockSession]) -> Iterable[_Judged]:
        context = self._context
        settled = [self._without_running(each) for each in ready]
        waiting = [each.session for each, known in zip(ready, settled, strict=True) if not known]
        ran = iter(run_units(waiting, context.libraries, context.reporter))
        for each, known in zip(ready, settled, strict=True):
            session = each.session
            for parts in zip(each.blocks, session.blocks, known or next(ran), strict=True):
                yield _Judged(parts[0], parts[1], session, parts[2])

    def _without_running(self, ready: BlockSession) -> list[Result]:
        """Its results, if a marker's run answers for it or nothing can run in its library."""
        context, library = self._context, ready.session.library
        live = [block for block in ready.blocks if not (block.skip or block.setting)]
        if not live or not context.settings.run:
            return [Result(Status.SKIPPED, "copyfrom_run is off")] * len(ready.blocks)
        is_docstring = bool(ready.session.module) and len(live) == len(ready.blocks)
        if is_docstring and (answered := self._copied.results(live)):
            return list(answered.values())
        if library.name != NO_LIBRARY:
            context.reporter.note_library(live[0].place, library.name)
        elif library.is_available:
            return []
        found = library.describe([library.name], Detail.EXISTENCE)[library.name]
        if context.reporter.require(live[0].place, live[0].ref, found):
            return []
        return [Result(Status.SKIPPED, found.why_unchecked)] * len(ready.blocks)

    def _keep(self, judged: _Judged) -> None:
        block, result, context = judged.block, judged.result, self._context
        if not block.setting:
            self._judged[block.key].append(judged)
        elif result.problem:
            # However many pages meet it, and by whichever way, it is one fault.
            place = replace(block.place, line=block.origin.line_of(result.line))
            context.reporter.add_once(
                place, block.ref, replace(result.problem, detail="", further=())
            )
        elif result.status is Status.SKIPPED:
            context.coverage.skip_library(GLOBAL_SETUP, GLOBAL_CLEANUP)

    def _result(self, block: Shown) -> Result:
        context, own = self._context, self._judged[block.key]
        if block.is_refused or (not own and block.role != "testoutput") or block.skip:
            context.coverage.skip(block.place, block.ref)
        if block.skip:
            return Result(Status.SKIPPED, block.skip)
        if block.fault:
            context.reporter.add(
                replace(block.place, line=block.fault_line, last=0), block.ref, block.fault
            )
            return Result(Status.FAILED, "bad option")
        if not own:
            is_alone = "*" in block.groups
            return Result(
                Status.SKIPPED, "it is for every group, and none runs" if is_alone else NO_SETUP
            )
        worst = min(own, key=lambda each: _WORST_FIRST.index(each.result.status))
        result, place, session = worst.result, block.place, worst.session
        if any(each.result.corrections != result.corrections for each in own):
            result = replace(result, corrections=())
        if result.problem:
            place = replace(place, line=worst.example.origin.line_of(result.line), last=0)
        origin, setting = worst.example.output_origin, session.dialect.setup_setting
        report(result, origin, place, block.ref, session.library.name, context, setting)
        return result
