"""Cache Matplotlib's list of the machine's fonts between runs, since making it takes seconds."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from typing import Any

from ..dependencies import audit

#: A font that has just been installed is missed for at most this long.
_MAX_AGE_SECONDS = 3600
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".afm")


class FontList:
    """Gives a run the cached font list, and caches the list that a run has made.

    A run that has fonts in its home folder makes its own list, which is not shared.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        #: Where Matplotlib looked for its list, and whether the cache has that list already.
        self._path, self._is_cached = "", False
        audit.listen(["open"], self._on_open)

    def save(self) -> None:
        """Copy the list that Matplotlib has made, if any, to the cache."""
        if self._path and not self._is_cached and not _has_fonts_in_home():
            self._is_cached = True
            with contextlib.suppress(OSError, ValueError), open(self._path, "rb") as file:
                json.load(file)  # The file may be only half written.
                os.makedirs(self._folder, exist_ok=True)
                draft = shutil.copyfile(self._path, f"{self._folder}/{os.getpid()}")
                os.replace(draft, self._cached_path)

    @property
    def _cached_path(self) -> str:
        return os.path.join(self._folder, os.path.basename(self._path))

    def _on_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Put the cached list in place just before Matplotlib opens its list."""
        path = str(arguments[0])
        if self._path or not (path.endswith(".json") and f"{os.sep}fontlist-v" in path):
            return
        self._path = path
        with contextlib.suppress(OSError):
            is_recent = 0 <= time.time() - os.path.getmtime(self._cached_path) < _MAX_AGE_SECONDS
            if is_recent and not os.path.exists(path) and not _has_fonts_in_home():
                shutil.copyfile(self._cached_path, path)
                self._is_cached = True


def _has_fonts_in_home() -> bool:
    names = (name for _, _, files in os.walk(os.path.expanduser("~")) for name in files)
    return any(name.lower().endswith(_FONT_SUFFIXES) for name in names)
