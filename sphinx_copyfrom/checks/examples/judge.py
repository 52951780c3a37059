"""Run the sessions of all pages, and give each block one result and at most one finding."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ...engine.check import Context
from ...examples.dialects.pytest import Pytest
from ...examples.planning import dialect_of
from ...examples.reporting import note_use, report
from ...examples.runner import run_sessions
from ...examples.session import NOT_JUDGED, Correction, Example, Result, Session
from ...examples.verdicts import NO_RUNNER, NO_SETUP
from ...examples.wording import detail_of
from ...library.description import Detail
from ...model.findings import Problem, Status, did_you_mean
from ...model.guesses import Excuse
from ...model.kinds import SYNTAX
from ...model.settings import Settings
from . import conditions, sessions
from .continuing import Sessions, continued
from .copied import Copied
from .hints import Hints
from .imports import NO_LIBRARY
from .model import (
    GLOBAL_CLEANUP,
    GLOBAL_SETUP,
    PASSED_OVER,
    BlockSession,
    BlockType,
    ShownBlock,
    ShownPage,
)

#: A block of several groups has the first of these that any of them gave it.
_WORST_FIRST = (Status.FAILED, Status.SKIPPED, Status.PARTIAL, Status.PASSED)


_TAG = re.compile(r" *(\{+/?[A-Za-z][\w-]*\}+|\[\[[A-Za-z][\w-]*\]\])")


@dataclass(frozen=True)
class _Judged:
    block: ShownBlock
    example: Example
    session: Session
    result: Result


class SiteJudge:
    def __init__(
        self, pages: Sequence[tuple[ShownPage, list[ShownBlock]]], context: Context
    ) -> None:
        self._pages = pages
        self._context = context
        self._copied = Copied(context)
        self._judged: dict[tuple[str, int], list[_Judged]] = defaultdict(list)

    def results(self) -> dict[tuple[str, int], Result]:
        """By each block's ``key``. One that is no example has the reason ``NOT_JUDGED``."""
        context, pages = self._context, self._with_conditions()
        site = {
            page.place.page: list(sessions.of_page(page, blocks, context.libraries, context.files))
            for page, blocks in pages
        }
        earlier = self._earlier(site)
        ready = [each for page in site for each in continued(page, site, earlier)]
        hints = Hints(site, context)
        fails_fast, is_over = any(p.doctest and p.doctest.fail_fast for p, _ in pages), False
        for each in self._run(ready):
            block, result = each.block, hints.added(each.block, each.result, each.session)
            if is_over:
                result = Result(Status.SKIPPED, "doctest_fail_fast")
            elif fails_fast and result.problem:
                is_over = not context.reporter.is_known(block.place, block.ref, result.problem)
            self._keep(replace(each, result=result))
        judged = [each for own in self._judged.values() for each in own]
        results = {block.key: self._result(block) for _, blocks in pages for block in blocks}
        is_broken = any(r.runner_error or r.reason == NO_RUNNER for r in results.values())
        ran = (each.session for each in judged if each.result.seconds)
        has_run = any(isinstance(dialect_of(each, context.settings), Pytest) for each in ran)
        if (project := pages[0][0].project) and has_run and not is_broken:
            context.remark(f"The project's {project.name} gives its examples their set-up.")
        return results

    def _earlier(self, site: Sessions) -> dict[str, str]:
        earlier = dict(self._context.settings.continue_)
        for page, _ in self._pages:
            if (other := earlier.get(page.place.page)) and other not in site:
                message = (
                    f"copyfrom_continue has '{page.place.page}' continue '{other}', which is no "
                    f"page with examples.{did_you_mean(other, site)}\n"
                    "Give its name without the suffix."
                )
                self._context.reporter.add_once(
                    page.place, other, Problem(SYNTAX, message, "continue")
                )
        return earlier

    def _with_conditions(self) -> list[tuple[ShownPage, list[ShownBlock]]]:
        asked: list[BlockSession] = []
        for page, blocks in self._pages:
            if page.doctest and any(block.skipif or block.pyversion for block in blocks):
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
                [conditions.decided(b, answers[b.key]) for b in blocks] if page.doctest else blocks,
            )
            for page, blocks in self._pages
        ]

    def _run(self, ready: Sequence[BlockSession]) -> Iterable[_Judged]:
        context = self._context
        settled = [self._without_running(each) for each in ready]
        waiting = [each.session for each, known in zip(ready, settled, strict=True) if not known]
        ran = iter(run_sessions(waiting, context.libraries, context.reporter))
        for each, known in zip(ready, settled, strict=True):
            session = each.session
            for parts in zip(each.blocks, session.blocks, known or next(ran), strict=True):
                if parts[0]:
                    yield _Judged(parts[0], parts[1], session, parts[2])

    def _without_running(self, ready: BlockSession) -> list[Result]:
        """Its results, if a marker's run answers for it or nothing can run in its library."""
        context, library = self._context, ready.session.library
        live = [block for block in ready.blocks if block and not (block.skip or block.setting)]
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

    def _result(self, block: ShownBlock) -> Result:
        context, own = self._context, self._judged[block.key]
        own = [each for each in own if each.result.reason != NOT_JUDGED]
        if block.fault and not block.skip:
            place = replace(block.place, line=block.fault_line, last=0)
            context.reporter.add(place, block.ref, block.fault)
            result = Result(Status.FAILED, "bad option")
        elif own and not block.skip:
            result = self._reported(block, own)
        else:
            excuse = _why_not_run(block, context.settings)
            result = Result(Status.SKIPPED, excuse.reason, excused_by=excuse.guesses)
        is_wanted = (
            block.is_example
            or block.is_passed_over
            or (block.groups and block.type != "testoutput")
        )
        if block.is_refused or (is_wanted and result.status is Status.SKIPPED):
            context.coverage.skip(block.place, block.ref)
        if (
            block.is_example
            or block.is_passed_over
            or block.type is BlockType.PLAIN
            or (own and not block.groups)
        ):
            note_use(result, block.place, context)
        is_listed = block.is_example or (own and not block.groups)
        return result if is_listed else replace(result, reason=NOT_JUDGED)

    def _reported(self, block: ShownBlock, own: Sequence[_Judged]) -> Result:
        worst = min(own, key=lambda each: _WORST_FIRST.index(each.result.status))
        result, place = worst.result, block.place
        is_disputed = any(each.result.corrections != result.corrections for each in own)
        if is_disputed or any(map(_drops_markup, result.corrections)):
            result = replace(result, corrections=())
        if result.problem or result.absent or result.refused:
            place = replace(place, line=worst.example.origin.line_of(result.line), last=0)
        library = worst.session.library.name
        report(result, worst.example.output_origin, place, block.ref, library, self._context)
        return result


def _drops_markup(correction: Correction) -> bool:
    """Return whether a fix would delete a tag such as ``{stop}``, which the site's lexer hides."""
    tags = (found[1] for line in correction.old if (found := _TAG.match(line)))
    return any(tag not in correction.text for tag in tags)


def _why_not_run(block: ShownBlock, settings: Settings) -> Excuse:
    if block.skip:
        return Excuse(block.skip)
    if block.history and not block.groups:
        return block.history
    if block.is_passed_over:
        return Excuse(PASSED_OVER)
    if block.groups:
        return Excuse("it is for every group, and none runs" if "*" in block.groups else NO_SETUP)
    unread = "" if settings.check_code else ", and copyfrom_check_code is off"
    return Excuse(f"it has no prompts{unread}")
