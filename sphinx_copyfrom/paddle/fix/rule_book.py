"""What the site's rule book asks of a page of each category, and its validator would refuse."""

from __future__ import annotations

import re

from ...porting.model.mapping import Category
from .. import formats, notes
from ..markdown import Markdown, cells
from .conversions import mentions

_LACKS = re.compile(
    rf"Paddle ?无此参数.*(?:{notes.NEEDS_CONVERSION}|{notes.NO_CONVERSION}|直接删除)"
)


def is_met(text: str, category: Category) -> bool:
    page = Markdown(text.split("\n"))
    rows = [
        row
        for header, last in page.tables.items()
        if formats.is_parameter_table(page.line(header))
        for line in range(header + 2, last + 1)
        for row in formats.row(cells(page.line(line)), line)
    ]
    conversions = text.partition("转写示例")[2]
    if category.strength <= Category.IDENTICAL.strength or category is Category.COMPOSITE:
        return "```" in conversions
    if not rows or not all(row.note.endswith("。") for row in rows):
        return False
    asking = [row for row in rows if notes.NEEDS_CONVERSION in row.note]
    if category.strength < Category.SOURCE_EXTRA.strength:
        # What still needs a conversion is of a stronger category, which only a person can name.
        if category is not Category.DEFAULTS_DIFFER and "参数默认值不一致" in text:
            return False
        own = (row.note for row in rows if not row.source and not row.returns)
        return not (asking or conversions) and all("无此参数" in note for note in own)
    lacking = (row.note for row in rows if not row.target and not row.returns)
    if category is Category.SOURCE_EXTRA and not all(map(_LACKS.search, lacking)):
        return False
    names = ({name.lstrip("*") for name in (*row.source, *row.target)} for row in asking)
    return all(mentions(conversions, each) if each else conversions for each in names)
