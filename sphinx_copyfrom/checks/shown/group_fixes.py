"""New expected output for the blocks of groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ...core.edits import Edit
from ...engine.check import Context
from ...examples.fix.corrections import correct
from ...examples.fix.edits import edits_for
from ...examples.session import Correction
from . import misses
from .group_runs import GroupRun, Job, obtain
from .groups import Member
from .misses import Miss, PartRun
from .model import Role, Shown
from .origins import origin_of


def edits(
    parts: Mapping[GroupRun, Sequence[PartRun]],
    explained: Collection[tuple[GroupRun, int]],
    context: Context,
) -> dict[Shown, tuple[Edit, ...]]:
    """For each block whose output was the same in a fresh interpreter, and in all its groups."""
    proposed = {
        (run, index): found
        for run, own in parts.items()
        for index, part in enumerate(own)
        if part.misses and (run, index) not in explained
        if (found := _corrections(run, run.members[index], part))
    }
    jobs: dict[Job, str] = {(run.library, run.task): run.page for run, _ in proposed}
    outcomes = obtain(jobs, context.libraries, fresh=True)
    again = {
        run: misses.read(run, outcomes[run.library, run.task], context.settings)
        for run in {run for run, _ in proposed}
    }
    readings: dict[Shown, set[tuple[Edit, ...]]] = defaultdict(set)
    for run, own in parts.items() if proposed else ():
        for index, member in enumerate(run.members):
            made: tuple[Edit, ...] = ()
            found = proposed.get((run, index), [])
            if found and _is_steady(found, own[index].misses, again[run][index].misses):
                assert member.block
                made = edits_for(origin_of(member.output or member.block), found, context.files)
            if member.block:
                readings[member.block].add(made)
    return {block: next(iter(made)) for block, made in readings.items() if len(made) == 1}


def _corrections(run: GroupRun, member: Member, part: PartRun) -> list[Correction]:
    target = member.output or member.block
    if not (target and target.is_exact and target.role in (Role.SESSION, Role.OUTPUT)):
        return []
    found = [_correction(target, miss) if miss.is_fixable else None for miss in part.misses]
    return [each for each in found if each] if all(found) and target.text.strip() else []


def _correction(target: Shown, miss: Miss) -> Correction | None:
    assert miss.texts

    def agrees(want: str, got: str) -> bool:
        return misses.agrees(want, got, miss.flags)

    want, got = miss.texts
    if target.role is Role.OUTPUT:
        # A directive's content can neither be empty nor begin or end with a blank line.
        is_writable = bool(got.strip()) and got == got.strip("\n") + "\n"
        return correct(want, got, agrees, line=0, after="", blank="") if is_writable else None
    lines = target.text.split("\n")
    end = miss.line + 1
    while end < len(lines) and _continues(lines[end]):
        end += 1
    return correct(want, got, agrees, line=end, after=lines[end - 1].lstrip())


def _continues(line: str) -> bool:
    return line.lstrip().startswith("...")


def _is_steady(found: Sequence[Correction], first: Sequence[Miss], second: Sequence[Miss]) -> bool:
    return [(m.line, m.kind) for m in first] == [(m.line, m.kind) for m in second] and all(
        miss.texts and misses.agrees(correction.text, miss.texts[1], miss.flags)
        for correction, miss in zip(found, second, strict=True)
    )
