"""Tell the lines of an example apart: code, expected output, and other text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..core.blocks import Piece, indent_of, is_prompt
from ..core.pysource import Lexer
from .flags import DIRECTIVE

_TYPE_COMMENT = re.compile(r"#\s*type:[^#]*")
TRACEBACK = re.compile(r"Traceback \((?:most recent call last|innermost last)\):")


@dataclass(frozen=True, slots=True)
class Line:
    #: Counted from 0 in the docstring.
    number: int
    written: str
    #: Without the prompt and the margin.
    text: str
    is_code: bool
    prompt: str = ""
    comment: str = ""
    #: Whether an open bracket, string or backslash ties it to the line before.
    is_tied: bool = False

    @property
    def code(self) -> str:
        return self.text.removesuffix(self.comment)


def read_lines(piece: Piece) -> Iterator[Line]:
    is_script = not piece.has_prompts
    lexer, margin, after_code = Lexer(), 0, False
    for number, written in enumerate(piece.code.split("\n"), piece.code_start):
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
            yield Line(number, written, written[min(indent_of(written), margin) :], False)
            continue
        is_tied, after_code = lexer.is_open, True
        yield Line(number, written, text, True, prompt, text[lexer.feed(text) :], is_tied)


def display(pieces: tuple[Piece, ...]) -> str:
    """The code as a page shows it: without what is addressed to tools."""
    shown = ("\n".join(_shown(piece)).strip("\n") for piece in pieces)
    return "\n\n".join(text for text in shown if text)


def _shown(piece: Piece) -> Iterator[str]:
    for line in read_lines(piece):
        if not line.is_code:
            is_flag = DIRECTIVE.match(line.text.lstrip())
            if not is_flag:
                yield "" if line.text.strip() == "<BLANKLINE>" else line.written
            continue
        comment = _TYPE_COMMENT.sub("", DIRECTIVE.split(line.comment, maxsplit=1)[0])
        if comment == line.comment:
            yield line.written
        elif comment.strip() or line.code.strip():
            yield (line.written.removesuffix(line.comment) + comment).rstrip()
