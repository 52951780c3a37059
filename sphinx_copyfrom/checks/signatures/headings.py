"""Find the heading above a part of a parameter list, such as 参数 or 关键字参数."""

from __future__ import annotations

import re
from collections.abc import Sequence

#: Chinese pages list keyword-only parameters in a section of their own.
PARAMETERS, KEYWORD_PARAMETERS = "参数", "关键字参数"
_UNDERLINE = re.compile(r"\s*([^\w\s])\1{2,}\s*")
_ONE_LINE = re.compile(r"#+ .*|\s*\*\*[^*]+\*\*[:：]?\s*")


def heading_at(lines: Sequence[str], index: int) -> range:
    """Return the lines of the heading that starts at an index, or no lines."""
    line, below = ("".join(lines[n : n + 1]) for n in (index, index + 1))
    if line.strip() and _UNDERLINE.fullmatch(below):
        return range(index, index + 2)
    return range(index, index + bool(_ONE_LINE.fullmatch(line)))


def heading_above(lines: Sequence[str], index: int) -> range:
    """Return the lines of the nearest heading above an index, or no lines."""
    headings = (heading_at(lines, start) for start in range(index - 1, -1, -1))
    return next(filter(None, headings), range(0))


def title_above(lines: Sequence[str], index: int) -> str:
    """Return the text of the nearest heading above an index, without its markup."""
    return "".join(lines[n].strip(" #*:：") for n in heading_above(lines, index)[:1])


def section_end(lines: Sequence[str], index: int) -> int:
    """Return the index of the next heading from an index on, or else the number of lines."""
    return next((n for n in range(index, len(lines)) if heading_at(lines, n)), len(lines))
