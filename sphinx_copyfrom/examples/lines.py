"""Tell the lines of an example apart: code, expected output, and other text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..core.pysource import Lexer
from ..core.text import indent_of
from ..readers.pieces import Piece, is_prompt
from .flags import DIRECTIVE, is_flag_line

_TYPE_COMMENT = re.compile(r"#\s*type:[^#]*")
TRACEBACK = re.compile(r"Traceback \((?:most recent call last|innermost last)\):")


@dataclass(frozen=True, slots=True)
class Line:
    """One line of an example: code, or else expected output or other text."""

    #: The line's number in the docstring, from 0.
    number: int
    written: str
    #: The line without its prompt and margin.
    text: str
    is_code: bool
    prompt: str = ""
    comment: str = ""
    #: Whether an open bracket, string or backslash ties the line to the previous one.
    is_tied: bool = False
    #: The white space that ends a line of output.
    padding: str = ""

    @property
    def code(self) -> str:
        return self.text.removesuffix(self.comment)


def is_comment(text: str) -> bool:
    return text.lstrip().startswith("#")


def read_lines(piece: Piece) -> Iterator[Line]:
    """Yield the lines of a piece, each classified as code or not."""
    is_script = not piece.has_prompts
    lexer, margin, after_code = Lexer(), 0, False
    for number, padded in enumerate((piece.padded or piece.code).split("\n"), piece.code_start):
        written = padded.rstrip()
        padding = padded[len(written) :]
        bare = written.lstrip()
        continues = after_code and (bare == "..." or bare.startswith("... "))
        prompt = ""
        if is_script:
            text = written
        elif is_prompt(written) or continues:
            prompt, text, margin = bare[:3], bare[3:].removeprefix(" "), indent_of(written)
        elif lexer.is_open and (bare or lexer.in_string) and not TRACEBACK.match(bare):
            # xdoctest lets an unfinished statement go on without prompts.
            text = written[min(indent_of(written), margin + 4) :]
        else:
            lexer, after_code = Lexer(), False
            text = written[min(indent_of(written), margin) :]
            yield Line(number, written, text, False, padding=padding)
            continue
        is_tied, after_code = lexer.is_open, True
        comment = text[lexer.feed(text) :]
        if lexer.in_string and padding:
            # On a line with no text, the padding starts with the margin or the prompt's space.
            kept = padding if text or is_script else padding[1 if prompt else margin + 4 :]
            written, text = padded, text + kept
        yield Line(number, written, text, True, prompt, comment, is_tied)


def code_in(piece: Piece) -> str:
    """Return the code of a piece, without prompts and output."""
    return "\n".join(line.text for line in read_lines(piece) if line.is_code)


def display(pieces: tuple[Piece, ...]) -> str:
    """Return the code as a page shows it, without doctest flags and type comments."""
    shown = ("\n".join(_shown(piece)).strip("\n") for piece in pieces)
    return "\n\n".join(text for text in shown if text)


def _shown(piece: Piece) -> Iterator[str]:
    for line in read_lines(piece):
        if not line.is_code:
            if not is_flag_line(line.text):
                yield "" if line.text.strip() == "<BLANKLINE>" else line.written
            continue
        comment = _TYPE_COMMENT.sub("", DIRECTIVE.split(line.comment, maxsplit=1)[0])
        if comment == line.comment:
            yield line.written
        elif comment.strip() or line.code.strip():
            yield (line.written.removesuffix(line.comment) + comment).rstrip()
