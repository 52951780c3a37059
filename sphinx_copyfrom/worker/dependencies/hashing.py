"""Compute digests of files and folders."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from collections.abc import Iterator
from typing import NamedTuple

_SECOND = 1_000_000_000


class File(NamedTuple):
    """A regular file, with its status when it was listed."""

    #: The path from the name of the searched folder down, which is the same on every machine.
    name: str
    path: str
    status: os.stat_result


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def stamp_of(status: os.stat_result) -> str:
    """Return a string that changes whenever the file is modified or replaced."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def files_in(places: list[str]) -> list[File]:
    """Return the files at or below these paths, without ``__pycache__`` and ``.git``."""
    return [file for place in places for file in _walk(place, os.path.basename(place), set())]


def _walk(path: str, name: str, seen: set[int]) -> Iterator[File]:
    try:
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            yield File(name, path, status)
        elif stat.S_ISDIR(status.st_mode) and status.st_ino not in seen:
            ancestors = seen | {status.st_ino}
            for entry in sorted(os.listdir(path)):
                if entry not in ("__pycache__", ".git"):
                    yield from _walk(f"{path}/{entry}", f"{name}/{entry}", ancestors)
    except NotADirectoryError:
        # A module inside a zip archive: the archive stands for it.
        yield from _walk(os.path.dirname(path), name, seen)
    except OSError:
        return


def chunks(path: str) -> Iterator[bytes]:
    """Yield a file's content in chunks.

    An unreadable file yields nothing, since the library could not read it either.
    """
    try:
        with open(path, "rb", buffering=0) as file:
            while chunk := file.read(1 << 20):
                yield chunk
    except OSError:
        return


def _has_settled(changed: int) -> bool:
    """Return whether a ctime is old enough that a further edit would get a different one."""
    is_coarse = changed % (_SECOND // 100) == 0  # Some file systems count in whole seconds.
    return time.time_ns() - changed > (2 * _SECOND if is_coarse else _SECOND // 10)


class Hasher:
    """Hashes file content, and reuses a digest while time stamps and inodes are unchanged."""

    def __init__(self, known: dict[str, list[str]]) -> None:
        self._known = known
        #: The entries that were added to ``known``.
        self.learnt: dict[str, list[str]] = {}

    def digest(self, files: list[File]) -> str:
        """Return one digest of the names and contents of these files, or "" if there are none."""
        if not files:
            return ""
        stamp = digest_of(ascii([(file.name, stamp_of(file.status)) for file in files]).encode())
        known_stamp, known_digest = self._known.get(files[0].path, ("", ""))
        if stamp == known_stamp:
            return str(known_digest)
        settled = _has_settled(max(file.status.st_ctime_ns for file in files))
        content = hashlib.sha256()
        for name, path, status in files:
            content.update(ascii((name, status.st_size)).encode())
            for chunk in chunks(path):
                content.update(chunk)
        digest = content.hexdigest()[:32]
        # On Windows ctime is the time of creation, so it does not reveal an edit.
        if settled and os.name == "posix":
            self._known[files[0].path] = self.learnt[files[0].path] = [stamp, digest]
        return digest
