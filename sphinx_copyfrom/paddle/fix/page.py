"""Write a fix into one of the site's mapping pages, and keep the surrounding prose true."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from ...core.names import top_level
from ...model.edits import Edit
from ...porting.mappings.fix.plan import FixPlan, RowChange
from ...porting.mappings.rules import absent_from_signatures
from ...porting.model.labels import category_label
from ...porting.model.mapping import Category, MappingRequest, parsed
from ...porting.model.pairing import Pair
from ...signatures.model import Agreement, compare_written
from ...signatures.rewrite import refit
from .. import formats, notes
from ..markdown import Markdown, cells
from ..rules.mapping_pages import broken_rules
from ..same_code import has_same_name
from . import conversions, summaries, tables
from .lines import AmbiguousFixError, Layout, PageLines

_LABEL = re.compile(r"[\[【［]\s*([^\]】］]*?)\s*[\]】］]")


_LACKS = re.compile(
    rf"Paddle ?无此参数.*(?:{notes.NEEDS_CONVERSION}|{notes.NO_CONVERSION}|直接删除)"
)


def may_need_no_page(plan: FixPlan, layout: Layout) -> bool:
    """Return whether the signatures now differ only in ``torch`` against ``paddle``."""
    return _is_only_called_otherwise(plan, layout) and has_same_name(plan.after.request)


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
    if not page.is_as_read or may_need_no_page(plan, page.layout):
        return []
    try:
        _title(plan, page, library)
        _body(plan, page, formats.columns(library)[0])
    except AmbiguousFixError:
        return []
    page.trim()
    if not page.layout.is_filed:
        return page.edits()
    path, folder = Path(page.file.path), _folder(plan.final)
    new_text = page.text(range(1, len(page.file.lines) + 1))
    if broken_rules(request.place, Markdown(new_text.split("\n")), folder):
        return []
    if not _notes_suit(plan.final, page.text(page.lines)):
        return []
    edits = page.edits()
    if plan.category and folder != path.parent.name:
        edits.append(page.file.move(str(path.parents[1] / folder / path.name)))
    return edits


def _folder(category: Category) -> str:
    return formats.FOLDERS.get(category, formats.FOLDERS[Category.IDENTICAL])


def _body(plan: FixPlan, page: PageLines, source: str) -> None:
    """Fix the summary, the table, the conversions and the signatures."""
    is_filed = page.layout.is_filed
    if is_filed and plan.category is Category.USAGE_DIFFERS:
        raise AmbiguousFixError  # This category needs prose on the usage, and a conversion.
    _summary(plan, page, source)
    pairs = list(tables.fix_rows(plan, page, source))
    conversions.drop_obsolete(plan, page)
    _require_no_other_mention(plan, page)
    shown = [
        _fix_signatures(side, pairs, plan, page) for side in range(len(plan.after.request.sides))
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
            raise AmbiguousFixError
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
    above = [heading.line for heading in page.headings if "参数映射" in heading.text]
    if header:
        page.remove([*above, *range(header, last + 1)])
    if len(summary_lines) != 1 or page.text(range(summary_lines[0] + 1, page.lines.stop)).strip():
        raise AmbiguousFixError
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
            raise AmbiguousFixError
        new = category_label(plan.category, "zh", library, "paddle")
        if page.layout.is_filed:
            new = formats.label_of_folder(_folder(plan.category), library)
        page[page.layout.title] = line[: label.start(1)] + new + line[label.end(1) :]


def _summary(plan: FixPlan, page: PageLines, source: str) -> None:
    after = plan.after
    if not (plan.category or any(fix.changes != {RowChange.RENAMED} for fix in plan.rows)):
        return
    category, reasons = plan.final, {reason.category for reason in after.derivation.reasons}
    if page.layout.is_shared and not any(row.returns for row in after.request.rows):
        category = after.derivation.at_least  # The title speaks of the strongest pair.
    summary_lines = [number for number in page.summary if page[number].strip()]
    for number in summary_lines:
        is_new = plan.category is not None and number == summary_lines[-1]
        text = summaries.reword(page[number], category, reasons, source, is_new)
        if text is None:
            raise AmbiguousFixError
        page.replace(range(number, number + 1), text)


def _require_no_other_mention(plan: FixPlan, page: PageLines) -> None:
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
        raise AmbiguousFixError


def _fix_signatures(side: int, pairs: list[Pair], plan: FixPlan, page: PageLines) -> set[str]:
    """Update a side's written signatures, and return the parameters that they then show.

    They are updated if they show a parameter that does not exist, or lack what the table now says.
    """
    request, matched = plan.after.request, plan.after.matched
    live = (matched.source, matched.target)[side]
    real = (matched.pairing.source, matched.pairing.target)[side]
    written = request.written(side)
    shown = _parameters(written)
    needed = {p.name for pair in pairs for p in (pair.source, pair.target)[side]}
    is_stale = any(absent_from_signatures(written, live)) or not needed <= shown
    if not any("(" in text for text in written) or not (
        is_stale or any(pair.defaults_differ for pair in pairs)
    ):
        return shown
    opening = page.layout.fences[side]
    inside = range(opening + 1, page.fences.get(opening, 0))
    is_named = rf"(?m)^(?=[ \t]*(?:class |def )?{re.escape(live.description.name)} ?[(（])"
    head, *texts = re.split(is_named, page.text(inside))
    is_chosen = len(texts) == 1
    fitted = [refit(text, live, plan.ignored, real if is_chosen else None) for text in texts]
    text = head + "".join(new or old for old, new in zip(texts, fitted, strict=True))
    now, faults = formats.signatures(text)
    in_rows = {name for row in request.rows for name in (row.source, row.target)[side]}
    is_whole = needed | (in_rows & shown) <= _parameters(now) or not live.exact
    if faults or any(absent_from_signatures(now, live)) or not is_whole:
        raise AmbiguousFixError
    # The page must not give one default in a note and another in its signature.
    with_other_default = [
        p for pair in pairs if pair.defaults_differ for p in (pair.source, pair.target)[side]
    ]
    for parameter in with_other_default:
        found = (parsed(signature)[1].by_name.get(parameter.name) for signature in now)
        if all(p and compare_written(p, parameter) is Agreement.DIFFERENT for p in found):
            raise AmbiguousFixError
    page.replace(inside, text)
    return _parameters(now)


def _parameters(signatures: Collection[str]) -> set[str]:
    return {name for text in signatures for name in parsed(text)[1].by_name}


def _notes_suit(category: Category, text: str) -> bool:
    """Return whether the notes use the words that the site's rule book has for a category."""
    page = Markdown(text.split("\n"))
    rows = [
        row
        for header, last in page.tables.items()
        if formats.is_parameter_table(page.line(header))
        for line in range(header + 2, last + 1)
        for row in formats.row(cells(page.line(line)), line)
        if not row.returns
    ]
    if Category.IDENTICAL.strength < category.strength < Category.SOURCE_EXTRA.strength:
        # What still needs a conversion is of a stronger category, which only a person can name.
        is_stronger = notes.NEEDS_CONVERSION in text or "转写示例" in text
        if category is not Category.DEFAULTS_DIFFER:
            is_stronger |= "参数默认值不一致" in text
        return not is_stronger and all("无此参数" in row.note for row in rows if not row.source)
    lacking = (row.note for row in rows if not row.target)
    return category is not Category.SOURCE_EXTRA or all(map(_LACKS.search, lacking))
