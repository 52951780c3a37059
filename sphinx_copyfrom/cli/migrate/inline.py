"""Find a page's inline Python and the objects that it may belong to, and write its marker."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...core.names import is_dotted_name
from ...core.text import UNDERLINE, indent_of
from ...examples.sources.selection import Reference
from ...model.edits import Edit, TextFile
from ...model.findings import MalformedError, shorten
from ...readers.pieces import WITH_MARKUP, Form, Piece, scan

_DIRECTIVE = re.compile(r"(?:\.\. +([\w:-]+?) ?::|[`:~]{3,}\{([\w:-]+)\}) *([\w.]*)")
_MEMBER_TITLE = re.compile(r"(?:#+ +)?([A-Za-z_]\w*+)(?:[(（].*)?")
_MODULES = {"module", "currentmodule", "automodule"}
_CLASSES = {"class", "exception", "autoclass"}
_OTHERS = {"function", "method", "decorator", "property", "autofunction", "automethod"}
#: The docstring's code is copied without a margin anyway.
_NOT_NEEDED = {"dedent"}
#: The options of ``code-block`` that ``copy-from`` has too.
_MARKER_OPTIONS = {
    "caption",
    "name",
    "class",
    "linenos",
    "lineno-start",
    "emphasize-lines",
    "force",
}
_TITLE = re.compile(r"""(?:title|caption)=(["'])((?:(?!\1).)*)\1""")


@dataclass(frozen=True)
class Inline:
    """A block of Python that is written in a page."""

    piece: Piece
    #: The objects that the block may be an example of, the likeliest first.
    owners: tuple[str, ...]
    #: A directive around the block that may not parse its content, such as ``doctest``.
    inside: str = ""


def find_inline(lines: list[str]) -> Iterator[Inline]:
    """Yield the Python blocks of a page. ``lines`` have no line ends and no tabs."""
    pieces = {
        piece.start: piece
        for piece in scan("\n".join(lines))
        if piece.form in (Form.BLOCK, Form.PARAGRAPH)
    }
    module = owner = member = class_name = ""
    class_indent = 0
    # The margin of the comment or literal block that the line is in, if it is in one.
    literal_margin: int | None = None
    # The reST directives that the line is in, with their margins. MyST's is in `Piece.inside`.
    around: list[tuple[str, int]] = []
    index = 0
    while index < len(lines):
        line, text = lines[index], lines[index].strip()
        piece = pieces.get(index)
        if text and literal_margin is not None and indent_of(line) <= literal_margin:
            literal_margin = None
        if literal_margin is not None or not text:
            index += 1
            continue
        directive = _DIRECTIVE.match(text)
        around = [(name, margin) for name, margin in around if margin < indent_of(line)]
        if piece:
            if piece.is_python:
                name = around[-1][0] if around else piece.inside
                verbatim = "" if WITH_MARKUP.fullmatch(name.lower()) else name
                yield Inline(piece, tuple(filter(is_dotted_name, (member, owner))), verbatim)
        elif directive:
            role, name = (directive[1] or directive[2]).removeprefix("py:"), directive[3]
            if directive[1]:
                around.append((role, indent_of(line)))
            if role in _MODULES:
                module = owner = "" if name == "None" else name
                member = class_name = ""
            elif role in _CLASSES | _OTHERS:
                inside = class_name and (indent_of(line) > class_indent or role.endswith("method"))
                prefix = class_name if inside and "." not in name else module
                full_name = name if name.startswith(f"{prefix}.") else f"{prefix}.{name}"
                owner, member = full_name.lstrip("."), ""
                if role in _CLASSES:
                    class_name, class_indent = owner, indent_of(line)
        elif text == ".." or text.endswith("::") or re.match(r"\.\. [^_\[|]", text):
            literal_margin = None if UNDERLINE.fullmatch(text) else indent_of(line)
        elif class_name and (title := _MEMBER_TITLE.fullmatch(text)):
            # Some sites give each method a section, with its signature as the title.
            below = lines[index + 1].strip() if index + 1 < len(lines) else ""
            if text.startswith("#") or UNDERLINE.fullmatch(below):
                member = f"{class_name}.{title[1]}"
        index = piece.end if piece else index + 1


def marker_for(file: TextFile, block: Inline, reference: Reference) -> Edit:
    """Return the edit that replaces a block with a marker.

    Raise ``MalformedError`` with the reason if no marker can stand for the block.
    """
    piece = block.piece
    if block.inside:
        raise MalformedError(f"it stands in '{block.inside}', which may show a marker as text")
    first = file.lines[piece.start]
    is_rst = first.lstrip().startswith("..")
    if piece.start and not is_rst and re.fullmatch(r"\{.*\}", file.lines[piece.start - 1].strip()):
        raise MalformedError("a marker cannot take the attributes on the line above")
    options = [(name, text) for name, text in piece.options if name not in _NOT_NEEDED]
    if title := _TITLE.fullmatch(piece.stray.strip()):
        options.append(("caption", title[2]))
    elif piece.stray:
        raise MalformedError(f"copy-from cannot take '{shorten(piece.stray, 60)}'")
    if unknown := [name for name, _ in options if name not in _MARKER_OPTIONS]:
        raise MalformedError(f"copy-from has no option :{unknown[0]}:")

    written = [f":{name}: {text}".rstrip() for name, text in options]
    new = [f"COPY-FROM: {reference}"]
    if written and is_rst:
        new = [f".. copy-from:: {reference}", *(f"   {option}" for option in written)]
    elif written:
        new = [f"```{{copy-from}} {reference}", *written, "```"]
    margin = first[: len(first) - len(first.lstrip())]
    # A marker is a paragraph, so without a blank line it would run into the text below.
    gap = [""] if "".join(file.lines[piece.end : piece.end + 1]).strip() else []
    return file.edit(
        piece.start + 1, piece.end - piece.start, [margin + line for line in new] + gap
    )
