"""Hold one job's process to its limits, from outside, where it cannot interfere."""

from __future__ import annotations

import time
from collections.abc import Callable

from ..protocol.jobs import Ended, Ending, Job, Serve
from ..scratch import Scratch, size
from . import process_tree

TICK_SECONDS = 0.02
_CENSUS_SECONDS = 0.25


def watch(
    pid: int,
    job: Job,
    scratch: Scratch,
    poll: Callable[[], int | None],
    abandoned: Callable[[], bool],
    memory_before: int | None = None,
    on_idle: Callable[[], None] = lambda: None,
) -> Ended:
    """Wait for the job, end all that it started, and return its outcome.

    ``poll`` gives the exit status once there is one. ``abandoned`` waits for up to a tick and
    tells whether the build has gone. Without ``memory_before`` the library is still to be
    imported, and the job's own limits start with its first event. ``on_idle`` is called while the
    job does no work.
    """
    limits = job.limits
    started = census = time.monotonic()
    deadline = started + (limits.import_seconds if memory_before is None else limits.seconds)
    relatives, told = [pid], 0
    ended = status = ticks = None
    while not ended:
        if abandoned():
            ended = Ending.LOST
        elif (status := poll()) is not None:
            ended = Ending.EXIT
        elif (now := time.monotonic()) - started < TICK_SECONDS:
            continue
        elif memory_before is None:
            if size(scratch.events):
                memory_before, started = process_tree.private_bytes(pid), now
                deadline = now + limits.seconds
            elif now > deadline:
                ended = Ending.TIMEOUT
        elif not isinstance(job.task, Serve):
            if not job.task.runs_code and told != (told := size(scratch.events)):
                deadline = now + limits.seconds  # The limit is for each name.
            if now - census > _CENSUS_SECONDS:
                relatives, census = process_tree.descendants(), now
                ticks, before = process_tree.ticks_worked(relatives), ticks
                if ticks is not None and ticks == before:
                    on_idle()
            added = sum(max(0, process_tree.private_bytes(p) - memory_before) for p in relatives)
            if added > limits.memory_bytes:
                ended = Ending.MEMORY
            elif now > deadline:
                ended = Ending.TIMEOUT
        if not ended and size(scratch.log) > limits.log_bytes:
            ended = Ending.OUTPUT
    seconds = time.monotonic() - started
    process_tree.end_all(pid, running=status is None)
    return Ended(ended, status, seconds, scratch.path, *scratch.read())
