"""The headings, fences and tables of a Markdown page, with their lines.

They are not taken from the doctree, since the site's parsers do not agree. recommonmark gives no
lines for code, and sphinx_markdown_tables turns tables into HTML. All of them change names such as
``__init__``, and silently pad or cut a row with the wrong number of cells.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..readers.markdown import html, parser

#: The border of a cell.
BAR = re.compile(r"(?<!\\)\|")


def cells(line: str) -> list[str]:
    """Split a row of a table into its cells."""
    parts = BAR.split(line.strip().removeprefix("|"))
    return [part.strip() for part in (parts if parts[-1].strip() else parts[:-1])]


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    text: str


class Markdown:
    """The block structure of a Markdown page. Lines count from 1."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = list(lines)
        #: The closing line of each fence, by its opening one.
        self.fences: dict[int, int] = {}
        self.headings: list[Heading] = []
        #: The last row of each table, by its header.
        self.tables: dict[int, int] = {}
        for token, following in pairwise([*parser.parse_blocks("\n".join(lines)), None]):
            assert token
            indices = parser.lines_of(token)
            first, last = indices.start + 1, indices.stop
            if token.type == "fence" and token.content.strip():
                self.fences[first] = last if parser.is_closed(token) else last + 1
            elif token.type == "heading_open" and following and token.markup.startswith("#"):
                self.headings.append(Heading(first, len(token.markup), following.content))
            elif token.type == "table_open":
                self.tables[first] = last
            elif token.type == "html_block" and html.is_hidden(token.content):
                self.lines[indices.start : indices.stop] = [""] * len(indices)
        self.in_code = {n for first, last in self.fences.items() for n in range(first, last + 1)}

    def line(self, number: int) -> str:
        """Return a line without surrounding space, or an empty string if there is no such line."""
        return self.lines[number - 1].strip() if 0 < number <= len(self.lines) else ""

    def code(self, fence: int) -> str:
        """Return the code in the fence that opens on this line, without the fence's indentation."""
        margin = len(self.lines[fence - 1]) - len(self.lines[fence - 1].lstrip())
        inside = self.lines[fence : self.fences[fence] - 1]
        return "\n".join(re.sub(f"^ {{0,{margin}}}", "", line) for line in inside)
