"""Fork one job at a time, so that every process below the runner belongs to the current job."""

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
from . import jobs, process_tree, slow_imports
from .watch import TICK_SECONDS, watch


def fork(parent_socket: socket.socket, work: Callable[..., None], *arguments: Any) -> int:
    """Call ``work`` in a fork that has closed ``parent_socket``, and return the fork's id."""
    # Python seeds `random` anew in a fork, which would undo a seed that the library has set.
    random = sys.modules.get("random")
    random_state = random.getstate() if random else None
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
            random.setstate(random_state)
        parent_socket.close()
        work(*arguments)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def requests(channel: socket.socket) -> Iterator[Any]:
    """Yield each message that arrives on the socket, until the socket closes."""
    pieces = []
    while piece := channel.recv(1 << 16):
        pieces.append(piece)
        if piece.endswith(b"\n"):
            yield wire.load(b"".join(pieces))
            pieces.clear()


def run_jobs(
    channel: socket.socket, scratch: Scratch, shared: list[Scratch], worker: jobs.Worker
) -> None:
    """Run each job that arrives on the socket, and send back how it ended.

    ``shared`` are the scratch folders in which the imports were made. If a job gets no reply, the
    build runs it again in a fresh interpreter.
    """
    # Do as much as possible here, once. A fork has to copy each memory page that it touches.
    process_tree.adopt_orphans()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    worker.guard.enforce()
    shared[-1].record_state()
    scratch.renew(shared[-1])
    worker.prepare(scratch)
    channel.sendall(wire.dump(worker.hand_over()))
    gc.freeze()
    memory = process_tree.private_bytes(os.getpid())
    shared_folders = [folder for imported in shared for folder in imported.folders]
    for job in requests(channel):
        jobs.load_performers(job.task)
        ended = _run_forked(job, scratch, channel, memory, worker, shared_folders)
        # If compiled code has written to a shared folder, one job may have seen another's files.
        if job.task.runs_code and not all(imported.is_unchanged for imported in shared):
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
    shared_folders: list[str],
) -> Ended:
    """Run one job in a fork, and hold it to its limits."""
    # The pipe closes as the child exits, which wakes us sooner than the next tick would.
    exited, alive = os.pipe()
    pid = fork(channel, _job_main, job, scratch, worker, shared_folders)
    os.close(alive)
    # That is well before its memory is freed and it can be reaped, which Linux tells exactly.
    with contextlib.suppress(AttributeError, OSError):
        os.dup2(exact := os.pidfd_open(pid), exited, inheritable=False)
        os.close(exact)

    poll = functools.partial(process_tree.exit_status, pid)

    def is_abandoned() -> bool:
        ready = select.select([channel.fileno(), exited], [], [], TICK_SECONDS)[0]
        if exited in ready:
            time.sleep(0.0001)
        return channel.fileno() in ready

    @functools.cache
    def on_idle() -> None:
        with contextlib.suppress(OSError):  # If the build has gone, the next tick notices.
            channel.sendall(wire.dump(Idle()))

    try:
        return watch(pid, job, scratch, poll, is_abandoned, memory, on_idle)
    finally:
        os.close(exited)


def _job_main(job: Job, scratch: Scratch, worker: jobs.Worker, shared_folders: list[str]) -> None:
    os.setsid()
    process_tree.die_with_parent()
    if job.task.runs_code:
        worker.inputs.files.on_use_of(shared_folders, _give_up)
    worker.perform(job, scratch, scratch.open())


def _give_up() -> None:
    """End a job that uses a path which the library has stored in a folder of the shared imports.

    In a fresh interpreter that path would lead to the job's own folder, so the build retries there.
    """
    slow_imports.hand_over_import()
    os._exit(1)
