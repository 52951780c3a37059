"""Write a fix into one of the site's mapping pages, and keep the words round it true."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from ..core.edits import Edit
from ..core.names import top_level
from ..porting.mappings.fix.plan import FixPlan, RowChange
from ..porting.mappings.rules import absent_from_signatures
from ..porting.model.labels import category_label
from ..porting.model.mapping import Category, MappingRequest, parsed
from ..porting.model.pairing import Pair
from ..signatures.model import Agreement, compare_written
from ..signatures.rewrite import refit
from . import formats, summaries
from .page_lines import PageLines
from .tables import TwoReadingsError, fix_rows

_LABEL = re.compile(r"[\[【［]\s*([^\]】］]*?)\s*[\]】］]")
_WORD = re.compile(r"[A-Za-z_][A-Za-z_0-9]*")
_RULE = re.compile(r"\s*-{3,}\s*")


def fix(request: MappingRequest, plan: FixPlan, page: PageLines) -> list[Edit]:
    library = top_level(request.source)
    source = "PyTorch" if library == "torch" else library
    if not page.is_as_read:
        return []
    try:
        _title(plan, page, library)
        _summary(plan, page, source)
        pairs = list(fix_rows(plan, page, source))
        _drop_conversions(plan, page)
        _require_silence(plan, page)
        for side in range(len(request.sides)):
            _signatures(side, pairs, plan, page)
    except TwoReadingsError:
        return []
    return page.edits()


def rename(old: str, new: str, page: PageLines) -> list[Edit]:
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
        page[page.layout.title] = line[: label.start(1)] + new + line[label.end(1) :]


def _summary(plan: FixPlan, page: PageLines, source: str) -> None:
    after = plan.after
    if not (plan.category or any(fix.changes != {RowChange.RENAMED} for fix in plan.rows)):
        return
    category = plan.category or after.request.category
    grounds = {ground.category for ground in after.derivation.grounds}
    if page.layout.is_shared and not any(row.returns for row in after.request.rows):
        category = after.derivation.at_least  # The title speaks of the strongest pair.
    category, is_new = category or after.derivation.at_least, plan.category is not None
    for number in page.summary:
        text = summaries.reword(page[number], category, grounds, source, is_new)
        if text is None:
            raise TwoReadingsError
        page.replace(range(number, number + 1), text)


def _settled(plan: FixPlan) -> set[str]:
    """The source's parameters that need no conversion any more."""
    changes = {RowChange.GAINED, RowChange.DROPPED}
    fixes = [fix for fix in plan.rows if fix.changes & changes and not fix.old.target]
    return {name for fix in fixes for name in (*fix.old.source, *fix.new.source)}


def _drop_conversions(plan: FixPlan, page: PageLines) -> None:
    """Take out the ways round a parameter that the target has now."""
    settled = _settled(plan)
    top = next((each for each in page.headings if "转写示例" in each.text), None)
    if not (top and settled):
        return
    rules = [n for n in page.lines if n not in page.in_code and _RULE.fullmatch(page[n])]
    peers = [each.line for each in page.headings if each.level <= top.level]
    end = min(n for n in (*rules, *peers, page.lines.stop) if n > top.line)
    parts = [each for each in page.headings if top.line < each.line < end]
    for part, stop in zip(parts, [*(each.line for each in parts[1:]), end], strict=False):
        subject = re.split("[:：]", part.text)[0]
        names = set(_WORD.findall(subject))
        if names and names <= settled and not _WORD.sub("", subject).strip(" `*,，、和参数"):
            page.remove(range(part.line, stop))
    category = plan.category or plan.after.request.category
    body = range(top.line + 1, end)
    # The rule book has conversions only from "torch 参数更多" on.
    needs_none = category is not None and category.strength < Category.SOURCE_EXTRA.strength
    fences = [range(first, last) for first, last in page.fences.items() if first in body]
    is_spent = needs_none and not parts and all(_mentions(page.text(f), settled) for f in fences)
    if (is_spent and fences) or (parts and not page.text(body).strip()):
        page.remove(range(top.line, end))
    if end > len(page.file.lines):  # Leave no blank lines at the end of the file.
        last = max(number for number in page.lines if page[number].strip())
        page.remove(range(last + 1, end))


def _mentions(text: str, names: Collection[str]) -> bool:
    return any(word in names for word in _WORD.findall(text))


def _require_silence(plan: FixPlan, page: PageLines) -> None:
    """What else the page says of a fixed parameter may now be false."""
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
    notes = " ".join(
        cell for n in range(header + 2, last + 1) for cell in formats.cells(page[n])[2:]
    )
    if _mentions(prose, changed) or _mentions(f"{page.text(rest)} {notes}", lost):
        raise TwoReadingsError


def _signatures(side: int, pairs: list[Pair], plan: FixPlan, page: PageLines) -> None:
    """Refit a side's signatures if they have a name too many, or lack what the table now tells."""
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
        return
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
        raise TwoReadingsError
    # The page must not give one default in a note and another in its signature.
    told = [p for pair in pairs if pair.defaults_differ for p in (pair.source, pair.target)[side]]
    for parameter in told:
        found = (parsed(each)[1].by_name.get(parameter.name) for each in now)
        if all(p and compare_written(p, parameter) is Agreement.DIFFERENT for p in found):
            raise TwoReadingsError
    page.replace(inside, text)


def _parameters(signatures: Collection[str]) -> set[str]:
    return {name for text in signatures for name in parsed(text)[1].by_name}
