"""Choose the folders for what a site must not publish: the cache, the report and our notes."""

from __future__ import annotations

import functools
import os
import tempfile
from pathlib import Path

import platformdirs

from .codec import digest

_Folder = str | os.PathLike[str]


def shared_cache() -> Path:
    """Return our cache folder, which is a temporary one if the user has no home."""
    return home_cache() or _temporary_cache()


def home_cache() -> Path | None:
    """Return our folder in the user's cache folder, or None if the user has no home."""
    try:
        folder = platformdirs.user_cache_path("sphinx-copyfrom", appauthor=False)
    except RuntimeError:
        return None
    # In a container, $HOME may name a folder that does not exist and cannot be made.
    nearest = next(filter(os.path.exists, (folder, *folder.parents)))
    is_usable = nearest == folder or os.access(nearest, os.W_OK)
    return folder if folder.is_absolute() and is_usable else None


@functools.cache
def _temporary_cache() -> Path:
    """Make a new folder, since one with a fixed name could be another user's."""
    return Path(tempfile.mkdtemp(prefix="sphinx-copyfrom-"))


def user_cache(srcdir: _Folder, confdir: _Folder) -> Path:
    """Return the folder for one site in the user's cache folder."""
    return shared_cache() / digest(os.path.realpath(srcdir), os.path.realpath(confdir))[:16]


def unpublished_folder(
    srcdir: _Folder, confdir: _Folder, outdir: _Folder, doctreedir: _Folder
) -> Path:
    """Return a folder that is not published with the site.

    That is the doctree folder, unless it lies inside the output, as it does without ``-d``.
    """
    is_published = Path(doctreedir).resolve().is_relative_to(Path(outdir).resolve())
    return user_cache(srcdir, confdir) if is_published else Path(doctreedir)


def relative_path(path: _Folder, start: _Folder = os.curdir) -> str:
    """Return a path relative to a folder, or unchanged if it is on another drive."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return os.fspath(path)


def short_path(path: str) -> str:
    """Return a path relative to the working directory if it lies below it, else unchanged."""
    return path.removeprefix(os.getcwd() + os.sep)
