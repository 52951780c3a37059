"""Fix the rows of a page's table, and add those that its new category calls for."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core.findings import MalformedError
from ..core.text import markdown_code
from ..porting.mappings.fix.plan import FixPlan, RowChange, RowFix
from ..porting.mappings.notes import says_only_the_name
from ..porting.model.mapping import Category, Row
from ..porting.model.pairing import Pair
from . import formats, notes
from .page_lines import PageLines

_BAR = re.compile(r"(?<!\\)\|")
_HEAD = "### 参数映射\n\n| {source} | PaddlePaddle | 备注 |\n| ------- | ------------ | ---- |"


class TwoReadingsError(Exception):
    """The page says something that only a person can put right."""


def fix_rows(plan: FixPlan, page: PageLines, source: str) -> Iterator[Pair]:
    """Yields each pair whose row has changed or is new."""
    pairs = plan.after.matched.pairing.pairs
    by_line = {pair.row.line: pair for pair in pairs if pair.row}
    fixes = {fix.old.line: fix for fix in plan.rows}
    wanted = _grounds(plan)
    for pair in wanted:
        if pair.row and pair.defaults_differ and not notes.tells_of_defaults(pair.row.note):
            fixes.setdefault(pair.row.line, RowFix(pair.row, pair.row))
    for line, fix in fixes.items():
        if line in by_line:
            page[line] = _rewritten(page[line], fix, _note(fix, by_line[line], source))
            yield by_line[line]
        else:
            page.remove([line])
    added = [pair for pair in wanted if pair.row is None]
    if added:
        _add(added, plan, page, source)
    yield from added


def _grounds(plan: FixPlan) -> list[Pair]:
    """The pairs that the category rests on. The site's rule book has the table show them."""
    category = plan.category or plan.after.request.category
    grounds = plan.after.derivation.grounds
    if plan.category and plan.after.request.category is Category.NO_PARAMETERS:
        counted = {ground.about for ground in grounds if ground.is_certain}
        pairs = plan.after.matched.pairing.pairs
        return [
            pair for pair in pairs if counted & {p.starred_name for p in pair.source or pair.target}
        ]
    shown = (Category.TARGET_EXTRA, Category.DEFAULTS_DIFFER, Category.SOURCE_EXTRA)
    if category not in shown or not (plan.category or plan.rows):
        return []
    return [g.pair for g in grounds if g.category is category and g.is_certain and g.pair]


def _claim(pair: Pair, source: str) -> str:
    if not (pair.source and pair.target):
        return f"{'Paddle' if pair.source else source} 无此参数"
    if not pair.defaults_differ:
        return ""
    if not pair.one_to_one:
        raise TwoReadingsError
    said = (
        "无默认值"
        if p.is_required
        else "有默认值"
        if p.shown_default == "..."
        else "默认为 " + markdown_code(p.shown_default or "").replace("|", r"\|")
        for p in pair.one_to_one
    )
    return "参数默认值不一致，{} {}，Paddle {}".format(source, *said)


def _of_names(are_same: bool) -> str:
    return "参数名相同" if are_same else notes.ONLY_THE_NAME


def _note(fix: RowFix, pair: Pair, source: str) -> str:
    old, claim = fix.old, _claim(pair, source)
    note: str | None = old.note
    if RowChange.GAINED in fix.changes:
        # What it asks of the target's parameter may still be needed.
        note = None if old.explains and not old.source else notes.without_the_lack(old.note)
    elif RowChange.DROPPED in fix.changes and old.explains:
        note = None
    elif RowChange.DEFAULTS in fix.changes:
        # None often stands for the other side's value, and then it is the note that is right.
        is_vague = any(p.shown_default == "None" for p in (*pair.source, *pair.target))
        note = None if is_vague else note
    if note is None:
        raise TwoReadingsError
    same_names = fix.new.source == fix.new.target
    if RowChange.RENAMED in fix.changes and not claim and not old.explains:
        claim = _of_names(same_names)
    says_enough = old.explains or not (old.source and old.target)
    is_unchanged = fix.changes == {RowChange.RENAMED} and says_enough
    if claim and not is_unchanged:
        note = notes.with_claim(note, claim, same_names)
    if says_only_the_name(note) and (same_names or pair.defaults_differ):
        raise TwoReadingsError
    return note or f"{_of_names(same_names)}。"


def _rewritten(line: str, fix: RowFix, note: str) -> str:
    parts = _BAR.split(line)
    first = int(line.lstrip().startswith("|"))
    old, new = fix.old, fix.new
    for index, (before, after) in enumerate(((old.source, new.source), (old.target, new.target))):
        if before != after:
            cell = parts[first + index]
            parts[first + index] = _padded(cell, _names(cell.strip(), before, after))
    if note != old.note:
        parts[first + 2] = _padded(parts[first + 2], note, keeps_width=False)
    line = "|".join(parts)
    _require(line, new)
    return line


def _names(cell: str, before: tuple[str, ...], after: tuple[str, ...]) -> str:
    if len(before) != len(after):
        return ", ".join(after) or "-"
    for old, new in zip(before, after, strict=True):
        cell = re.sub(rf"(?<!\w){re.escape(old)}(?!\w)(?![^<]*>)", new, cell)
    return cell


def _padded(cell: str, text: str, keeps_width: bool = True) -> str:
    """The cell with other text, so that the bars of a tidy table stay in line."""
    left = cell[: len(cell) - len(cell.lstrip())] if cell.strip() else " "
    right = cell[len(cell.rstrip()) :]
    if keeps_width and right:
        return f"{left}{text} ".ljust(len(cell))
    return left + text + right


def _require(line: str, row: Row) -> None:
    try:
        read = formats.row(formats.cells(line), row.line)
    except MalformedError:
        raise TwoReadingsError from None
    if [(each.source, each.target) for each in read] != [(row.source, row.target)]:
        raise TwoReadingsError


def _add(pairs: list[Pair], plan: FixPlan, page: PageLines, source: str) -> None:
    header, last = page.layout.table
    model = _BAR.split(page[header + 1].strip().strip("|")) if header else [" " * 9, " " * 14]
    lines = []
    for pair in pairs:
        sides = [tuple(p.starred_name for p in side) for side in (pair.source, pair.target)]
        left, right = (
            f" {''.join(s) or '-'} ".ljust(len(m)) for s, m in zip(sides, model, strict=False)
        )
        claim = _claim(pair, source) or _of_names(sides[0] == sides[1])
        lines.append(f"|{left}|{right}| {claim}。 |")
        _require(lines[-1], Row(0, sides[0], sides[1]))
    if header:
        results = [
            row.line - 1 for row in plan.after.request.rows if row.returns and not row.source
        ]
        at = results[-1] if results and results[-1] + 1 == last else last
        page[at] = "\n".join(filter(None, (page[at], *lines)))
        return
    said = [number for number in page.summary if page[number].strip()]
    if not said:
        raise TwoReadingsError
    lead = page[said[-1]].rstrip()
    lead = lead if lead.endswith((":", "：")) else f"{lead.rstrip('。.')}，具体如下："
    page[said[-1]] = "\n".join((lead, "", _HEAD.format(source=source), *lines))
