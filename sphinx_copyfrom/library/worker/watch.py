"""Hold one job's process to its limits, from outside, where it cannot interfere."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from . import family
from .scratch import Scratch, size

TICK_SECONDS = 0.02
_CENSUS_SECONDS = 0.25


def watch(
    pid: int,
    job: dict[str, Any],
    scratch: Scratch,
    poll: Callable[[], int | None],
    abandoned: Callable[[], bool],
    memory_before: int | None = None,
) -> dict[str, Any]:
    """Wait for the job, end all that it started, and return its outcome.

    ``poll`` gives the exit status once there is one. ``abandoned`` waits for up to a tick and
    tells whether the build has gone. Without ``memory_before`` the library is still to be
    imported, and the job's own limits start with its first event.
    """
    limits = job["limits"]
    started = census = time.monotonic()
    deadline = started + limits["import_seconds" if memory_before is None else "seconds"]
    relatives, told = [pid], 0
    ended, status = "", None
    while not ended:
        if abandoned():
            ended = "abandoned"
        elif (status := poll()) is not None:
            ended = "exit"
        elif (now := time.monotonic()) - started < TICK_SECONDS:
            continue
        elif memory_before is None:
            if size(scratch.events):
                memory_before, started = family.private_bytes(pid), now
                deadline = now + limits["seconds"]
            elif now > deadline:
                ended = "timeout"
        elif job["op"] != "serve":
            if job["op"] == "describe" and told != (told := size(scratch.events)):
                deadline = now + limits["seconds"]  # The limit is for each name.
            if now - census > _CENSUS_SECONDS:
                relatives, census = family.descendants(), now
            added = sum(max(0, family.private_bytes(p) - memory_before) for p in relatives)
            if added > limits["memory_bytes"]:
                ended = "memory"
            elif now > deadline:
                ended = "timeout"
        if not ended and size(scratch.log) > limits["log_bytes"]:
            ended = "output"
    seconds = time.monotonic() - started
    family.end_all(pid, running=status is None)
    outcome = {"ended": ended, "status": status, "seconds": seconds, "folder": scratch.path}
    return {**outcome, **scratch.read()}
