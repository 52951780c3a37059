"""Tell when a labelled library is not another release after all."""

from __future__ import annotations

import os

from ...core.names import label_of, top_level, without_label
from ...engine.check import Context
from ...library.libraries import Libraries
from ...model.findings import Place, Problem
from ...model.kinds import IMPORT

SAME_RELEASE = "both sides are the same release"


def same_release(name: str, libraries: Libraries) -> Problem | None:
    """Return the problem if a labelled name leads to the release that is being documented."""
    if not label_of(name):
        return None
    old, new = libraries.of(name), libraries.of(without_label(name))
    if not (old.place and new.place):
        return None
    if os.path.realpath(old.place) != os.path.realpath(new.place) and old.content != new.content:
        return None
    return Problem(
        IMPORT,
        f"{old.key} is the same release as {new.key}, so nothing can be compared: {old.label}.\n"
        "Install the other release in an environment of its own, and set "
        f"copyfrom_libraries['{old.key}']['python'] to that environment's Python.",
        cause=SAME_RELEASE,
    )


def is_another_release(name: str, place: Place, context: Context) -> bool:
    """Return False, with one finding for the library, if a label leads to the current release."""
    if problem := same_release(name, context.libraries):
        context.reporter.add_once(place, top_level(name), problem)
    return problem is None
