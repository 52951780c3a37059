"""The sections of a docstring, in NumPy's or Google's style, by their lines."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.text import is_ruled

#: Without an underline, only these open a section. Any other words before a colon are prose.
_GOOGLE = re.compile(
    r"\s*\**(?-i:(?=[A-Z]))"
    r"((?:(?:other|optional|required|keyword|positional) )?(?:arg(?:ument)?|param(?:eter)?)s?"
    r"|kwargs|attributes|methods|returns?|yields?|raises|warns|warnings?|notes?|examples?|todo"
    r"|references|see also)\**:\**\s*$",
    re.IGNORECASE,
)
_OPENS_BLOCK = re.compile(r"\s*\.\. [\w:-]+ ?::|.*::\s*$")


@dataclass(frozen=True, slots=True)
class Section:
    #: In lower case, and without a colon.
    title: str
    #: Indices of lines, from 0.
    line: int
    body: range
    is_underlined: bool


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_under(lines: Sequence[str], index: int, stop: int) -> range:
    """The lines that are indented below this one, without the blank ones at their end."""
    end, margin = index + 1, indentation(lines[index])
    for later in range(end, stop):
        if lines[later].strip():
            if indentation(lines[later]) <= margin:
                break
            end = later + 1
    return range(index + 1, end)


def quoted(lines: Sequence[str]) -> set[int]:
    """The lines inside directives, literal blocks and fences, which may speak of other objects."""
    found: set[int] = set()
    is_fenced = False
    for index, line in enumerate(lines):
        if index in found:
            continue
        if is_fenced or "```" in line:
            is_fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
            found.update([index] * is_fenced)
        elif "::" in line and _OPENS_BLOCK.match(line):
            found.update(block_under(lines, index, len(lines)))
    return found


def sections(lines: Sequence[str]) -> list[Section]:
    heads: list[tuple[int, str, bool]] = []
    hidden = quoted(lines)
    for index, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        if index in hidden or not line.strip():
            continue
        if is_ruled(below) and not is_ruled(line):
            heads.append((index, line.strip(" :").lower(), True))
        # Further in than the section's own title, it is part of an entry.
        elif (google := _GOOGLE.match(line)) and (
            not heads or indentation(line) <= indentation(lines[heads[-1][0]])
        ):
            heads.append((index, google[1].lower(), False))
    found = []
    stops = [*(index for index, _, _ in heads[1:]), len(lines)]
    for (index, title, is_underlined), stop in zip(heads, stops, strict=False):
        indented = range(0) if is_underlined else block_under(lines, index, stop)
        body = indented or range(index + 1 + is_underlined, stop)
        found.append(Section(title, index, body, is_underlined))
    return found
