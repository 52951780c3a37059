"""Hide the private files from a run, to see whether its output rests on one."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
from importlib.util import source_from_cache
from os import stat as unwatched_stat
from stat import S_ISREG
from typing import Any

from ..dependencies import audit, places
from ..inherited.copyfrom_bytecode import is_installed
from ..paths import parents_of
from ..protocol.jobs import PublicFiles
from . import landlock

#: What lies here is the same for every user of the machine.
SYSTEM_FOLDERS = (
    *("/bin", "/dev", "/etc", "/lib", "/lib64", "/nix", "/opt", "/proc", "/sbin", "/sys", "/usr"),
    *("/System", "/Library", os.environ.get("SYSTEMROOT", "/usr")),
)
_OURS = os.path.dirname(os.path.dirname(__file__))


def hide_private_files(files: PublicFiles, own_folders: list[str]) -> None:
    """Make every file that is not public seem absent, and have the kernel refuse to read it."""
    folders = [*files.folders, *own_folders, *SYSTEM_FOLDERS, _OURS, sys.prefix, sys.base_prefix]
    folders += (each for each in sys.path if is_installed(each) or os.path.isfile(each))
    for name in files.modules:
        folders += places.with_companions(name, places.homes(name) or [])
    public = set(map(os.path.realpath, folders))
    private = set(files.private) - public
    readable = landlock.all_but(public, private)
    landlock.restrict(landlock.READ_FILE, dict.fromkeys(readable, landlock.READ_FILE))
    hider = _Hider(public, private)
    audit.listen(["open", "sqlite3.connect"], lambda event, arguments: hider.check(arguments[0]))
    for name in ("stat", "lstat"):  # Code that looks for a file first must not find it either.
        getattr(os, name).before = hider.check


class _Hider:
    def __init__(self, public: set[str], private: set[str]) -> None:
        self._public, self._listed = public, public | private
        self._is_checking = False

    def check(self, given: Any) -> None:
        """Raise ``FileNotFoundError`` for a private file."""
        if self._is_checking or isinstance(given, int):
            return
        self._is_checking, is_private = True, False
        with contextlib.suppress(TypeError, ValueError, OSError):  # The call itself will complain.
            is_private = self._is_private(os.fsdecode(given))
        self._is_checking = False
        if is_private:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), given)

    def _is_private(self, path: str) -> bool:
        if not S_ISREG(unwatched_stat(path).st_mode):
            return False
        path = os.path.realpath(source_from_cache(path) if path.endswith(".pyc") else path)
        listed = (each for each in (path, *parents_of(path)) if each in self._listed)
        return next(listed, None) not in self._public
