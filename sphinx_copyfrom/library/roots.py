"""Spell paths so that they stay the same when a project or an environment moves."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path

from ..core.trees import project_of
from ..worker.protocol.probe import Surveyed

#: This character encloses the name of a root, since no path or variable can hold it.
_MARK = "\0"


class Roots:
    """Spells paths so that they stay the same when a project or an environment moves.

    A root is a folder that a CI service may put elsewhere on each run.
    """

    def __init__(self, site: str, survey: Surveyed) -> None:
        library = os.path.dirname(survey.place) or site
        self._folders = {
            "library": library,
            "site": site,
            "project": _enclosing_project(site),
            "checkout": _enclosing_project(library),
            "environment": survey.prefix,
            # Packages that are installed in the account's home stay there when HOME is changed.
            "account": _home_of_account(),
            "home": os.path.expanduser("~"),
        }
        self._names: dict[str, str] = {}
        for name, folder in self._folders.items():
            for spelling in (folder, os.path.realpath(folder)):
                if spelling != os.path.dirname(spelling):
                    self._names.setdefault(spelling, name)
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w./\\\0-])({longest_first})(?![\w.-])")

    def portable(self, text: str) -> str:
        """Return the text with the path of each root replaced by the root's name."""
        return self._pattern.sub(lambda found: _MARK + self._names[found[1]] + _MARK, text)

    def local(self, text: str) -> str:
        """Return the text with the name of each root replaced by its path on this machine."""
        pieces = text.split(_MARK)
        pieces[1::2] = [self._folders[name] for name in pieces[1::2]]
        return "".join(pieces)

    def lie_below(self, path: str) -> bool:
        """Return whether some root lies below the path."""
        return any(folder.startswith(path + os.sep) for folder in self._names)


def _home_of_account() -> str:
    with contextlib.suppress(ImportError, KeyError):  # On Windows, and in some containers.
        import pwd

        return pwd.getpwuid(os.getuid()).pw_dir
    return os.sep


def _enclosing_project(folder: str) -> str:
    """Return the project that holds a folder, or the parent folder if there is no sign of one."""
    found = str(project_of(Path(folder)))
    return os.path.dirname(folder) if found == folder else found
