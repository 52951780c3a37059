"""Work with lines and words of text, and escape foreign text for each output format."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
LINE_END = re.compile(r"\r\n?|\n")
#: A line that underlines a title.
UNDERLINE = re.compile(r"\s*([!-/:-@\[-`{-~])\1{2,}\s*$")


def is_ruled(line: str) -> bool:
    """Return whether a line underlines a title, and cannot be a fence or a prompt instead."""
    found = UNDERLINE.match(line)
    return bool(found and found[1] in "-=~^*")


def display_width(text: str) -> int:
    """Return how many columns a text takes. A Chinese character takes two, and an accent none."""
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_under(lines: Sequence[str], index: int, stop: int | None = None) -> range:
    """Return the lines that are indented below a line, without trailing blank ones."""
    end, margin = index + 1, indent_of(lines[index])
    for later in range(end, len(lines) if stop is None else stop):
        if lines[later].strip():
            if indent_of(lines[later]) <= margin:
                break
            end = later + 1
    return range(index + 1, end)


def enclosing_lines(lines: Sequence[str], index: int) -> Iterator[str]:
    """Yield the lines above a line under which it is indented, from the nearest."""
    indent = indent_of(lines[index])
    for line in filter(str.strip, reversed(lines[:index])):
        if indent_of(line) < indent:
            indent = indent_of(line)
            yield line


def equal_start(old: Sequence[str], new: Sequence[str]) -> int:
    """Return the length of the common prefix of two sequences."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((n for n, (a, b) in pairs if a != b), min(len(old), len(new)))


def printable(text: str) -> str:
    """Return the text with escapes for characters that control a terminal or are not valid XML."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def markdown_code(text: str) -> str:
    """Return the text as Markdown inline code, where markup and @-mentions have no effect."""
    line = " ".join(printable(text).split())
    ticks = backticks_for(line, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def markdown_block(text: str, language: str = "text") -> str:
    """Return the text as a fenced Markdown block that nothing in the text can close."""
    ticks = backticks_for(text)
    return f"{ticks}{language}\n{printable(text)}\n{ticks}"


def backticks_for(text: str, least: int = 3) -> str:
    """Return a run of backticks that is longer than any run in the text."""
    return "`" * max(least, *(len(run) + 1 for run in re.findall("`+", text) or [""]))


CHINESE = re.compile("[\u4e00-\u9fff]")


class Phrase(NamedTuple):
    """Words that we put into pages, in each language that we support."""

    english: str
    chinese: str

    def in_language(self, language: str | None) -> str:
        """Return the phrase for a value of Sphinx's ``language`` setting."""
        return self.chinese if (language or "").lower().startswith("zh") else self.english
