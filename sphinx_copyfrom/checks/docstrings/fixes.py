"""Change a few words of a docstring in its file, and no other byte."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...model.edits import Edit, Replacement, TextFile, TextFiles, replace_spans
from .model import Rewording

#: What would mean something else in a string literal, or in a template.
_UNSAFE = re.compile(r"""[\\%{}\n]|'''|\"\"\"""")
#: A string in single quotes, where a further quote could end it.
_SINGLE_QUOTES = re.compile(r"""\s*(?:(?:def|class) .*: *)?[rRuU]?(['"])(?!\1\1)""")
_TRIPLE_QUOTES = re.compile("'{3,}|\"{3,}")


def edits(rewordings: Sequence[Rewording], file: TextFile, files: TextFiles) -> list[Edit]:
    """Return the edits that fix a finding, or none unless all can be made."""
    replacements = [_located(each, file) for each in rewordings]
    made = replace_spans(filter(None, replacements), files)
    if not all(each in made and _keeps_the_string(made[each], file) for each in replacements):
        return []
    return sorted(set(made.values()))


def _located(change: Rewording, file: TextFile) -> Replacement | None:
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
    return Replacement(file.path, number, match.start(1) + 1, change.old, change.new)


def _keeps_the_string(edit: Edit, file: TextFile) -> bool:
    """Return whether the string literal still ends where it did, and can be saved."""
    old, new = "".join(edit.old), "".join(edit.new)
    opening = _SINGLE_QUOTES.match(old)
    if opening and old.count(opening[1]) != new.count(opening[1]):
        return False
    return _TRIPLE_QUOTES.findall(old) == _TRIPLE_QUOTES.findall(new) and file.can_hold(edit)
