"""The site's rules for a page of each category, as the site's validator enforces them."""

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
    """Return whether the text of a page follows the rules for its category."""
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
    needing_conversion = [row for row in rows if notes.NEEDS_CONVERSION in row.note]
    if category.strength < Category.SOURCE_EXTRA.strength:
        # What still needs a conversion is of a stronger category, which only a person can name.
        if category is not Category.DEFAULTS_DIFFER and "参数默认值不一致" in text:
            return False
        target_only_notes = (row.note for row in rows if not row.source and not row.returns)
        return not (needing_conversion or conversions) and all(
            "无此参数" in note for note in target_only_notes
        )
    lacking = (row.note for row in rows if not row.target and not row.returns)
    if category is Category.SOURCE_EXTRA and not all(map(_LACKS.search, lacking)):
        return False
    names = (
        {name.lstrip("*") for name in (*row.source, *row.target)} for row in needing_conversion
    )
    return all(
        mentions(conversions, row_names) if row_names else conversions for row_names in names
    )
