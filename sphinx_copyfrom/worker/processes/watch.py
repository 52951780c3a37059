"""Enforce a job's limits from another process, where the job cannot interfere."""

from __future__ import annotations

import time
from collections.abc import Callable

from ..protocol.jobs import Ended, Ending, Job, Serve
from ..scratch import Scratch, size
from . import process_tree

TICK_SECONDS = 0.02
_SCAN_SECONDS = 0.25


def watch(
    pid: int,
    job: Job,
    scratch: Scratch,
    poll: Callable[[], int | None],
    is_abandoned: Callable[[], bool],
    memory_before: int | None = None,
    on_idle: Callable[[], None] = lambda: None,
) -> Ended:
    """Wait for the job, kill every process that it started, and return its outcome.

    ``poll`` returns the exit status once there is one. ``is_abandoned`` waits for up to a tick and
    returns whether the build has gone. Without ``memory_before`` the library is still to be
    imported, and the job's limits start with its first event. ``on_idle`` is called while the job
    uses no CPU time.
    """
    limits = job.limits
    started = last_scan = time.monotonic()
    deadline = started + (limits.import_seconds if memory_before is None else limits.seconds)
    pids, events_size = [pid], 0
    ending = status = ticks = None
    while not ending:
        if is_abandoned():
            ending = Ending.LOST
        elif (status := poll()) is not None:
            ending = Ending.EXIT
        elif (now := time.monotonic()) - started < TICK_SECONDS:
            continue
        elif memory_before is None:
            if size(scratch.events):
                memory_before, started = process_tree.private_bytes(pid), now
                deadline = now + limits.seconds
            elif now > deadline:
                ending = Ending.TIMEOUT
        elif not isinstance(job.task, Serve):
            if not job.task.runs_code and events_size != (events_size := size(scratch.events)):
                deadline = now + limits.seconds  # The limit restarts with each event.
            if now - last_scan > _SCAN_SECONDS:
                pids, last_scan = process_tree.descendants(), now
                ticks, previous_ticks = process_tree.idle_cpu_ticks(pids), ticks
                if ticks is not None and ticks == previous_ticks:
                    on_idle()
            added = sum(max(0, process_tree.private_bytes(p) - memory_before) for p in pids)
            if added > limits.memory_bytes:
                ending = Ending.MEMORY
            elif now > deadline:
                ending = Ending.TIMEOUT
        if not ending and size(scratch.log) > limits.log_bytes:
            ending = Ending.OUTPUT
    seconds = time.monotonic() - started
    process_tree.end_all(pid, running=status is None)
    return Ended(ending, status, seconds, scratch.path, *scratch.read())
