"""Hand Matplotlib's list of the machine's fonts from run to run. Making it takes seconds."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from typing import Any

from ..dependencies import audit

#: A font that has just been installed is missed for at most this long.
_GOOD_SECONDS = 3600
_FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".afm")


class FontList:
    """A run with fonts in its own home makes its own list, which no other run gets."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        #: Where Matplotlib has looked for its list, and whether it got ours.
        self._path, self._was_lent = "", False
        audit.listen(["open"], self._on_open)

    def keep(self) -> None:
        """Store the list that Matplotlib has made, if it has."""
        if self._path and not self._was_lent and not _has_own_fonts():
            self._was_lent = True
            with contextlib.suppress(OSError, ValueError), open(self._path, "rb") as file:
                json.load(file)  # Its writer may have been stopped halfway.
                os.makedirs(self._folder, exist_ok=True)
                draft = shutil.copyfile(self._path, f"{self._folder}/{os.getpid()}")
                os.replace(draft, self._kept)

    @property
    def _kept(self) -> str:
        return os.path.join(self._folder, os.path.basename(self._path))

    def _on_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        path = str(arguments[0])
        if self._path or not (path.endswith(".json") and f"{os.sep}fontlist-v" in path):
            return
        self._path = path
        with contextlib.suppress(OSError):
            is_recent = 0 <= time.time() - os.path.getmtime(self._kept) < _GOOD_SECONDS
            if is_recent and not os.path.exists(path) and not _has_own_fonts():
                shutil.copyfile(self._kept, path)
                self._was_lent = True


def _has_own_fonts() -> bool:
    names = (name for _, _, files in os.walk(os.path.expanduser("~")) for name in files)
    return any(name.lower().endswith(_FONT_SUFFIXES) for name in names)
