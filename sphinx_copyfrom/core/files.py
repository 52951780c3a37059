"""Write files so that a reader never sees half of one."""

from __future__ import annotations

import contextlib
import errno
import io
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

READ_ONLY = "it is read-only"
_REASONS = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EFBIG: "it would pass the limit on a file's size",
    errno.EROFS: READ_ONLY,
}


def write(path: Path, content: str | bytes) -> None:
    """Write a file atomically. A symbolic link stays a link, and a file keeps its permissions."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A lone surrogate in a docstring must not stop the build.
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    with _draft_of(path) as draft:
        draft.write_bytes(data)
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)


def rewrite(path: Path, data: bytes) -> None:
    """Write a user's file, keeping its owner and its hard links as well as its permissions.

    If this raises ``OSError``, the file is unchanged.
    """
    if not path.exists():
        write(path, data)
        return
    path = path.resolve()
    if is_read_only(path):
        raise PermissionError(errno.EACCES, READ_ONLY, str(path))
    status = path.stat()
    # A new file may replace the old one only if it can be given all the old one's attributes.
    if status.st_nlink == 1:
        with contextlib.suppress(OSError), _draft_of(path) as draft:
            with draft.open("xb", buffering=0) as file:
                if hasattr(os, "chown"):
                    os.chown(draft, status.st_uid, status.st_gid)
                shutil.copystat(path, draft)  # This copies the access control list too.
                _write_at(file, 0, data)
            os.utime(draft)
            draft.replace(path)
            return
    _overwrite(path, data)


def reason(error: OSError) -> str:
    """Return why a file could not be written, as words that can follow "since"."""
    return _REASONS.get(error.errno or 0) or error.strerror or str(error)


def is_read_only(path: Path) -> bool:
    """Return whether a file is read-only. This holds for root too, who could write it anyway."""
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


@contextlib.contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside a file, and remove whatever is left there afterwards."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _overwrite(path: Path, data: bytes) -> None:
    """Write a file in place, and restore its content if that fails.

    The file is extended first, so a full disk stops the write before any old byte has changed.
    """
    before = path.read_bytes()
    with path.open("r+b", buffering=0) as file:
        try:
            _write_at(file, len(before), data[len(before) :])
            _write_at(file, 0, data)
            file.truncate(len(data))
        except BaseException:
            file.truncate(len(before))
            if path.read_bytes() != before:
                _write_at(file, 0, before)
            raise


def _write_at(file: io.FileIO, offset: int, data: bytes) -> None:
    file.seek(offset)
    while data:
        data = data[file.write(data) :]
    os.fsync(file.fileno())  # Some file systems report only now that they are full.
