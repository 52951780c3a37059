"""Which pages speak of other releases than the installed one."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase

#: The default of ``copyfrom_history``. "migrations" is left out: those are a database's.
PATTERNS = (
    *("*changelog*", "*change?log*", "changes", "changes?[0-9v]*", "*[-_ ]changes"),
    *("history", "*release?history", "*version?history", "news"),
    *("release", "releases", "release?[0-9v]*", "*release*notes*", "relnotes*"),
    *("*whatsnew*", "*what*s?new*", "deprecations"),
    *("migration", "migration[-_ ]*", "*[-_ ]migration", "*migration?guide*", "migrating*"),
    *("upgrade", "upgrade[-_ ]*", "*upgrade?guide*", "upgrading*"),
    *("proposals", "rfcs", "*ep-[0-9][0-9][0-9][0-9]*"),  # As in "nep-0018-array-function".
)


def pattern_for(page: str, patterns: Iterable[str]) -> str:
    """The first that fits the page or a folder above it, at any depth and in any letter case."""
    parts = page.lower().split("/")
    ends = range(1, len(parts) + 1)
    paths = ["/".join(parts[start:end]) for end in ends for start in range(end)]
    return next((p for p in patterns if any(fnmatchcase(path, p.lower()) for path in paths)), "")
