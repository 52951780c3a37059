"""Turn corrections into edits of a page or of the Python file that holds a docstring."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from ...core.text import indent_of
from ...model.edits import Edit, TextFile, TextFiles
from ...readers.pieces import is_fence
from ..session import Correction, SourceMap
from .literals import Literal, literal_at

#: What may stand before a page's code on its line: indentation, a quotation's marks, a bullet.
_MARGIN = re.compile(r"(?:[ \t>]|[-*+](?=[ \t])|(?:[0-9]{1,9}|#)[.)](?=[ \t]))*")


def edits_for(
    origin: SourceMap, corrections: Sequence[Correction], files: TextFiles
) -> tuple[Edit, ...]:
    """Return the edits for all the corrections, or none if any of them cannot be made.

    That happens if the file does not read as expected, or cannot hold the new output.
    """
    file = files.get(origin.path) if corrections and origin.path else None
    if file is None:
        return ()
    edits: list[Edit] = []
    for correction in corrections:
        if not _fits_its_block(correction):
            return ()
        line = origin.line_of(correction.line - 1 if correction.after else correction.line)
        if origin.noun == "docstring":
            literal = literal_at(file, line)
            made = _in_docstring(file, literal, line, correction, origin.text) if literal else []
        else:
            made = _in_page(file, line, correction)
        if not made:
            return ()
        edits += made
    return tuple(edits)


def _fits_its_block(correction: Correction) -> bool:
    """Return whether the markup can hold the new output.

    No new line may be a fence. A block without prompts needs content, loses its common indentation,
    and takes a first line such as ``:name:`` for an option.
    """
    if any(map(is_fence, set(correction.new) - set(correction.old))):
        return False
    if correction.after:
        return True
    new = correction.new
    if not correction.old or not new or not new[0] or not new[-1]:
        return False
    starts_options = new[0] != correction.old[0] and new[0].startswith((":", "---"))
    return min(indent_of(line) for line in new if line) == 0 and not starts_options


def _anchor(correction: Correction) -> tuple[list[str], int]:
    """Return the lines to look for in the file, and the index of the one that shows the margin."""
    if correction.after:
        return [correction.after, *correction.old], 0
    old = list(correction.old)
    return old, min(range(len(old)), key=lambda n: (not old[n], indent_of(old[n])))


def _changes(correction: Correction) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Yield ``(start, end, new lines)`` for each change, counted in the lines of ``_anchor``."""
    shift = 1 if correction.after else 0
    matcher = SequenceMatcher(None, correction.old, correction.new, autojunk=False)
    if len(correction.old) == len(correction.new):
        pairs = enumerate(zip(correction.old, correction.new, strict=True), shift)
        yield from ((n, n + 1, (new,)) for n, (old, new) in pairs if old != new)
        return
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag != "equal":
            yield a + shift, b + shift, correction.new[c:d]


def _in_page(file: TextFile, line: int, correction: Correction) -> list[Edit]:
    """Return the edits that make a correction in a page, or none if it cannot be made."""
    sought, margin_line = _anchor(correction)
    written = [text.rstrip() for text in file.lines[line - 1 : line - 1 + len(sought)]]
    # Docutils takes the white space off the end of every line.
    loses_spaces = not file.path.endswith(".md") and any(t != t.rstrip() for t in correction.new)
    if line < 1 or len(written) < len(sought) or loses_spaces:
        return []
    margins = [_margin_of(*pair) for pair in zip(written, sought, strict=True)]
    margin = margins[margin_line]
    if margin is None or None in margins or (correction.after and not _is_prompted(sought[0])):
        return []
    margin = re.sub(r"[^\s>]", " ", margin)
    return [
        file.edit(line + start, end - start, (_indented(margin, text) for text in new))
        for start, end, new in _changes(correction)
    ]


def _margin_of(written: str, text: str) -> str | None:
    """Return what precedes ``text`` in the written line, or None if the line does not hold it."""
    words = text.split()
    start = len(written)
    for word in reversed(words):  # Word by word, since the page's tabs have been expanded.
        if not written[:start].rstrip().endswith(word):
            return None
        start = len(written[:start].rstrip()) - len(word)
    return written[:start] if _MARGIN.fullmatch(written, 0, start) else None


def _is_prompted(line: str) -> bool:
    return line.startswith((">>>", "..."))


def _indented(margin: str, text: str) -> str:
    return margin + text if text else margin.rstrip()


def _in_docstring(
    file: TextFile, literal: Literal, line: int, correction: Correction, live: str
) -> list[Edit]:
    """Return the edits that make a correction in a docstring, or none if it cannot be made."""
    sought, margin_line = _anchor(correction)
    first = literal.find(sought, line)
    if first is None or (correction.after and not _is_prompted(sought[0])):
        return []
    changes = list(_changes(correction))
    # In a docstring that is formatted at import, these characters would be read as fields.
    is_template = bool(live) and not literal.reads_as(live)
    if is_template and any(re.search(r"[%{}$]", text) for *_, new in changes for text in new):
        return []
    margin, edits = literal.margin_of(first + margin_line), []
    for start, end, new in changes:
        edit = literal.edit(file, first + start, first + end, [_indented(margin, t) for t in new])
        if edit is None:
            return []
        edits.append(edit)
    ordered = sorted(edits)
    overlap = any(a.end > b.line for a, b in pairwise(ordered))
    return [] if overlap else edits
