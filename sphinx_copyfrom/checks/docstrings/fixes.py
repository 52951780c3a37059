"""Change a few words of a docstring in its file, and no other byte."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...model.edits import Edit, TextFile
from .model import Replacement

#: What would mean something else in a string literal, or in a template.
_UNSAFE = re.compile(r"""[\\%{}\n]|'''|\"\"\"""")
#: A string in single quotes, where a further quote could end it.
_SINGLE_QUOTES = re.compile(r"""\s*(?:(?:def|class) .*: *)?[rRuU]?(['"])(?!\1\1)""")
_TRIPLE_QUOTES = re.compile("'{3,}|\"{3,}")


def edits(respellings: Sequence[Replacement], file: TextFile) -> list[Edit]:
    """None at all, unless each can be made."""
    made = [_edit(each, file) for each in respellings]
    return [each for each in made if each and all(made)]


def _edit(change: Replacement, file: TextFile) -> Edit | None:
    # Backslashes may join several lines of the file into the one of the docstring.
    last = change.line
    while last < len(file.lines) and file.lines[last - 1].endswith("\\"):
        last += 1
    sought = re.compile(rf"{re.escape(change.before)}(?<![\w.])({re.escape(change.old)})(?!\w)")
    lines = enumerate(file.lines[change.line - 1 : last], change.line)
    found = [(number, match) for number, line in lines for match in sought.finditer(line)]
    # With nothing before it, it opens the line.
    if not found or (len(found) > 1 and change.before) or _UNSAFE.search(change.new):
        return None
    number, match = found[0]
    old = match.string
    new = old[: match.start(1)] + change.new + old[match.end(1) :]
    opening = _SINGLE_QUOTES.match(old)
    if opening and old.count(opening[1]) != new.count(opening[1]):
        return None
    if _TRIPLE_QUOTES.findall(old) != _TRIPLE_QUOTES.findall(new):
        return None
    edit = file.edit(number, 1, [new])
    return edit if file.can_hold(edit) else None
