"""Trace a file that ``pip install .`` has copied back to the checkout that it came from."""

from __future__ import annotations

import filecmp
import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..core.trees import PACKAGES_FOLDERS, is_installed
from ..model.findings import Finding

#: How far below the project an importable folder may lie, as in ``packages/core/src``.
_LEVELS = 3
#: Building a wheel leaves equal copies in some of these folders, which nobody would want fixed.
_NOT_SOURCE = re.compile(r"[._].*|build|dist|node_modules")


def source_of(path: str, project: Path | None) -> str:
    """Return the project's one file with the same import path and bytes, or else ``path``."""
    try:
        equal = [
            candidate
            for candidate in _same_import_path(path, project)
            if filecmp.cmp(candidate, path, False)
        ]
    except OSError:
        return path
    return equal[0] if len(equal) == 1 else path


def at_source(finding: Finding, project: Path | None) -> Finding:
    """Return the finding with its place and its edits moved to the checkout.

    Equal files have equal lines and digests, so only the paths change.
    """
    message, sources = finding.problem.message, {}
    for path in dict.fromkeys([finding.place.path, *(edit.path for edit in finding.edits)]):
        sources[path] = source_of(path, project)
        message = message.replace(path, sources[path])
        # The files differ after `fix --write`. Without a hint, the fix would seem to have failed.
        if sources[path] == path and len(others := _same_import_path(path, project)) == 1:
            message += f"\nThe installed file differs from {others[0]}. Install the project again."
    return replace(
        finding,
        place=replace(finding.place, path=sources[finding.place.path]),
        problem=replace(finding.problem, message=message),
        edits=tuple(replace(edit, path=sources[edit.path]) for edit in finding.edits),
    )


def _same_import_path(path: str, project: Path | None) -> list[str]:
    """Return the project's files that have the import path of an installed file."""
    file = Path(path)
    if project is None or not is_installed(file):
        return []
    site_packages = next(
        (folder for folder in file.parents if folder.name in PACKAGES_FOLDERS), None
    )
    if site_packages is None:  # The standard library.
        return []
    name = file.relative_to(site_packages)
    found = (root / name for root in _roots_with(name.parts[0], project))
    return sorted({os.path.realpath(candidate) for candidate in found if candidate.is_file()})


@cache
def _roots_with(top: str, project: Path) -> list[Path]:
    return [root for root in _roots(project, _LEVELS) if os.path.exists(root / top)]


@cache
def _roots(folder: Path, levels: int) -> list[Path]:
    """Return the folders that could be on ``sys.path``.

    Packages are not entered, since a package inside one is a vendored copy.
    """
    found = [folder]
    for name in next(os.walk(folder), ("", (), ()))[1] if levels else ():
        below = folder / name
        is_package = os.path.exists(below / "__init__.py")
        if not (_NOT_SOURCE.fullmatch(name) or is_package or is_installed(below)):
            found += _roots(below, levels - 1)
    return found


#: The cached functions to invalidate when the project's files change.
CACHED = (_roots_with, _roots)
