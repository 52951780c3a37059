"""Where the libraries are imported from, and how a check reports its progress."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.machinery import PathFinder

from .foreground import ForegroundRun


def _current_path() -> tuple[str, ...]:
    return tuple(os.path.abspath(entry) for entry in sys.path)


@dataclass(frozen=True)
class Environment:
    """The import path of the libraries that have no ``python`` setting."""

    path: tuple[str, ...] = field(default_factory=_current_path)
    #: By top-level name, the folder from which a module that is being checked is imported.
    import_roots: Mapping[str, str] = field(default_factory=dict)
    #: Whether those folders come before an installed copy in another interpreter too.
    prefers_roots: bool = False

    def has_module(self, top: str) -> bool:
        """Return whether a top-level name can be imported. This imports nothing."""
        try:
            # An editable install may be found by a hook, and not on the path.
            return bool(PathFinder.find_spec(top, self.path) or importlib.util.find_spec(top))
        # Autodoc has imported the module, which has replaced itself with a lazy module.
        except ValueError:
            return True


class Progress:
    """Receives reports of what a check is doing. This base class shows nothing."""

    #: The file and the line of the example that the ``debug`` command is to run.
    debugged: tuple[str, int] | None = None

    def offer(self, places: Iterable[tuple[str, int]], run: ForegroundRun) -> None:
        """Report the files and lines of an example, and how to run it on a terminal."""

    def note(self, what: str) -> None:
        """Report a step that is not counted, such as "importing modules"."""

    def track(self, names: Iterable[str], what: str, count: int) -> Iterator[str]:
        """Yield the name of each of ``count`` items as soon as it is finished."""
        return iter(names)

    def notice(self, text: str) -> None:
        """Report something that the user should know, but that is no fault of the pages."""
