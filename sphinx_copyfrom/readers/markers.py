"""Our own markup, as every front end meets it: ``COPY-FROM:`` lines and ``copyfrom-skip``."""

import re

from ..model.findings import Finding, Place, Problem
from ..model.kinds import SYNTAX

#: The start of a marker. An editor set up for Chinese may type any part of it full-width.
MARKER = re.compile(r"[cｃ][oｏ][pｐ][yｙ][-－‐‑][fｆ][rｒ][oｏ][mｍ]\s*[:：]", re.IGNORECASE)


def marker_text(line: str) -> str | None:
    """Return what follows ``COPY-FROM:``, if the line is a marker."""
    line = line.strip().lstrip("\ufeff\u200b")
    match = MARKER.match(line)
    return line[match.end() :].strip() if match else None


def dangling_skip(place: Place, reason: str) -> Finding:
    """Return the finding for a ``copyfrom-skip`` that covers nothing."""
    message = "No block, signature or mapping follows this copyfrom-skip.\nRemove it."
    return Finding(place, reason, Problem(SYNTAX, message, "skip"))
