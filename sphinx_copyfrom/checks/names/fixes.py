"""Correct the case of a mentioned name, wherever that is all that is wrong with it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from ...model.edits import Edit, TextFiles
from ...worker.protocol.names import NameAnswer
from .model import Mention


def respelt(mention: Mention, answer: NameAnswer) -> str:
    """The name as it would be written with the one near name that differs only by case."""
    parts, absent = mention.name.split("."), answer.absent
    same = [name for name in answer.near if name.lower() == absent[0].lower()]
    if not answer.longest and absent[0][0].isupper():  # It may be another library's class.
        same = [name for name in same if name[0].isupper()]
    return ".".join([*parts[: -len(absent)], *same, *absent[1:]]) if len(same) == 1 else ""


def edits_for(right: Mapping[Mention, str], files: TextFiles) -> dict[Mention, Edit]:
    """A line gets all its corrections at once, so that two findings make equal edits."""
    by_line = defaultdict(list)
    for mention in right:
        by_line[mention.place.path, mention.place.line].append(mention)
    edits = {}
    for (path, number), mentions in by_line.items():
        if not (file := files.get(path)) or number > len(file.lines):
            continue
        old = new = file.lines[number - 1]
        done = []
        for each in mentions:
            pieces = old.split(each.name)
            # A change of case that changes the length would move the line's other names.
            if each.nth is not None and each.nth + 1 < len(pieces):
                at = len(each.name.join(pieces[: each.nth + 1]))
                if len(right[each]) == len(each.name):
                    new = new[:at] + right[each] + new[at + len(each.name) :]
                    done.append(each)
        edits.update(dict.fromkeys(done, file.edit(number, 1, [new])))
    return edits
