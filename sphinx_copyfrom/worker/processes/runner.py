"""Fork one job at a time, so that every process that turns up below this one belongs to it."""

from __future__ import annotations

import contextlib
import functools
import gc
import os
import select
import signal
import socket
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from ..protocol import wire
from ..protocol.forks import Idle
from ..protocol.jobs import Ended, Job
from ..scratch import Scratch
from . import jobs, process_tree
from .watch import TICK_SECONDS, watch


def fork(parents_only: socket.socket, work: Callable[..., None], *arguments: Any) -> int:
    # Python seeds `random` anew in a fork, which would undo a seed that the library has set.
    random = sys.modules.get("random")
    seeded = random and random.getstate()
    if sys.version_info < (3, 12):
        pid = os.fork()
    else:
        with warnings.catch_warnings():
            # Python warns of a fork beside the library's idle threads. A job that this harms is
            # tried again in a fresh interpreter.
            warnings.simplefilter("ignore", DeprecationWarning)
            pid = os.fork()
    if pid:
        return pid
    try:
        if random:
            random.setstate(seeded)
        parents_only.close()
        work(*arguments)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def requests(channel: socket.socket) -> Iterator[Any]:
    pieces = []
    while piece := channel.recv(1 << 16):
        pieces.append(piece)
        if piece.endswith(b"\n"):
            yield wire.load(b"".join(pieces))
            pieces.clear()


def run_jobs(
    channel: socket.socket, scratch: Scratch, shared: list[Scratch], worker: jobs.Worker
) -> None:
    """Do the jobs that come. ``shared`` are the folders in which the imports were made.

    A job that gets no answer is done again in a fresh interpreter.
    """
    # Whatever can be is done here once. In a fork, each page that it touches has to be copied.
    process_tree.adopt_orphans()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    worker.guard.enforce()
    shared[-1].settle()
    scratch.renew(shared[-1])
    worker.prepare(scratch)
    gc.freeze()
    memory = process_tree.private_bytes(os.getpid())
    noted = [folder for each in shared for folder in each.folders]
    for job in requests(channel):
        jobs.load_performers(job.task)
        ended = _run_forked(job, scratch, channel, memory, worker, noted)
        # Compiled code has written there, and any job may have seen what another one wrote.
        if job.task.runs_code and not all(each.is_unchanged for each in shared):
            break
        channel.sendall(wire.dump(ended))
        scratch.renew(shared[-1])
    scratch.remove()


def _run_forked(
    job: Job,
    scratch: Scratch,
    channel: socket.socket,
    memory: int,
    worker: jobs.Worker,
    noted: list[str],
) -> Ended:
    # The pipe closes as the child exits, which wakes us sooner than the next tick would.
    exited, alive = os.pipe()
    pid = fork(channel, _be_job, job, scratch, worker, noted)
    os.close(alive)

    def poll() -> int | None:
        done, status = os.waitpid(pid, os.WNOHANG)
        return os.waitstatus_to_exitcode(status) if done else None

    def abandoned() -> bool:
        ready = select.select([channel.fileno(), exited], [], [], TICK_SECONDS)[0]
        if exited in ready:
            time.sleep(0.0001)
        return channel.fileno() in ready

    @functools.cache
    def on_idle() -> None:
        with contextlib.suppress(OSError):  # The next tick tells that the build has gone.
            channel.sendall(wire.dump(Idle()))

    try:
        return watch(pid, job, scratch, poll, abandoned, memory, on_idle)
    finally:
        os.close(exited)


def _be_job(job: Job, scratch: Scratch, worker: jobs.Worker, noted: list[str]) -> None:
    os.setsid()
    process_tree.die_with_parent()
    if job.task.runs_code:
        # In a fresh interpreter, a path that the library noted would lead to the job's own folder.
        worker.inputs.files.on_use_of(noted, lambda: os._exit(1))
    worker.perform(job, scratch, scratch.open())
