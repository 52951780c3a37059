"""Edit the lines of a triple-quoted string in the source of a Python file."""

from __future__ import annotations

import ast
import functools
import re
from dataclasses import dataclass

from ...core import pysource
from ...model.edits import Edit, TextFile

_OPENING = re.compile(r"""([rRuU]?)('''|\"\"\")""")
#: How far from where it was expected a line is looked for. Backslashes shift lines.
_REACH = 12


@dataclass(frozen=True)
class _Row:
    """Lines of the file that backslashes join, and the lines of the string that they give."""

    line: int
    count: int
    source: str
    values: tuple[str, ...]


class Literal:
    """A triple-quoted string, with a map from the lines of its value to the lines of its file."""

    def __init__(self, node: ast.Constant, lines: tuple[str, ...]) -> None:
        """Read the string. Raise ``ValueError`` unless the node is one string in triple quotes."""
        source = list(lines[node.lineno - 1 : node.end_lineno])
        # Columns count UTF-8 bytes.
        last = source[-1].encode()
        source[-1] = last[: node.end_col_offset].decode()
        self._after = last[node.end_col_offset :].decode()
        first = source[0].encode()
        self._before = first[: node.col_offset].decode()
        source[0] = first[node.col_offset :].decode()
        opening = _OPENING.match(source[0])
        if not opening or not source[-1].endswith(opening[2]):
            raise ValueError("not in triple quotes")
        self._opening, self._quotes = opening[0], opening[2]
        self._is_raw = opening[1] in ("r", "R")
        self._rows = self._read("\n".join(source)[opening.end() : -3].split("\n"), node.lineno)
        #: Each line of the string, and the number of its row.
        self._lines = [(text, n) for n, row in enumerate(self._rows) for text in row.values]
        if "\n".join(text for text, _ in self._lines) != node.value:
            raise ValueError("several strings side by side")

    def _read(self, body: list[str], line: int) -> list[_Row]:
        rows, waiting = [], []
        for number, text in enumerate(body, line):
            waiting.append(text)
            if self._is_raw or (len(text) - len(text.rstrip("\\"))) % 2 == 0:
                source = "\n".join(waiting)
                values = tuple(self._value(source).split("\n"))
                rows.append(_Row(number + 1 - len(waiting), len(waiting), source, values))
                waiting = []
        return rows

    def _value(self, source: str) -> str:
        if self._is_raw or "\\" not in source:
            return source
        try:
            [statement] = pysource.parse(f"{self._quotes}{source} {self._quotes}").body
            return str(ast.literal_eval(getattr(statement, "value", "")))[:-1]
        except SyntaxError as error:
            raise ValueError(error.msg) from None

    def reads_as(self, text: str) -> bool:
        """Return whether the string has the same words as ``text``."""
        return [word for line, _ in self._lines for word in line.split()] == text.split()

    def find(self, sought: list[str], near: int) -> int | None:
        """Return the index of ``sought`` among the string's lines, near a line of the file.

        Return None if there is no match, or no single best one.
        """
        words = [line.split() for line in sought]
        places = sorted(
            (distance, index)
            for index, (_, row) in enumerate(self._lines)
            if (distance := abs(self._rows[row].line - near)) <= _REACH
            and [text.split() for text, _ in self._lines[index : index + len(words)]] == words
        )
        is_clear = len(places) == 1 or (len(places) > 1 and places[0][0] == 0 < places[1][0])
        return places[0][1] if is_clear else None

    def margin_of(self, index: int) -> str:
        """Return the indentation of a line of the string."""
        if index:
            return _indentation(self._lines[index][0])
        # The first line follows the quotes, and the others show where the margin is.
        others = (_indentation(text) for text, _ in self._lines[1:] if text.strip())
        return min(others, key=lambda m: len(m.expandtabs()), default=_indentation(self._before))

    def edit(self, file: TextFile, start: int, end: int, new: list[str]) -> Edit | None:
        """Return the edit that replaces lines of the string, or None if it cannot hold ``new``."""
        low, high = self._lines[start if start < end else start - 1][1], self._lines[end - 1][1]
        rows = self._rows[low : high + 1]
        offset = sum(len(row.values) for row in self._rows[:low])
        values = [text for row in rows for text in row.values]
        values[start - offset : end - offset] = new
        kept = {row.values[0]: row.source for row in rows if len(row.values) == 1}
        if self._is_raw and any(self._quotes in text for text in values if text not in kept):
            return None
        written = [kept.get(text) or self._escaped(text) for text in values]
        if high == len(self._rows) - 1:
            # The closing quotes stood on the last of these lines. Some endings would run into them.
            if not written or written[-1].endswith((self._quotes[0], "\\")):
                written.append(_indentation(self._before))
            written[-1] += self._quotes + self._after
        if low == 0:
            written[0] = self._before + self._opening + written[0]
        count = sum(row.count for row in rows)
        return file.edit(rows[0].line, count, "\n".join(written).split("\n") if written else ())

    def _escaped(self, text: str) -> str:
        if self._is_raw:
            return text
        return text.replace("\\", "\\\\").replace(self._quotes, f"\\{self._quotes[0]}" * 3)


def _indentation(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def literal_at(file: TextFile, line: int) -> Literal | None:
    """Return the triple-quoted string that covers a line of the file, if there is one."""
    around = [n for n in _strings(file) if n.lineno <= line <= (n.end_lineno or 0)]
    for node in around:
        try:
            return Literal(node, file.lines)
        except ValueError:
            continue
    return None


@functools.lru_cache(maxsize=4)
def _strings(file: TextFile) -> list[ast.Constant]:
    try:
        tree = pysource.parse("\n".join(file.lines))
    except SyntaxError:  # The file may be for a newer Python than Sphinx's.
        return []
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [node for node in nodes if isinstance(node.value, str)]
