"""Tell which parts of a document speak of other releases than the installed one."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePath

from . import guesses
from .document import Document, DocumentContext
from .guesses import Excuse

#: The default of ``copyfrom_history``. "migrations" is left out, since it means a database's.
PATTERNS = (
    *("*changelog*", "*change?log*", "changes", "changes?[0-9v]*", "*[-_ ]changes"),
    *("history", "*release?history", "*version?history", "news"),
    *("release", "releases", "release?[0-9v]*", "*release*notes*", "relnotes*"),
    *("*whatsnew*", "*what*s?new*", "deprecations"),
    *("migration", "migration[-_ ]*", "*[-_ ]migration", "*migration?guide*", "migrating*"),
    *("upgrade", "upgrade[-_ ]*", "*upgrade?guide*", "upgrading*"),
    *("proposals", "rfcs", "*ep-[0-9][0-9][0-9][0-9]*"),  # As in "nep-0018-array-function".
)


@functools.lru_cache(maxsize=64)
def pattern_for(page: str, patterns: tuple[str, ...]) -> str:
    """Return the first pattern that matches the page or a folder above it, in any case, or ""."""
    parts = page.lower().split("/")
    ends = range(1, len(parts) + 1)
    paths = ["/".join(parts[start:end]) for end in ends for start in range(end)]
    for pattern in patterns:
        if any(fnmatchcase(path, pattern.lower()) for path in paths):
            return pattern
    return ""


def history_excuse(
    document: Document, context: DocumentContext, patterns: tuple[str, ...]
) -> Excuse | None:
    """Return why a part of a document need not agree with the installed release, or None."""
    if note := context.version_note:
        return Excuse(f"it is inside '{note}', which speaks of other releases")
    if pattern_for(document.name, patterns) and _documents_an_object(document):
        patterns = tuple(pattern for pattern in patterns if pattern not in PATTERNS)
    # A page may include the changelog beside other text.
    for name in (document.name, PurePath(context.markup_file).stem):
        if name and (pattern := pattern_for(name, patterns)):
            reason = f"it speaks of other releases: copyfrom_history has '{pattern}'"
            return guesses.PAGE_ABOUT_RELEASES.excuse(reason)
    return None


def heading_excuse(headings: Iterable[str], patterns: tuple[str, ...]) -> Excuse | None:
    """Return an excuse if one of these titles may speak of other releases, or None."""
    for title in headings:
        if pattern_for(title, patterns):
            reason = f"its section, '{title}', may speak of other releases"
            return guesses.HEADING_ABOUT_RELEASES.excuse(reason)
    return None


def _documents_an_object(document: Document) -> bool:
    """Return whether the page has an index entry for a dotted name.

    A top-level name does not count, since a changelog may name the package itself.
    """
    return any(entry.is_indexed and "." in entry.name for entry in document.entries)
