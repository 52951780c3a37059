"""Tell a project's folders, which may be fixed, from those of installed packages."""

from __future__ import annotations

import os
import sysconfig
from functools import cache
from pathlib import Path

PACKAGES_FOLDERS = {"site-packages", "dist-packages"}
_ENVIRONMENT_FOLDERS = {*PACKAGES_FOLDERS, "__pypackages__", "node_modules"}


def in_packages_folder(path: str | Path) -> bool:
    return not PACKAGES_FOLDERS.isdisjoint(Path(path).parts)


def is_project_root(folder: Path) -> bool:
    """Return whether a folder has a sign of being the top of a project."""
    return any(os.path.exists(folder / sign) for sign in (".git", "pyproject.toml", "setup.py"))


def is_installed(path: Path) -> bool:
    """Return whether a file belongs to an installed package or to the standard library."""
    return in_packages_folder(path) or path.is_relative_to(_standard_library())


@cache
def _standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


def repository_of(path: Path) -> Path | None:
    """Return the top of the git repository that holds a path, or None."""
    return next(
        (folder for folder in (path, *path.parents) if os.path.exists(folder / ".git")), None
    )


def project_of(folder: Path) -> Path:
    """Return the project that holds a site's folder, or that folder if there is no sign of one.

    Pages often include the project's README and changelog.
    """
    return repository_of(folder) or next(filter(is_project_root, (folder, *folder.parents)), folder)


def is_environment(folder: str | Path) -> bool:
    """Return whether the folder holds installed packages, which are no part of a project."""
    signs = ("pyvenv.cfg", "conda-meta")
    return os.path.basename(folder) in _ENVIRONMENT_FOLDERS or any(
        os.path.exists(os.path.join(folder, sign)) for sign in signs
    )
