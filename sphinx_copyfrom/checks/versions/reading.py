"""Find the sentences of a page that state a least Python."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...core.text import LINE_END, UNDERLINE, enclosing_lines
from ...model import guesses
from ...model.document import Document, DocumentContext
from ...model.findings import Place
from ...model.guesses import Excuse
from ...model.history import history_excuse, pattern_for
from .model import LeastPython

_PYTHON = r"C?Python (?:version )?(?P<least>>= ?|≥ ?)?(?P<major>[23])\.(?P<minor>\d\d?)(?:\.\d+)?"
_ONWARDS = r"(?P<onwards> ?\+| (?:or|and) (?:later|newer|above|higher|greater|up))?"
#: A sentence that goes on in another way may have a condition, as in "for its async API".
_END = r"(?= ?(?:$|[.:!](?: |$)|,? and (?![23]\.|Python)|to (?:run|work)\.|with ))"
_START = r"(?:^(?:[-+] )?|(?<=[.!] ))"
_SENTENCE = re.compile(
    rf"{_START}(?:(?:the )?(?P<subject>[\w.-]+)(?: library| package| project)? )??"
    r"(?:(?:now|currently|officially) )?"
    r"(?:(?P<needs>requires|needs)|supports|(?:runs|works) (?:on|in|with)|is compatible with) "
    rf"(?:at least )?{_PYTHON}{_ONWARDS}{_END}",
    re.IGNORECASE,
)
_PASSIVE = re.compile(rf"{_START}{_PYTHON}{_ONWARDS} is (?P<needs>required){_END}", re.IGNORECASE)
_MARKUP = re.compile(r"\]\([^)]*\)|:\w+:(?=`)|[`*\[\]]|(?<!\w)_+|_+(?!\w)")
_ABOUT_INSTALLING = re.compile(r"(?i)install|requirement|prerequisite|dependenc|python version")
_VERSION_NOTE = re.compile(r"\s*(?:\.\. +|[`:]{3,}\{)(version-?\w+|deprecated)\b")
_COMMENT = re.compile(r"\s*(?:<!--|% |\.\.(?!.*::)(?: |$))")
_SKIPS_THE_REST = re.compile(r"copyfrom-skip(?:-rest|.*\n\s*:rest:)")


def claims_in(document: Document, history: tuple[str, ...]) -> Iterator[LeastPython]:
    """Yield the claims in the page's own prose."""
    lines = LINE_END.split(document.text.removeprefix("\ufeff"))
    own = (
        block for block in document.blocks if block.is_exact and block.place.path == document.path
    )
    code = {number - 1 for block in own for number in block.lines}
    lines = ["" if index in code else line for index, line in enumerate(lines)]
    for span in _paragraphs(lines):
        written = " ".join(lines[span.start : span.stop])
        if "ython" not in written:
            continue
        text = " ".join(_MARKUP.sub("", written).split())
        for found in (*_SENTENCE.finditer(text), *_PASSIVE.finditer(text)):
            if not (found["needs"] or found["least"] or found["onwards"]):
                continue
            subject, titles = found.groupdict().get("subject") or "", _titles(lines[: span.start])
            if subject.lower() in ("it", "this") or not subject:
                if not _ABOUT_INSTALLING.search(titles[-1] if titles else ""):
                    continue
                subject = ""
            openers = [lines[span.start], *enclosing_lines(lines, span.start)]
            if any(map(_COMMENT.match, openers)):
                continue
            stated = f"{found['major']}.{found['minor']}"
            line = next((n for n in span if stated in lines[n]), span.start) + 1
            skipped = _excuse(document, openers, titles, history)
            if _SKIPS_THE_REST.search("\n".join(lines[: span.start])):
                skipped = Excuse("a copyfrom-skip covers the rest of its page")
            version = int(found["major"]), int(found["minor"])
            yield LeastPython(Place(document.name, document.path, line), version, subject, skipped)


def _paragraphs(lines: Sequence[str]) -> Iterator[range]:
    """Yield the indices of each paragraph and each item of a list."""
    start = 0
    for index, line in enumerate([*lines, ""]):
        is_break = not line.strip() or line.startswith("#") or UNDERLINE.match(line)
        if is_break or re.match(r"\s*[-*+] ", line):
            if start < index:
                yield range(start, index)
            start = index + 1 if is_break else index


def _titles(lines: Sequence[str]) -> list[str]:
    """Return the titles in these lines, in their order."""
    return [
        line.strip("# \t")
        for line, below in zip(lines, [*lines[1:], ""], strict=False)
        if re.match("#+ ", line) or (line.strip() and UNDERLINE.match(below) and "``" not in below)
    ]


def _excuse(
    document: Document, openers: Sequence[str], titles: Sequence[str], history: tuple[str, ...]
) -> Excuse | None:
    """Return why a sentence may speak of another release, or None."""
    note = next((found[1] for line in openers if (found := _VERSION_NOTE.match(line))), "")
    if excuse := history_excuse(document, DocumentContext(version_note=note), history):
        return excuse
    for title in titles:
        if pattern_for(title, history) or re.match(r"(?i)\W*(?:v|version )?\d+\.\d+\.\d", title):
            reason = f"it follows the title '{title}', which may speak of other releases"
            return guesses.HEADING_ABOUT_RELEASES.excuse(reason)
    return None
