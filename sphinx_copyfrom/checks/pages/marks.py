"""Find the marks for translation that are left on a page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core.text import LINE_END
from ...model.document import Document
from ...model.findings import Problem, shorten
from ...model.translation import MARK
from .model import UNTRANSLATED, LeftMarks

_INLINE_CODE = re.compile(r"(`+)[^`].*?\1")


def marks_in(document: Document) -> Iterator[LeftMarks]:
    """Yield one request if the page's prose has marks. A mark that is shown as code is none."""
    blocks = (block for block in document.blocks if block.is_code)
    in_code = {
        line for block in blocks if block.place.path == document.path for line in block.lines
    }
    marks = [
        (number, column)
        for number, line in enumerate(LINE_END.split(document.text), 1)
        if MARK in line and number not in in_code
        if (column := _INLINE_CODE.sub(lambda code: " " * len(code[0]), line).find(MARK) + 1)
    ]
    if not marks:
        return
    (line, column), *later = marks
    message = "This text of a draft has not been translated."
    if later:
        numbers = shorten(", ".join(str(number) for number, _ in later), 100)
        message += f" The page has more such text at {'lines' if later[1:] else 'line'} {numbers}."
    advice = f"Translate the text after each {MARK} mark, and delete the mark."
    problem = Problem(UNTRANSLATED, f"{message}\n{advice}", cause="a draft is not translated")
    yield LeftMarks(replace(document.place, line=line, column=column), problem)
