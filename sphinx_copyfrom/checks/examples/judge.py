"""Run the sessions of all pages, and give each block one result and at most one finding."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.names import top_level
from ...core.pysource import Lexer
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
from . import sessions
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

_VERSION_QUESTION = '>>> __import__("platform").python_version()'
_RUNNING_VERSION = "{}.{}.{}".format(*sys.version_info)


@dataclass(frozen=True)
class _Judged:
    """The result of one block in one session."""

    block: ShownBlock
    example: Example
    session: Session
    result: Result


class SiteJudge:
    """Runs and reports the examples of all pages."""

    def __init__(
        self, pages: Sequence[tuple[ShownPage, list[ShownBlock]]], context: Context
    ) -> None:
        self._pages = pages
        self._context = context
        self._copied = Copied(context)
        self._judged: dict[tuple[str, int], list[_Judged]] = defaultdict(list)

    def results(self) -> dict[tuple[str, int], Result]:
        """Return each block's result by its ``key``.

        A block that is no example has the reason ``NOT_JUDGED``.
        """
        context, pages = self._context, self._with_conditions()
        libraries, packages = context.libraries, set(map(top_level, context.site.documented))
        site = {
            page.place.page: [
                sessions.with_own_packages(ready, packages, libraries)
                for ready in sessions.of_page(page, blocks, libraries, context.files)
            ]
            for page, blocks in pages
        }
        earlier = self._earlier(site)
        ready = [prepared for page in site for prepared in continued(page, site, earlier)]
        hints = Hints(site, context)
        fails_fast = any(page.doctest and page.doctest.fail_fast for page, _ in pages)
        is_over = False
        for run in self._run(ready):
            block, result = run.block, hints.added(run.block, run.result, run.session)
            if is_over:
                result = Result(Status.SKIPPED, "doctest_fail_fast")
            elif fails_fast and result.problem:
                is_over = not context.reporter.is_known(block.place, block.ref, result.problem)
            self._keep(replace(run, result=result))
        judged = [run for runs in self._judged.values() for run in runs]
        results = {block.key: self._result(block) for _, blocks in pages for block in blocks}
        is_broken = any(r.runner_error or r.reason == NO_RUNNER for r in results.values())
        ran = (run.session for run in judged if run.result.seconds)
        has_run = any(isinstance(dialect_of(session, context.settings), Pytest) for session in ran)
        if (project := pages[0][0].project) and has_run and not is_broken:
            context.remark(f"The project's {project.name} gives its examples their set-up.")
        return results

    def _earlier(self, site: Sessions) -> dict[str, str]:
        """Return ``copyfrom_continue``, and report each continued page that has no examples."""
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
        """Return the pages with the ``:skipif:`` and ``:pyversion:`` of their blocks applied."""
        asked: list[BlockSession] = []
        for page, blocks in self._pages:
            if page.doctest and any(block.skipif or block.pyversion for block in blocks):
                from .groups import Groups

                groups = Groups(page, self._context.libraries, self._context.files)
                found = _questions(blocks, bool(groups.library.settings.python))
                asked += map(groups.question, found)
        answers: dict[tuple[str, int], dict[str, Result]] = defaultdict(dict)
        for run in self._run(asked):
            answers[run.block.key][run.block.text] = run.result
            if problem := run.result.problem:
                detail = detail_of(f":skipif: {run.block.skipif}")
                run = replace(
                    run, result=replace(run.result, problem=replace(problem, detail=detail))
                )
            if not run.result.answer:
                self._keep(run)
        return [
            (
                page,
                [_apply_conditions(b, answers[b.key]) for b in blocks] if page.doctest else blocks,
            )
            for page, blocks in self._pages
        ]

    def _run(self, ready: Sequence[BlockSession]) -> Iterable[_Judged]:
        """Run the sessions whose results are not yet known, and yield the result of every block."""
        context = self._context
        settled = [self._without_running(prepared) for prepared in ready]
        waiting = [
            prepared.session for prepared, known in zip(ready, settled, strict=True) if not known
        ]
        ran = iter(run_sessions(waiting, context.libraries, context.reporter))
        for prepared, known in zip(ready, settled, strict=True):
            session = prepared.session
            results = known or next(ran)
            for block, example, result in zip(
                prepared.blocks, session.blocks, results, strict=True
            ):
                if block:
                    yield _Judged(block, example, session, result)

    def _without_running(self, ready: BlockSession) -> list[Result]:
        """Return a session's results if a marker has run it or it cannot run, and else nothing."""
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
        """Store a block's result, or report it at once if the code is a setting of ``conf.py``."""
        block, result, context = judged.block, judged.result, self._context
        if not block.setting:
            self._judged[block.key].append(judged)
        elif result.problem:
            # A setting's fault is reported once, however many pages and groups meet it.
            place = replace(block.place, line=block.origin.line_of(result.line))
            context.reporter.add_once(
                place, block.ref, replace(result.problem, detail="", further=())
            )
        elif result.status is Status.SKIPPED:
            context.coverage.skip_library(GLOBAL_SETUP, GLOBAL_CLEANUP)

    def _result(self, block: ShownBlock) -> Result:
        """Report one block, record its coverage, and return its result."""
        context, runs = self._context, self._judged[block.key]
        runs = [run for run in runs if run.result.reason != NOT_JUDGED]
        if block.fault and not block.skip:
            place = replace(block.place, line=block.fault_line, last=0)
            context.reporter.add(place, block.ref, block.fault)
            result = Result(Status.FAILED, "bad option")
        elif runs and not block.skip:
            result = self._reported(block, runs)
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
            or (runs and not block.groups)
        ):
            note_use(result, block.place, context)
        is_listed = block.is_example or (runs and not block.groups)
        return result if is_listed else replace(result, reason=NOT_JUDGED)

    def _reported(self, block: ShownBlock, runs: Sequence[_Judged]) -> Result:
        """Report and return the worst of a block's results in its groups."""
        worst = min(runs, key=lambda run: _WORST_FIRST.index(run.result.status))
        result, place = worst.result, block.place
        is_disputed = any(run.result.corrections != result.corrections for run in runs)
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


def _skipif_question(block: ShownBlock) -> str:
    code = " ".join(line[: Lexer().feed(line)] for line in block.skipif.split("\n"))
    return f">>> bool({code.strip()})"


def _questions(blocks: Sequence[ShownBlock], is_other_python: bool) -> Iterator[ShownBlock]:
    """Yield, for each ``:skipif:`` and ``:pyversion:``, a copy of its block that evaluates it.

    Only the library's interpreter can decide these conditions.
    """
    for block in blocks:
        if block.skip or block.is_refused:
            continue
        asked = [_skipif_question(block)] if block.skipif else []
        if block.pyversion and is_other_python:
            asked.append(_VERSION_QUESTION)
        for code in asked:
            line = block.skipif_line or block.place.line
            yield replace(block, text=code, lines=(line,), is_exact=False)


def _apply_conditions(block: ShownBlock, answers: Mapping[str, Result]) -> ShownBlock:
    """Return the block, marked as skipped or refused if its conditions say so.

    ``answers`` maps the text of each question to its result.
    """
    if holds := answers.get(_skipif_question(block)):
        if not holds.answer:
            return replace(block, is_refused=True)
        if holds.answer.strip() == "True":
            return replace(block, skip=f":skipif: {block.skipif}", is_left_out=True)
    if block.pyversion and not block.skip:
        from packaging.specifiers import SpecifierSet

        reply = answers.get(_VERSION_QUESTION)
        version = reply.answer.strip("'\n") if reply and reply.answer else _RUNNING_VERSION
        if version not in SpecifierSet(block.pyversion):
            return replace(block, skip=f":pyversion: {block.pyversion}")
    return block
