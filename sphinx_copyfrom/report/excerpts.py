"""Find the span of source text that a finding is about, and the lines around it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.text import equal_start, indent_of
from ..model.edits import TextFile
from ..model.findings import Finding

_CONTEXT_LINES = 1
_MOST_MARKED_LINES = 6
_NAME = re.compile(r"\w+(?:\.\w+)*")


@dataclass(frozen=True, slots=True)
class Position:
    """A line and a column of a file. Both count from 1, and the column counts characters."""

    line: int
    column: int


@dataclass(frozen=True, slots=True)
class SourceLine:
    """A line of an excerpt, split into the marked text and the text on both sides of it."""

    number: int
    before: str
    marked: str = ""
    after: str = ""


def span_of(
    finding: Finding, file: TextFile | None, statement_lines: int = 0
) -> tuple[Position, Position]:
    """Return where a finding starts, and the position just after its end.

    ``statement_lines`` is the length of the statement at the finding's line, if it is about one.
    """
    place = finding.place
    if not file or not 0 < place.line <= len(file.lines):
        start = Position(max(place.line, 1), place.column or 1)
        return start, start
    text = file.lines[place.line - 1]
    first = min(place.column - 1, len(text)) if place.column else indent_of(text)
    if statement_lines:
        last = place.line + statement_lines - 1
        return Position(place.line, first + 1), Position(last, len(file.lines[last - 1]) + 1)
    end = max(first, len(text.rstrip()))
    if first > indent_of(text) and (name := _NAME.match(text, first)):
        end = name.end()
    elif not place.column:
        first, end = _edited_words(finding, file) or (first, end)
    return Position(place.line, first + 1), Position(place.line, end + 1)


def _edited_words(finding: Finding, file: TextFile) -> tuple[int, int] | None:
    """Return the offsets of the words that the finding's fix changes in the finding's own line."""
    for edit in finding.edits:
        is_of_the_line = (edit.path, edit.line) == (file.path, finding.place.line)
        if is_of_the_line and len(edit.old) == len(edit.new) == 1:
            [old], [new] = edit.old, edit.new
            first = equal_start(old, new)
            end = len(old) - equal_start(old[first:][::-1], new[first:][::-1])
            for word in _NAME.finditer(old):
                if word.start() <= end and first <= word.end():
                    first, end = min(first, word.start()), max(end, word.end())
            return (first, end) if old[first:end].strip() else None
    return None


def excerpt(lines: Sequence[str], start: Position, end: Position) -> list[SourceLine]:
    """Return the lines of a span, with a line of context on each side unless that one is blank."""
    if not 0 < start.line <= len(lines):
        return []
    last = min(end.line, start.line + _MOST_MARKED_LINES - 1)
    shown = []
    for number in range(max(start.line - _CONTEXT_LINES, 1), last + _CONTEXT_LINES + 1):
        text = lines[number - 1] if number <= len(lines) else ""
        if start.line <= number <= last:
            first = start.column - 1 if number == start.line else indent_of(text)
            stop = end.column - 1 if number == end.line else len(text)
            shown.append(SourceLine(number, text[:first], text[first:stop], text[stop:]))
        elif text.strip():
            shown.append(SourceLine(number, text))
    return shown
