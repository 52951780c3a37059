"""The library in whose process a page or a docstring runs."""

from __future__ import annotations

from ...core.findings import Place
from ...engine.check import Context
from ...library.description import Detail
from ...library.library import Library
from .imports import NO_LIBRARY


def why_unusable(library: Library, place: Place, ref: str, context: Context) -> str:
    """Why nothing can run in it, which is also its one finding. A rebuild imports nothing."""
    if not context.settings.run:
        return "copyfrom_run is off"
    if library.name != NO_LIBRARY:
        context.reporter.note_library(place, library.name)
    elif library.is_available:
        return ""
    found = library.describe([library.name], Detail.EXISTENCE)[library.name]
    return "" if context.reporter.require(place, ref, found) else found.why_unchecked
