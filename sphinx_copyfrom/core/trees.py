"""Which folders are a project's own, and so may be fixed."""

from __future__ import annotations

import os
import sysconfig
from functools import cache
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}
_OF_PACKAGES = {*_INSTALLED, "__pypackages__", "node_modules"}


def is_installed(path: Path) -> bool:
    return not _INSTALLED.isdisjoint(path.parts) or path.is_relative_to(_standard_library())


@cache
def _standard_library() -> Path:
    return Path(sysconfig.get_path("stdlib")).resolve()


def repository_of(path: Path) -> Path | None:
    return _nearest(path, ".git")


def project_of(folder: Path) -> Path:
    """The tree round a site's folder. Its pages often include the README and the changelog."""
    return repository_of(folder) or _nearest(folder, "pyproject.toml", "setup.py") or folder


def _nearest(path: Path, *signs: str) -> Path | None:
    folders = (path, *path.parents)
    return next((each for each in folders if any((each / s).exists() for s in signs)), None)


def is_environment(folder: str | Path) -> bool:
    """Return whether the folder holds installed packages, which are no part of a project."""
    signs = ("pyvenv.cfg", "conda-meta")
    return os.path.basename(folder) in _OF_PACKAGES or any(
        os.path.exists(os.path.join(folder, sign)) for sign in signs
    )
