"""Read a Markdown table."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from markdown_it.token import Token

from ...model.findings import Place
from ...model.tables import Table, TableCell
from . import parser


def read_table(tokens: Sequence[Token], place_at: Callable[[int], Place], skip: str) -> Table:
    """Return the table that the tokens start with. ``place_at`` takes the index of a line."""
    rows: list[list[TableCell]] = []
    line = 0
    for token in itertools.takewhile(lambda token: token.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
            line = parser.lines_of(token).start
        elif token.type == "inline":
            rows[-1].append(_cell(token.content, place_at(line)))
    return Table(tuple(map(tuple, rows)), skip)


def _cell(markup: str, place: Place) -> TableCell:
    if "`" not in markup:
        return TableCell(place, markup.replace("\\", "").strip("*"))
    parts = parser.parse_inline(markup, {})
    code = (part.content for part in parts if part.type == "code_inline")
    return TableCell(place, "".join(part.content for part in parts), tuple(code))
