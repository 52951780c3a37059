"""Hide the private files from a run, to see whether its output depends on one."""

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
from ..paths import WORKER_FOLDER, parents_of
from ..protocol.jobs import PublicFiles
from . import landlock

#: The content of these folders is the same for every user of the machine.
SYSTEM_FOLDERS = (
    *("/bin", "/dev", "/etc", "/lib", "/lib64", "/nix", "/opt", "/proc", "/sbin", "/sys", "/usr"),
    *("/System", "/Library", os.environ.get("SYSTEMROOT", "/usr")),
)


def hide_private_files(files: PublicFiles, job_folders: list[str]) -> None:
    """Make every file that is not public seem absent, and have the kernel refuse to read it."""
    folders = [
        *files.folders,
        *job_folders,
        *SYSTEM_FOLDERS,
        WORKER_FOLDER,
        sys.prefix,
        sys.base_prefix,
    ]
    folders += (entry for entry in sys.path if is_installed(entry) or os.path.isfile(entry))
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
    """Decides by its nearest listed parent folder whether a file is private."""

    def __init__(self, public: set[str], private: set[str]) -> None:
        self._public, self._listed = public, public | private
        self._is_checking = False

    def check(self, raw_path: Any) -> None:
        """Raise ``FileNotFoundError`` for a private file."""
        if self._is_checking or isinstance(raw_path, int):
            return
        self._is_checking, is_private = True, False
        with contextlib.suppress(TypeError, ValueError, OSError):  # The call itself will raise.
            is_private = self._is_private(os.fsdecode(raw_path))
        self._is_checking = False
        if is_private:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), raw_path)

    def _is_private(self, path: str) -> bool:
        if not S_ISREG(unwatched_stat(path).st_mode):
            return False
        path = os.path.realpath(source_from_cache(path) if path.endswith(".pyc") else path)
        listed = (place for place in (path, *parents_of(path)) if place in self._listed)
        return next(listed, None) not in self._public
