"""Hear the deprecations that an example causes by its own use of something."""

from __future__ import annotations

import sys
import warnings
from typing import Any

_CATEGORIES = DeprecationWarning, FutureWarning


class Deprecations:
    """Make it before the library's ``setup`` runs, so that each filter after that still holds."""

    def __init__(self, file: str) -> None:
        self._files = file, "<doctest "
        self._heard: list[str] = []
        self._show = warnings.showwarning
        vars(warnings)["showwarning"] = self._hear
        warnings.filterwarnings("default", category=DeprecationWarning)

    def take(self) -> str:
        """The first since the last call."""
        heard, self._heard = self._heard, []
        return next(iter(heard), "")

    def _hear(self, message: Any, category: type[Warning], filename: str, *rest: Any) -> None:
        if not issubclass(category, _CATEGORIES):
            self._show(message, category, filename, *rest)
        elif filename.startswith(self._files) or self._was_called_by_the_example():
            self._heard.append(f"{category.__name__}: {message}")

    def _was_called_by_the_example(self) -> bool:
        """A function that warns without a ``stacklevel`` names itself, and not its caller."""
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("warnings", "_py_warnings"):
            frame = frame.f_back
        caller = frame.f_back.f_code.co_filename if frame.f_back else ""
        return "warn" in frame.f_code.co_names and caller.startswith(self._files)
