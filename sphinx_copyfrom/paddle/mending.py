"""Write a mend into one of the site's mapping pages, and keep the words round it true."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from ..checks.mappings import own_text
from ..checks.mappings.labels import category_label
from ..checks.mappings.model import Category, MappingRequest
from ..checks.mappings.pairing import Pair
from ..checks.mappings.plan import Change, Plan
from ..checks.mappings.rules import absent_from_signatures
from ..core.edits import Edit
from ..core.names import top_level
from ..signatures.model import Agreement, compare_written
from ..signatures.rewrite import refit
from . import formats, summaries
from .sheet import Sheet
from .tables import TwoReadingsError, mend_rows

_LABEL = re.compile(r"[\[【［]\s*([^\]】］]*?)\s*[\]】］]")
_WORD = re.compile(r"[A-Za-z_][A-Za-z_0-9]*")
_RULE = re.compile(r"\s*-{3,}\s*")


def mend(request: MappingRequest, plan: Plan, sheet: Sheet) -> list[Edit]:
    library = top_level(request.source.name)
    source = "PyTorch" if library == "torch" else library
    if not sheet.is_as_read:
        return []
    try:
        _title(plan, sheet, library)
        _summary(plan, sheet, source)
        pairs = list(mend_rows(plan, sheet, source))
        _drop_conversions(plan, sheet)
        _require_silence(plan, sheet)
        for side in range(len(request.sides)):
            _signatures(side, pairs, plan, sheet)
    except TwoReadingsError:
        return []
    return sheet.edits()


def rename(old: str, new: str, sheet: Sheet) -> list[Edit]:
    # A page is filed, and indexed, under the name of its source.
    if not sheet.is_as_read or Path(sheet.file.path).stem == old:
        return []
    spelt = re.escape(old).replace("_", r"\\?_")
    name = re.compile(rf"\]\([^)]*\)|(?<![A-Za-z0-9_.]){spelt}(?![A-Za-z0-9_])")
    for number in {sheet.layout.title, *sheet.lines}:
        line = name.sub(lambda found: found[0] if found[0][0] == "]" else new, sheet[number])
        sheet.replace(range(number, number + 1), line)
    return sheet.edits()


def _title(plan: Plan, sheet: Sheet, library: str) -> None:
    if plan.category:
        line = sheet[sheet.layout.title]
        label = _LABEL.search(line)
        if sheet.layout.is_shared or not label:
            raise TwoReadingsError
        new = category_label(plan.category, "zh", library, "paddle")
        sheet[sheet.layout.title] = line[: label.start(1)] + new + line[label.end(1) :]


def _summary(plan: Plan, sheet: Sheet, source: str) -> None:
    after = plan.after
    if not (plan.category or any(mend.changes != {Change.RENAMED} for mend in plan.rows)):
        return
    category = plan.category or after.request.category
    grounds = {ground.category for ground in after.derivation.grounds}
    if sheet.layout.is_shared and not any(row.returns for row in after.request.rows):
        category = after.derivation.at_least  # The title speaks of the strongest pair.
    category, is_new = category or after.derivation.at_least, plan.category is not None
    for number in sheet.summary:
        text = summaries.reword(sheet[number], category, grounds, source, is_new)
        if text is None:
            raise TwoReadingsError
        sheet.replace(range(number, number + 1), text)


def _settled(plan: Plan) -> set[str]:
    """The source's parameters that need no conversion any more."""
    changes = {Change.GAINED, Change.DROPPED}
    mends = [mend for mend in plan.rows if mend.changes & changes and not mend.old.target]
    return {name for mend in mends for name in (*mend.old.source, *mend.new.source)}


def _drop_conversions(plan: Plan, sheet: Sheet) -> None:
    """Take out the ways round a parameter that the target has now."""
    settled = _settled(plan)
    top = next((each for each in sheet.headings if "转写示例" in each.text), None)
    if not (top and settled):
        return
    rules = [n for n in sheet.lines if n not in sheet.in_code and _RULE.fullmatch(sheet[n])]
    peers = [each.line for each in sheet.headings if each.level <= top.level]
    end = min(n for n in (*rules, *peers, sheet.lines.stop) if n > top.line)
    parts = [each for each in sheet.headings if top.line < each.line < end]
    for part, stop in zip(parts, [*(each.line for each in parts[1:]), end], strict=False):
        subject = re.split("[:：]", part.text)[0]
        names = set(_WORD.findall(subject))
        if names and names <= settled and not _WORD.sub("", subject).strip(" `*,，、和参数"):
            sheet.remove(range(part.line, stop))
    category = plan.category or plan.after.request.category
    body = range(top.line + 1, end)
    # The rule book has conversions only from "torch 参数更多" on.
    needs_none = category is not None and category.strength < Category.SOURCE_EXTRA.strength
    fences = [range(first, last) for first, last in sheet.fences.items() if first in body]
    is_spent = needs_none and not parts and all(_mentions(sheet.text(f), settled) for f in fences)
    if (is_spent and fences) or (parts and not sheet.text(body).strip()):
        sheet.remove(range(top.line, end))
    if end > len(sheet.file.lines):  # Leave no blank lines at the end of the file.
        last = max(number for number in sheet.lines if sheet[number].strip())
        sheet.remove(range(last + 1, end))


def _mentions(text: str, names: Collection[str]) -> bool:
    return any(word in names for word in _WORD.findall(text))


def _require_silence(plan: Plan, sheet: Sheet) -> None:
    """What else the page says of a mended parameter may now be false."""
    named = {name for mend in plan.rows for name in (*mend.old.source, *mend.old.target)}
    lost = named - {name for mend in plan.rows for name in (*mend.new.source, *mend.new.target)}
    header, last = sheet.layout.table
    start = sheet.summary.start
    rest = [n for n in sheet.lines if n >= start and not header <= n <= last]
    prose = sheet.text(n for n in rest if n not in sheet.in_code)
    changed = {
        name
        for mend in plan.rows
        if mend.changes & {Change.GAINED, Change.DROPPED}
        for name in (*mend.old.source, *mend.old.target)
    }
    notes = " ".join(
        cell for n in range(header + 2, last + 1) for cell in formats.cells(sheet[n])[2:]
    )
    if _mentions(prose, changed) or _mentions(f"{sheet.text(rest)} {notes}", lost):
        raise TwoReadingsError


def _signatures(side: int, pairs: list[Pair], plan: Plan, sheet: Sheet) -> None:
    """Refit a side's signatures if they have a name too many, or lack what the table now tells."""
    request, matched = plan.after.request, plan.after.matched
    live = (matched.source, matched.target)[side]
    real = (matched.pairing.source, matched.pairing.target)[side]
    written = own_text.written(request, side)
    shown = _parameters(written)
    needed = {p.name for pair in pairs for p in (pair.source, pair.target)[side]}
    is_stale = any(absent_from_signatures(written, live)) or not needed <= shown
    if not any("(" in text for text in written) or not (
        is_stale or any(pair.defaults_differ for pair in pairs)
    ):
        return
    opening = sheet.layout.fences[side]
    inside = range(opening + 1, sheet.fences.get(opening, 0))
    is_named = rf"(?m)^(?=[ \t]*(?:class |def )?{re.escape(live.description.name)} ?[(（])"
    head, *texts = re.split(is_named, sheet.text(inside))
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
        found = (own_text.parsed(each)[1].by_name.get(parameter.name) for each in now)
        if all(p and compare_written(p, parameter) is Agreement.DIFFERENT for p in found):
            raise TwoReadingsError
    sheet.replace(inside, text)


def _parameters(signatures: Collection[str]) -> set[str]:
    return {name for text in signatures for name in own_text.parsed(text)[1].by_name}
