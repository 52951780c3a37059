"""The headings, fences and tables of a Markdown page, with their lines.

They are read from the text, since the parsers do not agree: recommonmark gives no lines for code,
sphinx_markdown_tables turns tables into HTML before any parser sees them, and all of them change
names such as ``__init__`` and silently pad or cut a row with the wrong number of cells.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..readers.pieces import Form, scan

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_UNDER_THE_HEADER = re.compile(r"\s*:?-+:?\s*")
_ENDS_A_TABLE = re.compile(r"\s*$| {0,3}(?:#{1,6}\s|>|[-*+]\s(?!.*\|)|-{3,}\s*$|<(?:div|p|!--))")
_COMMENT = re.compile(r"(?ms)^ {0,3}<!--.*?(?:-->|\Z)")


def keep_text(app: Sphinx, docname: str, source: list[str]) -> None:
    app.env.current_document["copyfrom_as_written"] = source[0]


def lines_as_written(env: BuildEnvironment) -> list[str]:
    """Of the page being read, before any extension has changed it."""
    text = str(env.current_document.get("copyfrom_as_written", ""))
    return re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))


def cells(line: str) -> list[str]:
    parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    return [part.strip() for part in (parts if parts[-1].strip() else parts[:-1])]


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    text: str


class Markdown:
    """Lines count from 1."""

    def __init__(self, lines: Sequence[str]) -> None:
        text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(lines))
        self.lines = text.split("\n")
        #: The closing line of each fence, by its opening one.
        self.fences = {
            piece.start + 1: piece.end
            for piece in scan(text)
            if piece.form is Form.BLOCK and self.line(piece.start + 1).startswith(("`", "~"))
        }
        self.in_code = {n for first, last in self.fences.items() for n in range(first, last + 1)}
        self.headings: list[Heading] = []
        #: The last row of each table, by its header.
        self.tables: dict[int, int] = {}
        header = 0
        for number, line in enumerate(self.lines, 1):
            if number in self.in_code or _ENDS_A_TABLE.match(line):
                header = 0
            if number in self.in_code:
                continue
            if heading := _HEADING.match(line):
                self.headings.append(Heading(number, len(heading[1]), heading[2].strip()))
            elif header := header or number * self._is_header(number):
                self.tables[header] = number

    def line(self, number: int) -> str:
        return self.lines[number - 1].strip() if 0 < number <= len(self.lines) else ""

    def code(self, fence: int) -> str:
        """Without the indentation of the fence itself."""
        margin = len(self.lines[fence - 1]) - len(self.lines[fence - 1].lstrip())
        inside = self.lines[fence : self.fences[fence] - 1]
        return "\n".join(re.sub(f"^ {{0,{margin}}}", "", line) for line in inside)

    def _is_header(self, number: int) -> bool:
        if "|" not in self.line(number) or "|" not in self.line(number + 1):
            return False
        under = cells(self.line(number + 1))
        is_ruled = all(map(_UNDER_THE_HEADER.fullmatch, under))
        return is_ruled and len(under) == len(cells(self.line(number)))
