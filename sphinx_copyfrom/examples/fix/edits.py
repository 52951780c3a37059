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
    """All the edits, or none if the file does not read as expected or cannot hold one of them."""
    file = files.get(origin.path) if corrections and origin.path else None
    if file is None:
        return ()
    edits: list[Edit] = []
    for correction in corrections:
        if not _fits_its_block(correction):
            return ()
        line = origin.line_of(correction.line - bool(correction.after))
        if origin.noun == "docstring":
            literal = literal_at(file, line)
            own = _in_docstring(file, literal, line, correction, origin.text) if literal else []
        else:
            own = _in_page(file, line, correction)
        if not own:
            return ()
        edits += own
    return tuple(edits)


def _fits_its_block(correction: Correction) -> bool:
    """A block with no prompt needs content, loses its indentation, and may start with options."""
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
    """The lines to look for, and which of them shows the margin."""
    if correction.after:
        return [correction.after, *correction.old], 0
    old = list(correction.old)
    return old, min(range(len(old)), key=lambda n: (not old[n], indent_of(old[n])))


def _changes(correction: Correction) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """``(start, end, new lines)`` among the lines of ``_anchor``."""
    shift = bool(correction.after)
    matcher = SequenceMatcher(None, correction.old, correction.new, autojunk=False)
    if len(correction.old) == len(correction.new):
        pairs = enumerate(zip(correction.old, correction.new, strict=True), shift)
        yield from ((n, n + 1, (new,)) for n, (old, new) in pairs if old != new)
        return
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag != "equal":
            yield a + shift, b + shift, correction.new[c:d]


def _in_page(file: TextFile, line: int, correction: Correction) -> list[Edit]:
    sought, ruler = _anchor(correction)
    written = [text.rstrip() for text in file.lines[line - 1 : line - 1 + len(sought)]]
    # Docutils takes the white space off the end of every line.
    is_lost = not file.path.endswith(".md") and any(t != t.rstrip() for t in correction.new)
    if line < 1 or len(written) < len(sought) or is_lost:
        return []
    margins = [_margin_of(*pair) for pair in zip(written, sought, strict=True)]
    margin = margins[ruler]
    if margin is None or None in margins or (correction.after and not _is_prompted(sought[0])):
        return []
    margin = re.sub(r"[^\s>]", " ", margin)
    return [
        file.edit(line + start, end - start, (_indented(margin, text) for text in new))
        for start, end, new in _changes(correction)
    ]


def _margin_of(written: str, text: str) -> str | None:
    """What stands before the text on its line, or None if this is not that line."""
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
    sought, ruler = _anchor(correction)
    first = literal.find(sought, line)
    if first is None or (correction.after and not _is_prompted(sought[0])):
        return []
    changes = list(_changes(correction))
    # In a docstring that is filled in at import, these would be read as fields.
    is_template = bool(live) and not literal.reads_as(live)
    if is_template and any(re.search(r"[%{}$]", text) for *_, new in changes for text in new):
        return []
    margin, edits = literal.margin_of(first + ruler), []
    for start, end, new in changes:
        edit = literal.edit(file, first + start, first + end, [_indented(margin, t) for t in new])
        if edit is None:
            return []
        edits.append(edit)
    ordered = sorted(edits)
    overlap = any(a.end > b.line for a, b in pairwise(ordered))
    return [] if overlap else edits
