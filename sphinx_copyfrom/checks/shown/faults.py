"""The findings that the outcome of a page's conditions, or of one of its groups, amounts to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.findings import Finding, Place, Problem, quote
from ...core.kinds import SYNTAX
from ...engine.check import Context
from ...examples import failures
from ...examples.kinds import EXAMPLE_ERROR
from ...library.library import Library
from ...library.outcome import Outcome
from ...worker.protocol.doctests import Evaluated
from .group_runs import DoctestPage, GroupRun
from .misses import PartRun
from .model import Shown
from .wording import detail_of, problem_of


@dataclass(frozen=True)
class Fault:
    finding: Finding
    #: None for a fault of a setting or a library, which is one finding for the whole site.
    block: Shown | None = None


def of_options(block: Shown) -> Fault | None:
    if block.fault is None or block.skip:
        return None
    place = Place(block.place.page, block.place.path, block.fault_line)
    return Fault(Finding(place, block.ref, block.fault), block)


def of_library(library: Library, place: Place, outcome: Outcome) -> Fault | None:
    problem = failures.library_fault(library, outcome)
    if problem is None:
        return None
    return Fault(Finding(place, problem.setting[0], problem, whole_library=True))


def of_conditions(page: DoctestPage, outcome: Outcome, context: Context) -> Iterator[Fault]:
    assert page.conditions
    if broken := of_library(page.library, page.blocks[0].place, outcome):
        yield broken
        return
    answers = outcome.all(Evaluated)
    for index, expression in enumerate(page.conditions.expressions[: len(answers) + 1]):
        error = answers[index].error if index < len(answers) else None
        if error and (setting := answers[index].setting):
            line = re.search(rf"<{setting}>:(\d+)", error.frame)
            message = f"{setting} raised {failures.exception_name(error)}.\n{quote(error.text)}"
            problem = Problem(EXAMPLE_ERROR, f"{outcome.without_scratch(message)}\nFix it.")
            yield _of_setting(page, setting, int(line[1]) - 1 if line else 0, problem, context)
            continue
        if error:
            name = failures.exception_name(error)
            kind, happened = SYNTAX if name == "SyntaxError" else EXAMPLE_ERROR, f"raised {name}"
            advice = f"{quote(error.text)}\nIt sees only the names of doctest_global_setup."
        elif index == len(answers):
            kind, happened, _ = failures.stopped(
                outcome, context.settings, context.settings.timeout
            )
            advice = "Fix it, or doctest_global_setup, which runs before it."
        else:
            continue
        message = (
            f"The :skipif: {happened}, so its block was not run.\n{quote(expression)}\n{advice}"
        )
        problem = Problem(
            kind, outcome.without_scratch(message), detail_of(f":skipif: {expression}")
        )
        for block in page.blocks:
            if block.skipif == expression and not block.skip:
                place = Place(block.place.page, block.place.path, block.skipif_line)
                yield Fault(Finding(place, block.ref, problem), block)


def of_part(
    page: DoctestPage,
    run: GroupRun,
    index: int,
    parts: Sequence[PartRun],
    outcome: Outcome,
    context: Context,
    hint: str = "",
) -> Fault | None:
    member, found = run.members[index], parts[index].misses
    if not member.is_judged:
        found = [miss for miss in found if parts[index].statements is None]
    # What follows a setup that failed is likely to fail for its sake.
    if not found or (index < run.task.setups and any(each.misses for each in parts[:index])):
        return None
    problem = problem_of(member, found, outcome, hint)
    if member.block is None:
        return _of_setting(page, member.setting, found[0].line, problem, context)
    return Fault(
        Finding(member.block.place_at(found[0].line), member.block.ref, problem), member.block
    )


def _of_setting(
    page: DoctestPage, setting: str, line: int, problem: Problem, context: Context
) -> Fault:
    """At the line of ``conf.py`` that has this line of the setting's code, else at its name."""
    file = context.files.get(page.rules.conf)
    written = list(enumerate(file.lines if file else (), 1))
    start = next((number for number, text in written if text.lstrip().startswith(setting)), 1)
    code = (page.rules.setup if setting.endswith("setup") else page.rules.cleanup).split("\n")
    wanted = code[min(line, len(code) - 1)].strip()
    at = next((n for n, text in written[start - 1 :] if wanted and wanted in text), start)
    place = Place(page.page.place.page, page.rules.conf, at)
    # However many pages meet it, and by whichever way, it is one fault.
    return Fault(Finding(place, setting, replace(problem, detail=""), whole_library=True))
