"""Find out whether an import has left anything that its forks would lose, or would share."""

from __future__ import annotations

import _thread
import contextlib
import os
import stat
from os import stat as unwatched_stat

from ..scratch import Scratch


def unforkable_state(scratch: Scratch) -> set[object]:
    """Return a token for each such thing. An import that adds none can be shared by forks."""
    state: set[object] = {("threads", _thread._count()), *_open_files(scratch), *_shared_memory()}
    if hasattr(os, "waitid"):
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            state.add("a child process")
    # Each fork is moved to a folder of its own, which would undo a change to these.
    return {*state, os.getcwd(), *((name, os.environ.get(name)) for name in ("HOME", "TMPDIR"))}


def _open_files(scratch: Scratch) -> set[object]:
    """Return the open files, pipes and sockets. Forks would share their content and position."""
    found: set[object] = set()
    log = unwatched_stat(scratch.log)
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):  # The listing's own descriptor is closed by now.
            status = os.fstat(int(name))
            if not (stat.S_ISCHR(status.st_mode) or os.path.samestat(status, log)):
                found.add((name, status.st_ino))
    return found


def _shared_memory() -> set[bytes]:
    """Return the mappings that a fork could write for all, such as multiprocessing's locks."""
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        return {line for line in maps if b" rw-s " in line}
    return set()
