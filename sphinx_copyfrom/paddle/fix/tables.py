"""Fix the rows of a page's table, and add those that its new category calls for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from ...core.text import markdown_code
from ...model.findings import MalformedError
from ...porting.mappings.fix.plan import FixPlan, RowChange, RowFix
from ...porting.mappings.notes import says_only_the_name
from ...porting.model.mapping import Category, Row
from ...porting.model.pairing import Pair
from ...signatures.model import Parameter
from .. import formats, notes
from ..markdown import BAR, cells
from .lines import AmbiguousFixError, PageLines

HEAD = "### 参数映射\n\n| {source} | PaddlePaddle | 备注 |\n| ------- | ------------ | ---- |"
_MAY_GO = "一般对网络训练结果影响不大，可直接删除"
#: The site's usual description of each of these parameters, and its advice if Paddle lacks it.
STOCK = {
    "out": ("表示输出的 Tensor", notes.NEEDS_CONVERSION),
    "device": ("表示 Tensor 存放设备位置", notes.NEEDS_CONVERSION),
    "dtype": ("表示数据类型", notes.NEEDS_CONVERSION),
    "requires_grad": ("表示是否计算梯度", notes.NEEDS_CONVERSION),
    "pin_memory": ("表示是否使用锁页内存", notes.NEEDS_CONVERSION),
    "layout": ("表示布局方式", _MAY_GO),
    "memory_format": ("表示内存格式", _MAY_GO),
    "generator": ("用于采样的伪随机数生成器", _MAY_GO),
    "data_format": ("表示输入数据的格式", notes.NO_CONVERSION),
    "inplace": ("表示是否原地修改", _MAY_GO),
}


def fix_rows(plan: FixPlan, page: PageLines, source: str) -> Iterator[Pair]:
    """Fix the existing rows, and yield each pair whose row has changed or that needs a row."""
    pairs = plan.after.matched.pairing.pairs
    by_line = {pair.row.line: pair for pair in pairs if pair.row}
    fixes = {fix.old.line: fix for fix in plan.rows}
    wanted = _justifying_pairs(plan)
    for pair in wanted:
        if pair.row and pair.defaults_differ and not pair.row.tells_of_defaults:
            fixes.setdefault(pair.row.line, RowFix(pair.row, pair.row))
    for line, fix in fixes.items():
        if line in by_line:
            page[line] = _rewritten(page[line], fix, _note(fix, by_line[line], source))
            yield by_line[line]
        else:
            page.remove([line])
    yield from (pair for pair in wanted if pair.row is None)


def complete_notes(plan: FixPlan, page: PageLines) -> None:
    """Add the words that the rule book wants in a note, where they follow from the row."""
    for pair in plan.after.matched.pairing.pairs:
        if (row := pair.row) and (note := cells(page[row.line])[2]):
            is_renamed = plan.final is Category.RENAMED and pair.one_to_one and not row.returns
            if is_renamed and row.source != row.target and notes.ONLY_THE_NAME not in note:
                note = notes.with_claim(note, notes.ONLY_THE_NAME, same_names=False)
            elif not note.endswith("。"):
                note = notes.with_full_stop(note)
            as_it_is = replace(row, note=cells(page[row.line])[2])
            page[row.line] = _rewritten(page[row.line], RowFix(as_it_is, row), note)


def _justifying_pairs(plan: FixPlan) -> list[Pair]:
    """Return the pairs that justify the category. The site's rules require a row for each."""
    category, reasons = plan.final, plan.after.derivation.reasons
    if plan.category and plan.after.request.category is Category.NO_PARAMETERS:
        counted = {reason.about for reason in reasons if reason.is_certain}
        pairs = plan.after.matched.pairing.pairs
        return [
            pair for pair in pairs if counted & {p.starred_name for p in pair.source or pair.target}
        ]
    shown = (Category.TARGET_EXTRA, Category.DEFAULTS_DIFFER, Category.SOURCE_EXTRA)
    if category not in shown or not (plan.category or plan.rows):
        return []
    return [g.pair for g in reasons if g.category is category and g.is_certain and g.pair]


def claim_of(pair: Pair, source: str) -> str:
    """Return what a note must say of a missing parameter or differing defaults, if anything."""
    if not pair.target:
        return f"Paddle 无此参数，{STOCK.get(pair.source[0].name, ('', notes.NO_CONVERSION))[1]}"
    if not pair.source:
        if any(parameter.is_required for parameter in pair.target):
            raise AmbiguousFixError  # Only a person can say what to pass.
        return f"{source} 无此参数，Paddle 保持默认即可"
    if not pair.defaults_differ:
        return ""
    if not pair.one_to_one:
        raise AmbiguousFixError
    defaults = map(_describe_default, pair.one_to_one)
    return "参数默认值不一致，{0} {1}，Paddle {2}，Paddle 需设置为与 {0} 一致".format(
        source, *defaults
    )


def _describe_default(parameter: Parameter) -> str:
    if parameter.is_required:
        return "无默认值"
    if parameter.shown_default == "...":
        return "有默认值"
    return "默认为 " + markdown_code(parameter.shown_default or "").replace("|", r"\|")


def of_names(are_same: bool) -> str:
    return "参数完全一致" if are_same else notes.ONLY_THE_NAME


def _note(fix: RowFix, pair: Pair, source: str) -> str:
    """Return the new note of a fixed row."""
    old, claim = fix.old, claim_of(pair, source)
    note: str | None = old.note
    if RowChange.GAINED in fix.changes:
        # What the note asks the reader to pass to the target may still be needed.
        note = None if old.explains and not old.source else notes.without_missing_claim(old.note)
    elif RowChange.DROPPED in fix.changes and old.explains:
        note = None
    elif RowChange.DEFAULTS in fix.changes:
        # None often stands for the other side's value, and then it is the note that is right.
        is_vague = any(p.shown_default == "None" for p in (*pair.source, *pair.target))
        note = None if is_vague else note
    if note is None:
        raise AmbiguousFixError
    same_names = fix.new.source == fix.new.target
    if RowChange.RENAMED in fix.changes and not claim and not old.explains:
        claim = of_names(same_names)
    says_enough = old.explains or not (old.source and old.target)
    is_unchanged = fix.changes == {RowChange.RENAMED} and says_enough
    if claim and not is_unchanged:
        note = notes.with_claim(note, claim, same_names)
    if says_only_the_name(note) and (same_names or pair.defaults_differ):
        raise AmbiguousFixError
    return note or f"{of_names(same_names)}。"


def _rewritten(line: str, fix: RowFix, note: str) -> str:
    """Return a line of the table with its new names and note."""
    parts = BAR.split(line)
    first = 1 if line.lstrip().startswith("|") else 0
    old, new = fix.old, fix.new
    for index, (before, after) in enumerate(((old.source, new.source), (old.target, new.target))):
        if before != after:
            cell = parts[first + index]
            parts[first + index] = _padded(cell, _names(cell.strip(), before, after))
    if note != old.note:
        parts[first + 2] = _padded(parts[first + 2], note, keeps_width=False)
    line = "|".join(parts)
    _require_round_trip(line, new)
    return line


def _names(cell: str, before: tuple[str, ...], after: tuple[str, ...]) -> str:
    if len(before) != len(after):
        return ", ".join(after) or "-"
    for old, new in zip(before, after, strict=True):
        cell = re.sub(rf"(?<!\w){re.escape(old)}(?!\w)(?![^<]*>)", new, cell)
    return cell


def _padded(cell: str, text: str, keeps_width: bool = True) -> str:
    """Return the cell with new text, padded so that the bars of a tidy table stay in line."""
    left = cell[: len(cell) - len(cell.lstrip())] if cell.strip() else " "
    right = cell[len(cell.rstrip()) :]
    if keeps_width and right:
        return f"{left}{text} ".ljust(len(cell))
    return left + text + right


def _require_round_trip(line: str, row: Row) -> None:
    """Raise ``AmbiguousFixError`` unless the line reads back with the row's names."""
    try:
        read = formats.row(cells(line), row.line)
    except MalformedError:
        raise AmbiguousFixError from None
    if [(read_row.source, read_row.target) for read_row in read] != [(row.source, row.target)]:
        raise AmbiguousFixError


def add_rows(pairs: Collection[Pair], plan: FixPlan, page: PageLines, source: str) -> None:
    """Add a row for each pair: the source's parameters in order, then the target's extra ones."""
    header = page.layout.table[0]
    pairing = plan.after.matched.pairing
    order = list(pairing.source.by_name) if pairing.source else []

    def rank(names: tuple[str, ...]) -> int:
        return next(
            (order.index(n) for n in (n.lstrip("*") for n in names) if n in order), len(order)
        )

    model = BAR.split(page[header + 1].strip().strip("|")) if header else [" " * 9, " " * 14]
    rows = [row for row in plan.after.request.rows if row.source or not row.returns]
    below: dict[int, list[str]] = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: rank(tuple(p.name for p in pair.source))):
        sides = [tuple(p.starred_name for p in side) for side in (pair.source, pair.target)]
        left, right = (
            f" {''.join(s) or '-'} ".ljust(len(m)) for s, m in zip(sides, model, strict=False)
        )
        claim = claim_of(pair, source) or of_names(sides[0] == sides[1])
        about = STOCK.get((pair.source or pair.target)[0].name, ("", ""))[0]
        line = f"|{left}|{right}| {'，'.join(filter(None, (about, claim)))}。 |"
        _require_round_trip(line, Row(0, sides[0], sides[1]))
        before = (row.line for row in rows if rank(row.source) <= rank(sides[0]))
        below[max(before, default=header + 1)].append(line)
    if header:
        for at, lines in below.items():
            page[at] = "\n".join(filter(None, (page[at], *lines)))
    elif below:
        summary_lines = [number for number in page.summary if page[number].strip()]
        if not summary_lines:
            raise AmbiguousFixError
        lead = page[summary_lines[-1]].rstrip()
        lead = lead if lead.endswith((":", "：")) else f"{lead.rstrip('。.')}，具体如下："
        page[summary_lines[-1]] = "\n".join((lead, "", HEAD.format(source=source), *below[1]))
