"""Write a fix into an ``api-mapping``, in reST or MyST."""

from __future__ import annotations

import contextlib
import re

from ....engine.check import Context
from ....model.edits import Edit, TextFile
from ....model.findings import MalformedError
from ...model.labels import category_label, category_named
from ...model.mapping import Category, MappingRequest, Row
from ..rows import ARROW, find_list, parse_row, spelt
from .plan import FixPlan, RowChange, RowFix

#: What stands before the content on each of its lines, in a MyST quotation too.
_MARGIN = re.compile(r"[\s>]*")
_OPTION = re.compile(r"""[\s>]*:?category:\s*["']?([^"'\s](?:[^"']*[^"'\s])?)""", re.IGNORECASE)


class DirectiveFixer:
    """The ``Fixer`` of mappings that are written as directives."""

    def fix(self, request: MappingRequest, plan: FixPlan, file: TextFile) -> list[Edit]:
        edits = [_row(row, request, plan, file) for row in plan.rows]
        if plan.category:
            edits.append(_category(request, plan.category, file))
        return [edit for edit in edits if edit] if all(edits) else []

    def rename(self, request: MappingRequest, old: str, new: str, file: TextFile) -> list[Edit]:
        name = re.compile(rf"(?<![\w.]){re.escape(old)}(?![\w.])")
        for number, line in _head(request, file):
            if name.search(line):
                return [file.edit(number, 1, [name.sub(new, line)])]
        return []

    def advice(self, request: MappingRequest, plan: FixPlan, context: Context) -> str:
        return ""


def _head(request: MappingRequest, file: TextFile) -> list[tuple[int, str]]:
    """Return the numbered lines of the directive's argument and options."""
    lines = []
    for number in range(request.place.line, len(file.lines) + 1):
        if _MARGIN.fullmatch(file.lines[number - 1]):
            break
        lines.append((number, file.lines[number - 1]))
    return lines if lines and "api-mapping" in lines[0][1].lower() else []


def _category(request: MappingRequest, category: Category, file: TextFile) -> Edit | None:
    names = request.sides[:2]
    for number, line in _head(request, file):
        with contextlib.suppress(MalformedError):
            option = _OPTION.match(line)
            if option and category_named(option[1], *names) is request.category:
                new = category if option[1].isascii() else category_label(category, "zh", *names)
                return file.edit(number, 1, [line[: option.start(1)] + new + line[option.end(1) :]])
    return None


def _row(fix: RowFix, request: MappingRequest, plan: FixPlan, file: TextFile) -> Edit | None:
    old, new = fix.old, fix.new
    # What a note should then say is for its author to word.
    if fix.changes & {RowChange.DROPPED, RowChange.DEFAULTS} or not (
        found := _item(old, request, file)
    ):
        return None
    start, count = found
    line = file.lines[old.line - 1]
    if RowChange.GAINED in fix.changes:
        # The note was about the missing parameter, unless it says what to pass for another default.
        pair = next(pair for pair in plan.after.matched.pairing.pairs if pair.row == new)
        if old.explains and not old.source and not pair.same_defaults:
            return None
        return file.edit(
            old.line, count, [f"{line[:start]}{spelt(new.source)} -> {spelt(new.target)}"]
        )
    end = re.compile("[:：=＝]|$").search(line, start)
    arrow = ARROW.search(line, start)
    if not (end and arrow and arrow.end() <= end.start()):
        return None
    left = _respelt(line[start : arrow.start()], old.source, new.source)
    right = _respelt(line[arrow.end() : end.start()], old.target, new.target)
    if left is None or right is None:
        return None
    return file.edit(old.line, 1, [line[:start] + left + arrow[0] + right + line[end.start() :]])


def _respelt(text: str, old: tuple[str, ...], new: tuple[str, ...]) -> str | None:
    for before, after in zip(old, new, strict=True):
        if before != after:
            text, count = re.subn(rf"(?<!\w){re.escape(before)}(?!\w)", spelt((after,)), text)
            if count != 1:
                return None
    return text


def _item(row: Row, request: MappingRequest, file: TextFile) -> tuple[int, int] | None:
    """Return a row's starting column and number of lines, or None if the file has changed."""
    last = next((other.line - 1 for other in request.rows if other.line > row.line), 0)
    lines = file.lines[row.line - 1 : last or max(request.place.last, row.line)]
    margin = _MARGIN.match(lines[0]) if lines else None
    if margin is None:
        return None
    width = len(margin[0].expandtabs())
    _, count, items = find_list([line.expandtabs()[width:].rstrip() for line in lines])
    with contextlib.suppress(MalformedError):
        if len(items) == 1 and items[0][0] == 0:
            read = parse_row(items[0][1], row.line)
            if (read.source, read.target, read.note.split()) == (
                row.source,
                row.target,
                row.note.split(),
            ):
                return len(lines[0]) - len(lines[0][margin.end() + 1 :].lstrip()), count
    return None
