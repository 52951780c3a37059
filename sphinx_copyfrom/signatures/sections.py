"""Find the sections of a docstring in NumPy's or Google's style."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..core.text import block_under, indent_of, is_ruled

#: Without an underline, only these titles open a section. Other words before a colon are prose.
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
    """A titled part of a docstring."""

    #: The title in lower case, without its colon.
    title: str
    #: The index of the title's line, and the indices of the lines below it.
    line: int
    body: range
    is_underlined: bool


def quoted_lines(lines: Sequence[str]) -> set[int]:
    """Return the lines in directives, literal blocks and fences, which hold no entries."""
    quoted: set[int] = set()
    is_fenced = False
    for index, line in enumerate(lines):
        if index in quoted:
            continue
        if is_fenced or "```" in line:
            if line.lstrip().startswith("```") and line.count("```") == 1:
                is_fenced = not is_fenced
            if is_fenced:
                quoted.add(index)
        elif "::" in line and _OPENS_BLOCK.match(line):
            quoted.update(block_under(lines, index))
    return quoted


def sections(lines: Sequence[str]) -> list[Section]:
    """Return the sections of a docstring, in order."""
    heads: list[tuple[int, str, bool]] = []
    quoted = quoted_lines(lines)
    for index, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        if index in quoted or not line.strip():
            continue
        if is_ruled(below) and not is_ruled(line):
            heads.append((index, line.strip(" :").lower(), True))
        # A title that is indented further than the previous title is part of an entry.
        elif (google := _GOOGLE.match(line)) and (
            not heads or indent_of(line) <= indent_of(lines[heads[-1][0]])
        ):
            heads.append((index, google[1].lower(), False))
    found = []
    stops = [*(index for index, _, _ in heads[1:]), len(lines)]
    for (index, title, is_underlined), stop in zip(heads, stops, strict=False):
        if is_underlined:
            body = range(index + 2, stop)
        else:
            body = block_under(lines, index, stop) or range(index + 1, stop)
        found.append(Section(title, index, body, is_underlined))
    return found
