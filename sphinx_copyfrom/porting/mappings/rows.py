"""Read the rows of an ``api-mapping``: ``- SOURCE -> TARGET[ = expression][: note]``."""

from __future__ import annotations

import re

from ...core.names import plain
from ...model.findings import MalformedError, shorten
from ...readers.pieces import Form, scan
from ..model.expressions import split_expression
from ..model.mapping import Row
from .notes import could_explain

ARROW = re.compile(r"[-－][>＞]|→")
_BULLET = re.compile(r"[-*+•－](?:\s+|$)|-(?=\w+ ?->)")
_NAME = re.compile(r"\*{0,2}[^\W\d]\w*")


def parse_row(text: str, line: int) -> Row:
    """Parse a list item without its bullet, or raise ``MalformedError``."""
    head, *rest = re.split("([:：=＝])", text, maxsplit=1)
    sides = [plain(side).strip() for side in ARROW.split(head)]
    if len(sides) != 2:
        raise _malformed(text, "it needs one arrow")
    words = [side.lower() for side in sides]
    expression, note = "", rest[1] if rest else ""
    if rest and rest[0] in "=＝":
        if words[1] == "none" or "returns" in words:
            raise _malformed(text, "only a parameter of the target can be given a value")
        try:
            expression, note = split_expression(note)
        except MalformedError as error:
            raise _malformed(text, str(error)) from None
    if words == ["none", "none"]:
        raise _malformed(text, "both its sides are none")
    source, target = (
        () if word in ("none", "returns") else _names(side, text)
        for side, word in zip(sides, words, strict=True)
    )
    explains = not expression and could_explain(note)
    return Row(line, source, target, note.strip(), "returns" in words, expression, explains)


def _names(side: str, text: str) -> tuple[str, ...]:
    names = tuple(name.strip().strip("`").replace("\\", "") for name in re.split("[,、]", side))
    for name in names:
        if not _NAME.fullmatch(name):
            raise _malformed(text, f"'{shorten(name, 60)}' is not a parameter's name")
    return names


def spelt(names: tuple[str, ...]) -> str:
    """Return one side of a row as text that ``parse_row`` reads."""
    return ", ".join(f"`{n}`" if n.lower() in ("none", "returns") else n for n in names) or "none"


def _malformed(text: str, why: str) -> MalformedError:
    return MalformedError(
        f"'{shorten(' '.join(text.split()), 100)}' is not a row: {why}.\n"
        "Expected '- SOURCE -> TARGET: note', where a side is none, returns, a name, *name, "
        "or names with commas between them. '= expression' may follow the target."
    )


def find_list(lines: list[str]) -> tuple[int, int, list[tuple[int, str]]]:
    """Return where the first list starts and ends, and each item's first line and text."""
    in_code = {
        index
        for piece in scan("\n".join(lines))
        if piece.form is Form.BLOCK
        for index in range(piece.start, piece.end)
    }
    bullets = (n for n, line in enumerate(lines) if _BULLET.match(line) and n not in in_code)
    start = end = next(bullets, len(lines))
    items: list[tuple[int, list[str]]] = []
    for index, line in enumerate(lines[start:], start):
        if bullet := _BULLET.match(line):
            items.append((index, [line[bullet.end() :]]))
        elif line[:1].isspace() or (line and index == end):
            if line[:1] in "`~:" and line:  # A Markdown fence needs no blank line before it.
                break
            items[-1][1].append(line.strip())
        elif line:
            break
        end = index + 1 if line.strip() else end
    return start, end, [(index, "\n".join(parts).strip()) for index, parts in items]
