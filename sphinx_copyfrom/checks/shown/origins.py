"""Where a block is written, in the terms of the code that words findings and makes fixes."""

from __future__ import annotations

from ...examples.session import SourceMap
from .model import Shown


def origin_of(block: Shown) -> SourceMap:
    lines = block.lines
    shifts = [(n, line) for n, line in enumerate(lines) if n == 0 or line != lines[n - 1] + 1]
    path = block.place.path
    return SourceMap(
        noun="docstring" if block.docstring else "page",
        name=block.docstring,
        file=path,
        shifts=tuple(shifts),
        path=path if block.is_exact else "",
        text=block.whole,
    )
