"""Fork jobs from the imported library.

The server forks a *runner* for each socket that the build hands it. A runner takes one job at a
time, so every process that turns up below it belongs to that job.
"""

from __future__ import annotations

import contextlib
import gc
import os
import select
import signal
import socket
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from . import jobs, process_tree
from .protocol import wire
from .protocol.jobs import Ended, Job
from .scratch import Scratch
from .watch import TICK_SECONDS, watch


def serve(descriptor: int, scratch: Scratch, worker: jobs.Worker) -> None:
    control = socket.socket(fileno=descriptor)
    control.setblocking(True)  # The library may have set a default timeout.
    # A collection in a child would touch, and so copy, every page of the library's objects.
    gc.freeze()
    control.sendall(b"!")
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel:
            channel.setblocking(True)
            _fork(_run_jobs, control, channel, scratch.root, worker)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _fork(work: Callable[..., None], parents_only: socket.socket, *arguments: Any) -> int:
    with warnings.catch_warnings():
        # Python warns of a fork beside the library's idle threads. A job that this harms is
        # tried again in a fresh interpreter.
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid:
        return pid
    try:
        parents_only.close()
        work(*arguments)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _requests(channel: socket.socket) -> Iterator[Job]:
    pieces = []
    while piece := channel.recv(1 << 16):
        pieces.append(piece)
        if piece.endswith(b"\n"):
            yield wire.load(b"".join(pieces))
            pieces.clear()


def _run_jobs(channel: socket.socket, root: str, worker: jobs.Worker) -> None:
    process_tree.adopt_orphans()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    memory = 0
    for number, job in enumerate(_requests(channel)):
        jobs.load_performers(job.task)
        scratch = Scratch(root, number)
        scratch.create()
        if number == 0:
            # Modules that all this runner's jobs need. The job itself reports a failure.
            for name in job.task.preload:
                with contextlib.suppress(BaseException):
                    worker.load(name, scratch)
            gc.freeze()
            memory = process_tree.private_bytes(os.getpid())
        outcome = _run_forked(job, scratch, channel, memory, worker)
        channel.sendall(wire.dump(outcome))
        scratch.remove()


def _run_forked(
    job: Job, scratch: Scratch, channel: socket.socket, memory: int, worker: jobs.Worker
) -> Ended:
    # The pipe closes as the child exits, which wakes us sooner than the next tick would.
    exited, alive = os.pipe()
    pid = _fork(_be_job, channel, job, scratch, worker)
    os.close(alive)

    def poll() -> int | None:
        done, status = os.waitpid(pid, os.WNOHANG)
        return os.waitstatus_to_exitcode(status) if done else None

    def abandoned() -> bool:
        ready = select.select([channel.fileno(), exited], [], [], TICK_SECONDS)[0]
        if exited in ready:
            time.sleep(0.0001)
        return channel.fileno() in ready

    try:
        return watch(pid, job, scratch, poll, abandoned, memory)
    finally:
        os.close(exited)


def _be_job(job: Job, scratch: Scratch, worker: jobs.Worker) -> None:
    os.setsid()
    process_tree.die_with_parent()
    worker.perform(job, scratch, scratch.enter())
