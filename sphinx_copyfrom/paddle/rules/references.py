"""Find the ``:ref:`` links to API pages whose label no page has.

Sphinx would warn of them, but among thousands of older warnings that the site has to suppress.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...model.findings import Place, did_you_mean
from ..api_page import LABEL_PREFIX
from .model import BrokenRule, Correction

LABEL = re.compile(r"[ \t]*\.\. _([^\s:`]+):\s*")
_REFERENCE = re.compile(rf":ref:`(?:[^`<]*<)? *({LABEL_PREFIX}[^`>]*?) *>?`")


@dataclass(frozen=True, slots=True)
class Reference:
    """A link to the label of an API page."""

    place: Place
    label: str
    #: The line that holds the link.
    text: str


def read_references(top: Place, lines: Sequence[str]) -> Iterator[Reference]:
    """Yield the links of a page to API pages."""
    for number, line in enumerate(lines, 1):
        for found in _REFERENCE.finditer(line):
            yield Reference(replace(top, line=number, column=found.start(1) + 1), found[1], line)


def dead_references(references: Collection[Reference], srcdir: str) -> Iterator[BrokenRule]:
    """Yield a broken rule for each link whose label is not in the site."""
    labels = _labels_in(Path(srcdir)) if references else set()
    for reference in references:
        if (label := reference.label) in labels:
            continue
        # Sphinx ignores the case of a label, and so cannot tell ReLU's page from relu's.
        respelt = [other for other in labels if other.lower() == label.lower()]
        correction = None
        if len(respelt) == 1:
            new = re.sub(rf"(?<!\w){re.escape(label)}(?= *>?`)", respelt[0], reference.text)
            correction = Correction(reference.place.line, (reference.text,), (new,))
        stem = label.rpartition("_")[2].lower() or label
        hint = did_you_mean(label, [other for other in labels if other[-3:].lower() == stem[-3:]])
        message = f"No page has the label {label}.{hint}\nCorrect the link, or remove it."
        yield BrokenRule(reference.place, label, message, "reference", correction)


def _labels_in(srcdir: Path) -> set[str]:
    """Return the labels in the site's files, since a run may have read only some of its pages."""
    texts = (
        file.read_text("utf-8-sig", "replace") for file in srcdir.rglob("*.rst") if file.is_file()
    )
    lines = (line for text in texts for line in text.splitlines() if LABEL_PREFIX in line)
    return {found[1] for line in lines if (found := LABEL.fullmatch(line))}
