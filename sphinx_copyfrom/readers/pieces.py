"""Find the pieces of code in a docstring, or in reST that no parser has read.

This goes line by line. Docstrings mix reST, Markdown and Google style and are often valid in
none of them, and a markup parser would lose the example along with the faulty markup.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from ..core.pysource import parses
from ..core.text import block_under, indent_of
from ..model.document import PROGRAM_LANGUAGES

_PROMPT = re.compile(r"^[^\S\n]*>>>(?!>)", re.MULTILINE)
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?) ?::(?: +(.*))?")
_FENCE = re.compile(r"(`{3,}|~{3,})([^`]*)")
_COLON_FENCE = re.compile(r"(:{3,}+)\{([\w:-]+)\}")
_MYST = re.compile(r"\{([\w:-]+)\}(.*)")
_OPTION = re.compile(r":([\w-]+):(?: +(.*))?")
_HEADING = re.compile(
    r"(?:#+ +|\.\. +rubric:: +|:)?\**examples?(?: \d+| usage)?\** ?(?:[:：]|::)?\**", re.IGNORECASE
)
#: Directives whose content is known to be parsed as markup. Any other may show it as it is.
WITH_MARKUP = re.compile(
    r"(?:py:|auto)?(?:module|class|exception|function|(?:class|static)?method|decorator|property"
    r"|attribute|data)|admonition|attention|caution|danger|error|hint|important|note|seealso|tip"
    r"|warning|version\w+|deprecated|container|compound|only|ifconfig|topic|sidebar|describe"
    r"|eval-rst|dropdown|card|tabs?|tab-set|tab-item|group-tab|grid|grid-item(?:-card)?"
)
CODE_DIRECTIVES = {"code-block", "code", "sourcecode"}


class Form(Enum):
    BLOCK = auto()
    PARAGRAPH = auto()
    #: What follows ``::``, when it has no prompts.
    LITERAL = auto()
    HEADING = auto()


@dataclass(frozen=True)
class Piece:
    form: Form
    #: Lines count from 0: the directive or fence, the first of the code, and the one after all.
    start: int
    code_start: int
    end: int
    code: str = ""
    language: str = ""
    options: tuple[tuple[str, str], ...] = ()
    #: What follows the language on the directive's line, which is usually a misplaced option.
    stray: str = ""
    #: The code with the white space that ends its lines, if any does. In a string it counts.
    padded: str = field(default="", compare=False)
    #: The MyST directive whose content it is in.
    inside: str = field(default="", compare=False)

    @property
    def name(self) -> str:
        return dict(self.options).get("name", "")

    @property
    def has_prompts(self) -> bool:
        return has_prompts(self.code)

    @property
    def is_python(self) -> bool:
        if self.language:
            return self.language.lower() in PROGRAM_LANGUAGES | {"pycon"}
        return self.has_prompts or parses(self.code)


def is_prompt(line: str) -> bool:
    return bool(_PROMPT.match(line))


def has_prompts(text: str) -> bool:
    return ">>>" in text and bool(_PROMPT.search(text))


def is_fence(line: str) -> bool:
    return line.lstrip().startswith(("```", "~~~", ":::"))


def margin_of(text: str, written: str) -> int | None:
    """Return how far to the right a line of a file has this line of a block or a docstring."""
    at = written.rfind(text.strip()) if text.strip() else -1
    return at - indent_of(text) if at >= 0 else None


def prompts_in_paragraph(lines: Sequence[str], paragraph: range) -> range | None:
    """Return the lines from a paragraph's first prompt to the next blank line or fence.

    The paragraph itself may end sooner, since markup takes indented output for something else.
    """
    start = next((index for index in paragraph if is_prompt(lines[index])), None)
    if start is None:
        return None
    ends = (n for n in range(start, len(lines)) if not lines[n].strip() or is_fence(lines[n]))
    return range(start, next(ends, len(lines)))


def piece_of(text: str, first_line: int = 0) -> Piece:
    """The content of a block that something else has found, as a piece."""
    written = text.split("\n")
    lines = [line.rstrip() for line in written]
    piece = _with_padding(_with_code(Form.BLOCK, lines, 0, 0, len(lines), len(lines)), written)
    return replace(
        piece,
        start=first_line,
        code_start=first_line + piece.code_start,
        end=first_line + piece.end,
    )


def scan(text: str) -> Iterator[Piece]:
    written = text.split("\n")
    for piece in _pieces([line.rstrip() for line in written]):
        yield _with_padding(piece, written)


def _with_padding(piece: Piece, written: list[str]) -> Piece:
    if not piece.code:
        return piece
    code = piece.code.split("\n")
    margin = indent_of(written[piece.code_start]) - indent_of(code[0])
    own = written[piece.code_start : piece.code_start + len(code)]
    padded = "\n".join(line[margin:].removesuffix("\r") for line in own)
    return piece if padded == piece.code else replace(piece, padded=padded)


def _pieces(lines: list[str]) -> Iterator[Piece]:
    index = literal_end = 0
    # The fence and name of each MyST directive that the line is in. Their content may hold code.
    around: list[tuple[str, str]] = []
    while index < len(lines):
        line = lines[index].strip()
        directive = _DIRECTIVE.fullmatch(line)
        piece = None
        if is_prompt(line):
            piece = _paragraph(lines, index, around[-1][0] if around else "")
        elif directive and directive[1].lower() in CODE_DIRECTIVES:
            end = block_under(lines, index).stop
            piece = _block(lines, index, end, end, directive[2] or "", has_options=True)
        elif around and _closes(line, around[-1][0]):
            around.pop()
        elif fence := _COLON_FENCE.match(line):
            around.append((fence[1], fence[2]))
        elif fence := _FENCE.fullmatch(line):
            info = fence[2].strip()
            if (myst := _MYST.fullmatch(info)) and myst[1] not in CODE_DIRECTIVES:
                around.append((fence[1], myst[1]))
            else:
                piece = _fenced(lines, index, fence[1], info)
        elif _is_heading(lines, index):
            yield Piece(Form.HEADING, index, index, index + 1)
        if piece is None and line.endswith("::") and not directive and index >= literal_end:
            literal_end = block_under(lines, index).stop
            literal = _with_code(Form.LITERAL, lines, index, index + 1, literal_end, literal_end)
            if literal.code and not literal.has_prompts:
                yield literal
        if piece and piece.code:
            yield replace(piece, inside=around[-1][1]) if around else piece
        index = piece.end if piece else index + 1


def _is_heading(lines: list[str], index: int) -> bool:
    line = lines[index].strip()
    # In lower case it may be the last word of a wrapped sentence.
    continues = line[:1].islower() and index > 0 and bool(lines[index - 1])
    return len(line) < 40 and bool(_HEADING.fullmatch(line)) and not continues


def _closes(line: str, fence: str) -> bool:
    return bool(fence) and line.lstrip().startswith(fence) and not line.lstrip().strip(fence[0])


def _paragraph(lines: list[str], start: int, fence: str) -> Piece:
    margin, end = indent_of(lines[start]), start + 1
    while end < len(lines) and lines[end] and indent_of(lines[end]) >= margin:
        if _closes(lines[end], fence):
            break
        end += 1
    return _with_code(Form.PARAGRAPH, lines, start, start, end, end)


def _fenced(lines: list[str], start: int, fence: str, info: str) -> Piece | None:
    if fence[0] == "~" and not info and start and lines[start - 1]:
        return None  # It underlines a title.
    directive = _MYST.fullmatch(info)
    closers = (index for index in range(start + 1, len(lines)) if _closes(lines[index], fence))
    close = next(closers, len(lines))
    argument = directive[2] if directive else info
    return _block(lines, start, close, close + 1, argument, has_options=bool(directive))


def _block(
    lines: list[str], start: int, code_end: int, end: int, argument: str, has_options: bool
) -> Piece:
    language, _, stray = argument.strip().partition(" ")
    first, margin = start + 1, 0
    options: list[tuple[str, list[str]]] = []
    for index in range(start + 1, code_end if has_options else start):
        # A blank line before the options is a mistake too common to lose the name over.
        line = lines[index]
        if option := _OPTION.fullmatch(line.strip()):
            options.append((option[1].lower(), [(option[2] or "").strip()]))
            first, margin = index + 1, indent_of(line)
        elif options and index == first and indent_of(line) > margin and not is_prompt(line):
            options[-1][1].append(line.strip())
            first = index + 1
        elif lines[index]:
            break
    piece = _with_code(Form.BLOCK, lines, start, first, code_end, end)
    values = tuple((name, " ".join(parts).strip()) for name, parts in options)
    return replace(piece, language=language, options=values, stray=stray)


def _with_code(
    form: Form, lines: list[str], start: int, first: int, code_end: int, end: int
) -> Piece:
    while first < code_end and not lines[first]:
        first += 1
    return Piece(
        form, start, first, end, textwrap.dedent("\n".join(lines[first:code_end])).rstrip()
    )
