"""Decide how to fix a mapping, apart from the format that it is written in.

A plan is tried on the rules before it is offered, so one round of patch is enough.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Protocol, runtime_checkable

from ....engine.check import Context
from ....model.edits import Edit, TextFile
from ....signatures.model import Parameter
from ...model.mapping import Category, MappingRequest, Row
from ..judge import Judgement, MappingJudge
from ..pairing import unpaired
from ..rules import Evidence, in_category, unseen_name
from .guesses import may_hide_a_rename, new_names

#: A respelt name may prove to be one that the other side has, which takes a second round.
_ROUNDS = 3


class RowChange(Enum):
    """What is wrong with a row, and so how the row must change."""

    #: The side that was said to lack the parameter has it.
    GAINED = auto()
    RENAMED = auto()
    #: The library has dropped the parameter, and nothing has taken its place.
    DROPPED = auto()
    #: The note denies that the defaults differ.
    DEFAULTS = auto()


@dataclass(frozen=True)
class RowFix:
    """A row before and after its fix."""

    old: Row
    #: The fixed row, with no names if it is to be removed. The page format words its note.
    new: Row
    changes: frozenset[RowChange] = frozenset()


@dataclass(frozen=True)
class FixPlan:
    """The changes that make a mapping agree with the libraries."""

    rows: tuple[RowFix, ...]
    #: The category to state, or None to leave it.
    category: Category | None
    #: The mapping with its rows fixed.
    after: Judgement
    ignored: frozenset[str]

    @property
    def final(self) -> Category:
        """The category of the mapping after the fix."""
        return self.category or self.after.request.category or self.after.derivation.at_least


@runtime_checkable
class Fixer(Protocol):
    """Writes fixes in one page format. No edits means that a person has to decide."""

    def fix(self, request: MappingRequest, plan: FixPlan, file: TextFile) -> list[Edit]:
        """Return the edits that apply a plan."""

    def rename(self, request: MappingRequest, old: str, new: str, file: TextFile) -> list[Edit]:
        """Return the edits that give one of the mapped APIs its right name."""

    def advice(self, request: MappingRequest, plan: FixPlan, context: Context) -> str:
        """Return advice on what no edit can do, or an empty string."""


def plan_fix(before: Judgement, judge: MappingJudge) -> FixPlan | None:
    """Return the plan that fixes a mapping, or None if a person has to decide."""
    request, after = before.request, before
    if request.is_damaged:
        return None
    fixes = {row.line: RowFix(row, row) for row in request.rows}
    for _ in range(_ROUNDS):
        for evidence in after.evidence:
            if row := evidence.row:
                if row.returns or not (fix := _fix_row(fixes[row.line], evidence, after)):
                    return None
                fixes[row.line] = fix
        rows = tuple(m.new for m in fixes.values() if m.new.source or m.new.target or m.new.returns)
        if rows == after.request.rows:
            break
        after = judge.evaluate(replace(request, rows=rows))
    changed = tuple(fix for fix in fixes.values() if fix.changes)
    has_faulty_row = any(evidence.row for evidence in after.evidence)
    if has_faulty_row or _names_twice(after) > _names_twice(before):
        return None
    category = _category(before, after)
    is_sure = after.matched.is_known and not unseen_name(after.request, after.matched)
    if category and not (request.further or (is_sure and not may_hide_a_rename(after.matched))):
        return None
    return FixPlan(changed, category, after, frozenset(judge.ignored))


def _fix_row(fix: RowFix, evidence: Evidence, judgement: Judgement) -> RowFix | None:
    row, name, side = fix.new, evidence.name, evidence.side
    sides = [row.source, row.target]
    is_alone = sides[side] == (name,)
    if not judgement.matched.is_known:
        return None
    if evidence.rule == "default":
        change, row = RowChange.DEFAULTS, replace(row, note="")
    elif evidence.rule == "has" and is_alone and not row.expression:
        change, row = RowChange.GAINED, replace(row, note="")
        sides = [(name,), (name,)]
    elif evidence.rule != "no" or (row.expression and side == 0):
        return None
    elif len(names := new_names(evidence, judgement.request, judgement.matched)) == 1:
        change = RowChange.RENAMED
        sides[side] = tuple(names[0] if existing == name else existing for existing in sides[side])
    elif (
        is_alone and not names and all(map(_is_optional_keyword, unpaired(judgement.matched, side)))
    ):
        change, row = RowChange.DROPPED, replace(row, note="")
        sides[side] = ()
    else:
        return None
    changes = fix.changes | {change}
    if RowChange.DROPPED in changes and len(changes) > 1:
        return None  # Nothing would be left of what the row said.
    return RowFix(fix.old, replace(row, source=sides[0], target=sides[1]), changes)


def _is_optional_keyword(parameter: Parameter) -> bool:
    """Return whether a parameter is an optional keyword, which is seldom a renamed parameter."""
    return not (parameter.is_positional or parameter.is_required or parameter.is_variadic)


def _names_twice(judgement: Judgement) -> int:
    """Count the names that stand in more than one row on the same side.

    Two rows about one parameter, as ``a -> none`` and ``none -> a``, are ambiguous.
    """
    rows = judgement.request.rows
    names = [(0, name) for row in rows for name in row.source]
    names += [(1, name) for row in rows for name in row.target]
    return len(names) - len(set(names))


def _category(before: Judgement, after: Judgement) -> Category | None:
    """Return the category to state in place of the page's, or None to leave it."""
    stated = before.request.category
    if stated is None or not before.request.target:
        return None
    was, is_now = (any(g.category is stated for g in j.derivation.reasons) for j in (before, after))
    has_lost_its_reason = stated.is_derived and was and not is_now
    is_wrong = any(in_category(after.request, after.derivation, after.matched.pairing))
    derived = after.derivation.at_least
    return derived if (is_wrong or has_lost_its_reason) and derived is not stated else None
