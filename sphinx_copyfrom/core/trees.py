"""Which folders are a project's own, and so may be fixed."""

from __future__ import annotations

import os
import sysconfig
from functools import cache
from pathlib import Path

PACKAGES_FOLDERS = {"site-packages", "dist-packages"}
_OF_PACKAGES = {*PACKAGES_FOLDERS, "__pypackages__", "node_modules"}


def in_packages_folder(path: str | Path) -> bool:
    return not PACKAGES_FOLDERS.isdisjoint(Path(path).parts)


def is_project_root(folder: Path) -> bool:
    """Return whether a folder has a sign of being the top of a project."""
    return any(os.path.exists(folder / sign) for sign in (".git", "pyproject.toml", "setup.py"))


def is_installed(path: Path) -> bool:
    """Return whether a file is of an installed package or of the standard library."""
    return in_packages_folder(path) or path.is_relative_to(_standard_library())


@cache
def _standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


def repository_of(path: Path) -> Path | None:
    return next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), None)


def project_of(folder: Path) -> Path:
    """Return the tree round a site's folder, whose README and changelog pages often include."""
    return repository_of(folder) or next(filter(is_project_root, (folder, *folder.parents)), folder)


def is_environment(folder: str | Path) -> bool:
    """Return whether the folder holds installed packages, which are no part of a project."""
    signs = ("pyvenv.cfg", "conda-meta")
    return os.path.basename(folder) in _OF_PACKAGES or any(
        os.path.exists(os.path.join(folder, sign)) for sign in signs
    )
