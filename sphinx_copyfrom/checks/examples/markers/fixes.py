"""Fix a marker whose name or selector can only have meant one thing."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from ....core.text import equal_start
from ....examples.sources.selection import Reference
from ....library.description import Description
from ....model.edits import Edit, TextFiles
from .model import ExampleRequest

#: In a shorter selector, one typo leaves too little to tell what was meant.
_SHORTEST_WITH_A_TYPO = 4


def meant_name(reference: Reference, found: Description) -> str:
    """Return the reference with its misspelt name corrected, or "" if that is not certain.

    Only the last part is corrected, since nothing is known of what lies under another.
    """
    owner, _, last = reference.name.rpartition(".")
    same = _alike(last, found.near) if owner == found.longest else []
    return str(replace(reference, name=f"{owner}.{same[0]}")) if len(same) == 1 else ""


def meant_selector(reference: Reference, selectors: list[str]) -> str:
    """Return the reference with its misspelt selector corrected, or "" if that is not certain."""
    written = reference.selector
    if not written or reference.numbers or written in selectors:
        return ""
    near = _alike(written, selectors) or [
        name for name in selectors if _is_one_typo(_folded(written), _folded(name))
    ]
    is_usable = len(near) == 1 and re.fullmatch(r"\w[\w .+/-]*", near[0])
    return str(replace(reference, selector=near[0])) if is_usable else ""


def _folded(text: str) -> str:
    return text.casefold().replace("-", "_")


def _alike(written: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if _folded(name) == _folded(written)]


def _is_one_typo(written: str, name: str) -> bool:
    """Return whether one letter is added, lost, changed or swapped.

    A different number is no typo, since it names another example.
    """
    if len(name) < _SHORTEST_WITH_A_TYPO or re.findall(r"\d+", written) != re.findall(r"\d+", name):
        return False
    at = equal_start(written, name)
    a, b = written[at:], name[at:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])


def edits_for(request: ExampleRequest, meant: str, files: TextFiles) -> list[Edit]:
    """Return the edit that replaces a marker's reference by ``meant``, if that is safe."""
    place = request.place
    file = files.get(place.path) if meant else None
    line = file.lines[place.line - 1] if file and 0 < place.line <= len(file.lines) else ""
    # In a table's row, a longer or shorter name would move the cell's edge.
    if not file or line.count(request.text) != 1 or not line.rstrip(" \t\\").endswith(request.text):
        return []
    return [
        file.edit(place.line, 1, [line.replace(request.text, _as_written(request.text, meant))])
    ]


def _as_written(text: str, meant: str) -> str:
    """Return ``meant`` with the colon and spaces that the page uses."""
    separator = re.search(r"\s*[:：]\s*", text)
    return meant.replace(":", separator[0]) if separator else meant
