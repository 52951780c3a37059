"""Where we keep what a site must not publish: the cache, the report and our notes."""

from __future__ import annotations

import os
from pathlib import Path

from .codec import digest

_Folder = str | os.PathLike[str]


def shared_cache() -> Path:
    """Ours in the user's cache folder. Raises ``RuntimeError`` if the user has no home."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sphinx-copyfrom")


def user_cache(srcdir: _Folder, confdir: _Folder) -> Path:
    """A site's own folder in the user's cache folder."""
    return shared_cache() / digest(os.path.realpath(srcdir), os.path.realpath(confdir))[:16]


def unpublished(srcdir: _Folder, confdir: _Folder, outdir: _Folder, doctreedir: _Folder) -> Path:
    """The doctree folder, unless that lies inside the output, as it does without ``-d``."""
    is_published = Path(doctreedir).resolve().is_relative_to(Path(outdir).resolve())
    return user_cache(srcdir, confdir) if is_published else Path(doctreedir)
