"""Write the marker or directive that replaces an inline block and keeps the block's options."""

from __future__ import annotations

import re

from ...examples.sources.reference import Reference
from ...model.edits import Edit, TextFile
from ...model.findings import MalformedError, shorten
from .inline import Inline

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
