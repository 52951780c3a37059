"""Find out from an audit event which files Python is about to change.

The command line uses this module too.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from os import sep
from typing import Any, NamedTuple

from ..paths import is_within


class _Target(NamedTuple):
    """A path that an event changes."""

    #: The indices of two of the event's arguments: the path, and the descriptor of its folder.
    path: int = 0
    folder: int | None = None
    #: The call fails by itself unless the path exists (True), or unless it does not (False).
    exists: bool | None = True
    follows_links: bool = False


_TARGETS = {
    "open": [_Target(exists=None, follows_links=True)],
    "os.mkdir": [_Target(0, 2, exists=False)],
    "os.symlink": [_Target(1, 2, exists=False)],
    "os.link": [_Target(0, 2), _Target(1, 3, exists=False)],
    "os.rename": [_Target(0, 2), _Target(1, 3, exists=None)],
    "os.remove": [_Target(0, 1)],
    "os.rmdir": [_Target(0, 1)],
    "shutil.rmtree": [_Target(0, 1, follows_links=True)],
    "os.chmod": [_Target(0, 2, follows_links=True)],
    "os.chown": [_Target(0, 3, follows_links=True)],
    "os.utime": [_Target(0, 3, follows_links=True)],
    "os.truncate": [_Target(follows_links=True)],
    "os.setxattr": [_Target(follows_links=True)],
    "os.removexattr": [_Target(follows_links=True)],
    # Connecting to a database that exists may only read it.
    "sqlite3.connect": [_Target(exists=False, follows_links=True)],
}
EVENTS = frozenset(_TARGETS)
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def changed_by(event: str, arguments: tuple[Any, ...]) -> Iterator[str]:
    """Yield the real path of each file that the call would change, if nothing stopped it."""
    if event == "open" and not arguments[2] & _WRITE_FLAGS:
        return
    if event == "sqlite3.connect" and str(arguments[0]).startswith((":memory:", "file:")):
        return
    for target in _TARGETS[event]:
        # Skip a descriptor, or an invalid path, for which the call itself will raise.
        with contextlib.suppress(TypeError, ValueError, OSError):
            path = _real_path(target, arguments)
            can_succeed = target.exists in (None, os.path.lexists(path))
            if can_succeed and os.path.isdir(os.path.dirname(path)):
                yield path


def _real_path(target: _Target, arguments: tuple[Any, ...]) -> str:
    path = os.fsdecode(arguments[target.path])
    descriptor = None if target.folder is None else (*arguments, None)[target.folder]
    if descriptor not in (None, -1):
        path = os.path.join(os.readlink(f"/proc/self/fd/{descriptor}"), path)
    if target.follows_links and not is_within(path, ["/dev"]):
        return os.path.realpath(path)
    folder, name = os.path.split(path.rstrip(sep))
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))
