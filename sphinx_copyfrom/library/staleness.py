"""Check that the installed library is the one that the pages are written for."""

from __future__ import annotations

from pathlib import Path, PurePosixPath

from ..model.findings import Problem
from ..model.kinds import STALE_LIBRARY
from .library import Library

_MOST_NAMED = 5


def stale(library: Library) -> list[Problem]:
    """Return the problems of a library that fails ``require`` or differs from its checkout."""
    return [
        problem for problem in (_wrong_version(library), _differs_from_checkout(library)) if problem
    ]


def in_checkout(library: Library, file: str) -> Path | None:
    """Return the ``source`` checkout's copy of an installed file, or None if it has none."""
    if not library.settings.source or not file.endswith(".py"):
        return None
    top, *rest = PurePosixPath(file).parts
    path = Path(library.settings.source, *rest)
    if path.is_dir():  # The library is one module.
        path /= top
    return path if top.removesuffix(".py") == library.name and path.is_file() else None


def _wrong_version(library: Library) -> Problem | None:
    wanted = library.settings.require
    if not wanted:
        return None
    from packaging.specifiers import SpecifierSet
    from packaging.version import InvalidVersion, Version

    try:
        if SpecifierSet(wanted).contains(Version(library.version), prereleases=True):
            return None
        found = f"is version {library.version}"
    except InvalidVersion:
        found = f"has no version that can be compared ({library.version or 'none found'})"
    return Problem(
        STALE_LIBRARY,
        f"The installed {library.name} {found}, but the pages require {wanted}.\n"
        f"It was loaded from {library.place} by {library.interpreter.python}.\n"
        f"Install a version that fits, or change copyfrom_libraries['{library.name}']['require'].",
        "require",
    )


def _differs_from_checkout(library: Library) -> Problem | None:
    root = Path(library.place).parent
    changed = [
        file
        for file in sorted(library.files_used)
        if (original := in_checkout(library, file))
        and (root / file).is_file()
        and _text_of(original) != _text_of(root / file)
    ]
    if not changed:
        return None
    more = f" and {len(changed) - _MOST_NAMED} more" if len(changed) > _MOST_NAMED else ""
    return Problem(
        STALE_LIBRARY,
        f"The installed {library.name} is stale: it differs from the checkout in "
        f"{', '.join(changed[:_MOST_NAMED])}{more}.\n"
        f"Loaded {library.label}. The checkout is {library.settings.source}.\n"
        "Install it again from the checkout.",
        "source",
    )


def _text_of(path: Path) -> str:
    # Git may have given the checkout other line ends than the wheel has.
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape")
