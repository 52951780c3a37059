"""Write a fix into one of the site's mapping pages, and keep the surrounding prose true."""

from __future__ import annotations

import re
from pathlib import Path

from ...core.names import top_level
from ...model.edits import Edit
from ...porting.mappings.fix.plan import FixPlan, RowChange
from ...porting.model.labels import category_label
from ...porting.model.mapping import Category, MappingRequest
from .. import formats, notes
from ..markdown import cells
from . import conversions, rule_book, summaries, tables
from .lines import Layout, PageLines, TwoReadingsError
from .signatures import fix_signatures

_LABEL = re.compile(r"[\[【［]\s*([^\]】］]*?)\s*[\]】］]")


def needs_no_page(plan: FixPlan, layout: Layout) -> bool:
    """Return whether replacing ``torch`` with ``paddle`` is now all that a port needs."""
    request = plan.after.request
    is_same_name = request.target == f"paddle.{request.source.partition('.')[2]}"
    return _is_only_called_otherwise(plan, layout) and is_same_name


def _is_only_called_otherwise(plan: FixPlan, layout: Layout) -> bool:
    rows = plan.after.request.rows
    is_plain = plan.category in (Category.NO_PARAMETERS, Category.IDENTICAL)
    return (
        is_plain
        and layout.is_filed
        and not any((row.note and row.explains) or row.returns for row in rows)
    )


def fix(request: MappingRequest, plan: FixPlan, page: PageLines) -> list[Edit]:
    """Return the edits that apply a plan to a page, or none if a person has to decide."""
    library = top_level(request.source)
    if not page.is_as_read or needs_no_page(plan, page.layout):
        return []
    try:
        _title(plan, page, library)
        _body(plan, page, "PyTorch" if library == "torch" else library)
    except TwoReadingsError:
        return []
    page.trim()
    if not page.layout.is_filed:
        return page.edits()
    if not rule_book.is_met(page.text(page.lines), plan.final):
        return []
    path, folder = Path(page.file.path), _folder(plan.final)
    is_moved = plan.category and folder != path.parent.name
    return page.edits() + [page.file.move(str(path.parents[1] / folder / path.name))] * bool(
        is_moved
    )


def _folder(category: Category) -> str:
    return formats.FOLDERS.get(category, formats.FOLDERS[Category.IDENTICAL])


def _body(plan: FixPlan, page: PageLines, source: str) -> None:
    """Fix the summary, the table, the conversions and the signatures."""
    is_filed = page.layout.is_filed
    if is_filed and plan.category is Category.USAGE_DIFFERS:
        raise TwoReadingsError  # This category needs prose on the usage, and a conversion.
    _summary(plan, page, source)
    pairs = list(tables.fix_rows(plan, page, source))
    conversions.drop_spent(plan, page)
    _require_silence(plan, page)
    shown = [
        fix_signatures(side, pairs, plan, page) for side in range(len(plan.after.request.sides))
    ]
    if _is_only_called_otherwise(plan, page.layout):
        return _show_only_the_call(plan, page)
    added = [pair for pair in pairs if pair.row is None]
    if is_filed and (page.layout.table[0] or added):
        tables.complete_notes(plan, page)
        # The table lists every parameter of the source.
        unlisted = (pair for pair in plan.after.matched.pairing.pairs if not pair.row)
        added += [
            p for p in unlisted if p.source and p.source[0].name in shown[0] and p not in added
        ]
        lacking = {pair.source[0].name for pair in added if not pair.target}
        is_weaker = plan.final.strength < Category.SOURCE_EXTRA.strength
        # What to do about any other parameter that Paddle lacks is for a person to say.
        if lacking and (is_weaker or not lacking <= tables.STOCK.keys()):
            raise TwoReadingsError
    tables.add_rows(added, plan, page, source)
    text = page.text(page.lines)
    asks_for_out = re.search(rf"(?m)^\| *out *\| *- *\|.*{notes.NEEDS_CONVERSION}", text)
    if asks_for_out and not conversions.mentions(text.partition("转写示例")[2], {"out"}):
        conversions.add_out(plan, page)
    return None


def _show_only_the_call(plan: FixPlan, page: PageLines) -> None:
    """Replace the table with the stock sentence and a single call."""
    summary_lines = [number for number in page.summary if page[number].strip()]
    header, last = page.layout.table
    above = [each.line for each in page.headings if "参数映射" in each.text]
    page.remove([*above, *range(header, last + 1)] if header else ())
    if len(summary_lines) != 1 or page.text(range(summary_lines[0] + 1, page.lines.stop)).strip():
        raise TwoReadingsError
    page[summary_lines[0]] = summaries.CALLED_OTHERWISE
    conversions.add_call(plan, page)


def rename(old: str, new: str, page: PageLines) -> list[Edit]:
    """Return the edits that rename an API throughout the pair, except in the URLs of links."""
    # A page is filed, and indexed, under the name of its source.
    if not page.is_as_read or Path(page.file.path).stem == old:
        return []
    spelt = re.escape(old).replace("_", r"\\?_")
    name = re.compile(rf"\]\([^)]*\)|(?<![A-Za-z0-9_.]){spelt}(?![A-Za-z0-9_])")
    for number in {page.layout.title, *page.lines}:
        line = name.sub(lambda found: found[0] if found[0][0] == "]" else new, page[number])
        page.replace(range(number, number + 1), line)
    return page.edits()


def _title(plan: FixPlan, page: PageLines, library: str) -> None:
    if plan.category:
        line = page[page.layout.title]
        label = _LABEL.search(line)
        if page.layout.is_shared or not label:
            raise TwoReadingsError
        new = category_label(plan.category, "zh", library, "paddle")
        if page.layout.is_filed:
            new = formats.label_of_folder(_folder(plan.category), library)
        page[page.layout.title] = line[: label.start(1)] + new + line[label.end(1) :]


def _summary(plan: FixPlan, page: PageLines, source: str) -> None:
    after = plan.after
    if not (plan.category or any(fix.changes != {RowChange.RENAMED} for fix in plan.rows)):
        return
    category, grounds = plan.final, {ground.category for ground in after.derivation.grounds}
    if page.layout.is_shared and not any(row.returns for row in after.request.rows):
        category = after.derivation.at_least  # The title speaks of the strongest pair.
    summary_lines = [number for number in page.summary if page[number].strip()]
    for number in summary_lines:
        is_new = plan.category is not None and number == summary_lines[-1]
        text = summaries.reword(page[number], category, grounds, source, is_new)
        if text is None:
            raise TwoReadingsError
        page.replace(range(number, number + 1), text)


def _require_silence(plan: FixPlan, page: PageLines) -> None:
    """Raise ``AmbiguousFixError`` if the rest of the page mentions a changed parameter.

    What the page says of such a parameter may now be false.
    """
    named = {name for fix in plan.rows for name in (*fix.old.source, *fix.old.target)}
    lost = named - {name for fix in plan.rows for name in (*fix.new.source, *fix.new.target)}
    header, last = page.layout.table
    start = page.summary.start
    rest = [n for n in page.lines if n >= start and not header <= n <= last]
    prose = page.text(n for n in rest if n not in page.in_code)
    changed = {
        name
        for fix in plan.rows
        if fix.changes & {RowChange.GAINED, RowChange.DROPPED}
        for name in (*fix.old.source, *fix.old.target)
    }
    notes = " ".join(cell for n in range(header + 2, last + 1) for cell in cells(page[n])[2:])
    if conversions.mentions(prose, changed) or conversions.mentions(
        f"{page.text(rest)} {notes}", lost
    ):
        raise TwoReadingsError
