"""From a file that ``pip install .`` has copied, back to the checkout that it came from."""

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
#: Building a wheel leaves equal copies in some of these, which nobody would want fixed.
_NOT_SOURCE = re.compile(r"[._].*|build|dist|node_modules")


def source_of(path: str, project: Path | None) -> str:
    """The project's one file with the same import path and the same bytes, else ``path``."""
    try:
        equal = [each for each in _namesakes(path, project) if filecmp.cmp(each, path, False)]
    except OSError:
        return path
    return equal[0] if len(equal) == 1 else path


def at_source(finding: Finding, project: Path | None) -> Finding:
    """With its place and its edits in the checkout. Equal files have equal lines and digests."""
    message, sources = finding.problem.message, {}
    for path in dict.fromkeys([finding.place.path, *(edit.path for edit in finding.edits)]):
        sources[path] = source_of(path, project)
        message = message.replace(path, sources[path])
        # As after `fix --write`, when the fault would otherwise seem to have stayed.
        if sources[path] == path and len(others := _namesakes(path, project)) == 1:
            message += f"\nThe installed file differs from {others[0]}. Install the project again."
    return replace(
        finding,
        place=replace(finding.place, path=sources[finding.place.path]),
        problem=replace(finding.problem, message=message),
        edits=tuple(replace(edit, path=sources[edit.path]) for edit in finding.edits),
    )


def _namesakes(path: str, project: Path | None) -> list[str]:
    file = Path(path)
    if project is None or not is_installed(file):
        return []
    home = next((each for each in file.parents if each.name in PACKAGES_FOLDERS), None)
    if home is None:  # The standard library.
        return []
    name = file.relative_to(home)
    found = (root / name for root in _roots_with(name.parts[0], project))
    return sorted({os.path.realpath(each) for each in found if each.is_file()})


@cache
def _roots_with(top: str, project: Path) -> list[Path]:
    return [root for root in _roots(project, _LEVELS) if os.path.exists(root / top)]


@cache
def _roots(folder: Path, levels: int) -> list[Path]:
    """Folders that could be on ``sys.path``. What lies inside a package is a vendored copy."""
    found = [folder]
    for name in next(os.walk(folder), ("", (), ()))[1] if levels else ():
        below = folder / name
        is_package = os.path.exists(below / "__init__.py")
        if not (_NOT_SOURCE.fullmatch(name) or is_package or is_installed(below)):
            found += _roots(below, levels - 1)
    return found


#: The functions whose answers hold only until the project's files change.
CACHED = (_roots_with, _roots)
