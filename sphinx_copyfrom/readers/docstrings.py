"""Find the blocks and mentions of a docstring that no Sphinx build has parsed.

Nothing says which markup and extensions such a docstring is written for, so it is read by lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.names import is_dotted_name
from ..core.text import indent_of, is_ruled
from ..model.document import NO_LANGUAGE, CodeBlock, Docstring, DocumentContext, Mention
from ..worker.describe import alignment, origins
from ..worker.describe.docstring_search import DocstringOrigin
from .fences import read_info
from .mentions import Candidate, MentionFinder, in_cross_reference, in_literal, in_role, of_see_also
from .pieces import Form, Piece, margin_of, scan

_INLINE = re.compile(
    r"(?<![\w\]])\[(?P<link>[^][\n]{1,200})\]\[(?P<label>[\w.]*)\]"
    r"|(?<![\w:`])(?:[:{](?P<role>[\w:+-]+)[:}])?(?P<quote>``?)(?P<text>[^`]+)(?P=quote)(?![_`])"
)
_VERSION_NOTE = re.compile(r"\s*\.\. +(deprecated|version-?\w+)::")
_SEE_ALSO_ENTRY = re.compile(r"([\w.~]+(?:, *[\w.~]+)*),?(?: *:(?: .*)?)?")


def lines_in_file(
    origin: DocstringOrigin, written: Sequence[str], pairs: dict[int, int], length: int
) -> list[int]:
    """Return a line of the file, from 1, for each line of a docstring or of a rewriting of it.

    That text has ``length`` lines. ``pairs`` has the file's index for those that were found there.
    """
    if not origin.pairs:
        return [origin.line or 1] * length
    # Lines at either end may be spelt so differently that they were not found.
    top, bottom = min(origin.pairs), max(origin.pairs)
    first = max(0, origin.pairs[top] - top)
    below = "\n".join(written[bottom:]).strip().count("\n")
    last = min(max(origin.pairs.values()) + below, len(origins.read(origin.path).lines) - 1)
    return [index + 1 for index in alignment.spread(pairs, length, first, last)]


def column_in_file(docstring: Docstring, text: str, line: int, offset: int) -> int:
    """Return the file's column for an offset in a line of the docstring, or 0 if it is unknown."""
    margin = margin_in_file(docstring, text, line)
    return 0 if margin is None else margin + offset + 1


def margin_in_file(docstring: Docstring, text: str, line: int) -> int | None:
    """Return how far to the right the docstring's file has this text at that line."""
    if not docstring.is_exact:
        return None
    return margin_of(text, "".join(origins.read(docstring.place.path).lines[line - 1 : line]))


class DocstringReader:
    """Reads one docstring. ``python_scope`` is the module and class in which it stands."""

    def __init__(self, docstring: Docstring, python_scope: str = "") -> None:
        self.blocks: list[CodeBlock] = []
        self.mentions: list[Mention] = []
        self._docstring, self._python_scope = docstring, python_scope
        self._lines = docstring.text.split("\n")
        self._finder = MentionFinder(self._lines)
        #: The version note that the current line is in, and the margin of its directive.
        self._note: tuple[str, int] | None = None
        #: The margin of the See Also section that the current line is in.
        self._see_also: int | None = None
        self._read()

    def _read(self) -> None:
        pieces = {piece.start: piece for piece in scan(self._docstring.text) if piece.code}
        index = 0
        while index < len(self._lines):
            end = index + 1
            if self._lines[index].strip():
                self._enter(index)
            if piece := pieces.get(index):
                if piece.form is Form.LITERAL:
                    self._add_prose(range(index, end))
                self._add_block(piece)
                end = piece.end
            elif self._lines[index].strip():
                while end not in pieces and self._continues_paragraph(end):
                    end += 1
                self._add_prose(range(index, end))
            index = end

    def _line(self, index: int) -> str:
        return self._lines[index] if index < len(self._lines) else ""

    def _continues_paragraph(self, index: int) -> bool:
        return bool(self._line(index).strip()) and not _VERSION_NOTE.match(self._line(index))

    def _enter(self, index: int) -> None:
        """Note which version note and section the paragraph at this line is in."""
        line = self._lines[index]
        if self._note and indent_of(line) <= self._note[1]:
            self._note = None
        if note := _VERSION_NOTE.match(line):
            self._note = note[1].replace("-", ""), indent_of(line)
        elif is_ruled(self._line(index + 1)):
            self._see_also = indent_of(line) if line.strip().lower() == "see also" else None

    @property
    def _context(self) -> DocumentContext:
        note = self._note[0] if self._note and "added" not in self._note[0] else ""
        return DocumentContext((), self._docstring.skip, note, docstring=self._docstring)

    def _add_block(self, piece: Piece) -> None:
        docstring, code = self._docstring, piece.code.split("\n")
        lines = docstring.lines[piece.code_start : piece.code_start + len(code)]
        margins = tuple(margin_in_file(docstring, *pair) for pair in zip(code, lines, strict=True))
        language, no_run = read_info(f"{piece.language} {piece.stray}" if piece.language else "")
        label = language or ("pycon" if piece.form is Form.PARAGRAPH else "")
        block = CodeBlock(
            docstring.place.spanning(lines, margins[0]),
            piece.code,
            lines,
            docstring.is_exact,
            margins,
            label.lower() or NO_LANGUAGE,
            label,
            no_run=no_run,
            context=self._context,
        )
        self.blocks.append(block)

    def _add_prose(self, indices: range) -> None:
        docstring, text = self._docstring, "\n".join(self._lines[indices.start : indices.stop])
        for candidate in (*_candidates(text), *self._see_also_entries(indices)):
            if found := self._finder.find(candidate, indices):
                index, offset = found
                line = docstring.lines[index]
                column = column_in_file(docstring, self._lines[index], line, offset)
                place = replace(docstring.place, line=line, column=column)
                self.mentions.append(candidate.at(place, text, self._context, self._python_scope))

    def _see_also_entries(self, indices: range) -> Iterator[Candidate]:
        """Yield the bare names that NumPy's style lists under See Also."""
        for line in (self._lines[index] for index in indices):
            if indent_of(line) == self._see_also and (
                entry := _SEE_ALSO_ENTRY.fullmatch(line.strip())
            ):
                names = (name.lstrip("~.") for name in re.split(", *", entry[1]))
                yield from map(of_see_also, filter(is_dotted_name, names))


def _candidates(text: str) -> Iterator[Candidate]:
    for found in _INLINE.finditer(text) if "`" in text or "][" in text else ():
        if found["link"]:
            if "." in (found["label"] or found["link"]):  # Else it may be any link, or an index.
                yield from in_cross_reference(found["link"], found["label"])
        elif found["role"]:
            yield from in_role(found["role"], found["text"])
        else:
            yield from in_literal(found["text"])


def why_inherited(package: str) -> str:
    """Return the reason to skip a docstring of another package, which nobody here can fix."""
    return f"it is inherited from {package}" if package else ""
