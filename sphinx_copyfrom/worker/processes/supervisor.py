"""Start one fresh interpreter, hold it to its limits, and clean up after it.

The supervisor imports no library, so it cannot hang. When its stdin closes, because the build is
over or was killed, it kills all its descendants and removes the scratch folder.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable

from ..protocol import wire
from ..protocol.jobs import Ended, Job, Serve
from ..scratch import Scratch, remove, size
from . import process_tree
from .watch import TICK_SECONDS, watch

_SERVER_POLL_SECONDS = 0.5
#: A job's process: its id, a function that returns its exit status if any, and one that waits.
_Child = tuple[int, Callable[[], int | None], Callable[[], object]]


def main() -> None:
    """Read one job from stdin, run it, and write how it ended to stdout."""
    request = sys.stdin.buffer.readline()
    job: Job = wire.load(request)
    scratch = Scratch(job.folder)
    try:
        scratch.create()
        outcome = _supervise(job, request, scratch)
    finally:
        remove(scratch.path)
    with contextlib.suppress(OSError):
        sys.stdout.buffer.write(b"\n" + wire.dump(outcome))
        sys.stdout.flush()
    os._exit(0)


def _supervise(job: Job, request: bytes, scratch: Scratch) -> Ended:
    process_tree.adopt_orphans()
    inherited = [job.task.socket] if isinstance(job.task, Serve) else []
    can_fork = sys.platform == "linux" and hasattr(os, "fork")
    pid, poll, wait = _fork(job) if can_fork else _spawn(request, scratch, inherited)
    for descriptor in inherited:
        os.close(descriptor)
    import threading  # Only now, so that the job's interpreter does not have it.

    stdin_closed, wake_up = threading.Event(), threading.Event()

    def await_end_of_input() -> None:
        os.read(0, 1)
        stdin_closed.set()
        wake_up.set()

    def await_exit() -> None:
        with contextlib.suppress(ChildProcessError):
            wait()
        wake_up.set()

    for target in (await_end_of_input, await_exit):
        threading.Thread(target=target, daemon=True).start()

    def is_abandoned() -> bool:
        # A running server is under no limit, and a site may have hundreds.
        is_serving = isinstance(job.task, Serve) and size(scratch.events) > 0
        wake_up.wait(_SERVER_POLL_SECONDS if is_serving else TICK_SECONDS)
        return stdin_closed.is_set()

    return watch(pid, job, scratch, poll, is_abandoned)


def _fork(job: Job) -> _Child:
    """Start the job in a fork. This process has imported no library, so that is as good as new."""
    if pid := os.fork():
        return (
            pid,
            lambda: process_tree.exit_status(pid),
            lambda: os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT),
        )
    try:
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        os.close(nowhere)
        from . import child

        child.run(job)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    os._exit(1)


def _spawn(request: bytes, scratch: Scratch, inherited: list[int]) -> _Child:
    """Start the job in a new interpreter."""
    import subprocess

    job_file = os.path.join(scratch.path, "job")
    with open(job_file, "wb") as file:
        file.write(request)
    child = subprocess.Popen(
        [sys.executable, sys.argv[0], "processes.child", job_file],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=inherited,
        start_new_session=True,
    )
    return child.pid, child.poll, child.wait
