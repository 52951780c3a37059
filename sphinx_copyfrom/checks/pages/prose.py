"""Take the prose out of a docstring: all that a translation has to follow, and no example."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...core.text import UNDERLINE, block_under, indent_of
from ...readers.pieces import Form, scan
from ...signatures.sections import sections

#: A bullet, a field or a directive starts a paragraph even with no blank line above it.
_STARTS_PARAGRAPH = re.compile(r"\s*(?:[-*+] |:\w[^:`]*:(?: |$)|\.\. )")
_NOTE = re.compile(r"\s*(?:\.\. +(?:note|warning|attention|deprecated) ?::|(?:Note|Warning)s?:)")
#: A title or a directive's first line, which says nothing without the text below it.
_HEAD = re.compile(r"\.\. [\w:-]+ ?::(?: text)?|(?:Note|Warning)s?:")


def paragraphs_of(docstring: str) -> list[str]:
    """Return the paragraphs of a docstring's prose, each on one line.

    Each entry of a section such as "Args" is a paragraph.
    """
    lines = docstring.split("\n")
    left_out = set(example_lines(lines))
    starts = set(_entry_starts(lines))
    paragraphs: list[str] = []
    is_open = False
    for index, line in enumerate(lines):
        if index in left_out or not line.strip() or UNDERLINE.match(line):
            is_open = False
            continue
        goes_on = is_open and index not in starts and not _STARTS_PARAGRAPH.match(line)
        if goes_on or (paragraphs and _HEAD.fullmatch(paragraphs[-1])):
            paragraphs[-1] = " ".join((paragraphs[-1], *line.split()))
        else:
            paragraphs.append(" ".join(line.split()))
        is_open = True
    return paragraphs


def example_lines(lines: Sequence[str]) -> Iterator[int]:
    """Yield the indices of the Python code, and of all under "Examples" except its notes."""
    titles = [section.line for section in sections(lines)]
    for piece in scan("\n".join(lines)):
        if piece.form is Form.HEADING:
            stop = next((title for title in titles if title > piece.start), len(lines))
            section = range(piece.start, _end_of_examples(lines, piece.start, stop))
            notes = (index for index in section if _NOTE.match(lines[index]))
            kept = {n for note in notes for n in (note, *block_under(lines, note, section.stop))}
            yield from (index for index in section if index not in kept)
        elif piece.form is Form.LITERAL:
            # The line before a literal block is prose.
            yield from range(piece.code_start, piece.end) if piece.is_python else ()
        elif piece.is_python or piece.has_prompts:
            yield from range(piece.start, piece.end)


def _end_of_examples(lines: Sequence[str], heading: int, stop: int) -> int:
    """Return the index after a heading's examples. ``stop`` is that of the next section."""
    if indented := block_under(lines, heading):
        return min(indented.stop, stop)
    margin = indent_of(lines[heading])
    for index in range(heading + 1, stop):
        line = lines[index]
        if line.strip() and (indent_of(line) < margin or line.startswith(":")):
            return index
    return stop


def _entry_starts(lines: Sequence[str]) -> Iterator[int]:
    """Yield the first line of each section, and of each entry in a section that lists names."""
    for section in sections(lines):
        yield section.line
        if re.search("arg|param|attributes|methods|raises", section.title):
            filled = [index for index in section.body if lines[index].strip()]
            yield from (n for n in filled if indent_of(lines[n]) <= indent_of(lines[filled[0]]))
