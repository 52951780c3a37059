"""Start one fresh interpreter, hold it to its limits, and clean up after it.

The supervisor imports no library, so it cannot hang. When its stdin closes, because the build is
over or was killed, it kills all its descendants and removes the scratch folder.
"""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading

from ..protocol import wire
from ..protocol.jobs import Ended, Job, Serve
from ..scratch import Scratch, remove, size
from . import process_tree
from .watch import TICK_SECONDS, watch

_SERVER_POLL_SECONDS = 0.5


def main() -> None:
    """Read one job from stdin, run it, and write how it ended to stdout."""
    request = sys.stdin.buffer.readline()
    job: Job = wire.load(request)
    scratch = Scratch(job.folder)
    try:
        scratch.create()
        job_file = os.path.join(scratch.path, "job")
        with open(job_file, "wb") as file:
            file.write(request)
        outcome = _supervise(job, job_file, scratch)
    finally:
        remove(scratch.path)
    with contextlib.suppress(OSError):
        sys.stdout.buffer.write(b"\n" + wire.dump(outcome))
        sys.stdout.flush()
    os._exit(0)


def _supervise(job: Job, job_file: str, scratch: Scratch) -> Ended:
    process_tree.adopt_orphans()
    inherited = [job.task.socket] if isinstance(job.task, Serve) else []
    child = subprocess.Popen(
        [sys.executable, sys.argv[0], "processes.child", job_file],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=inherited,
        start_new_session=True,
    )
    for descriptor in inherited:
        os.close(descriptor)
    stdin_closed = threading.Event()
    threading.Thread(target=_await_end_of_input, args=(stdin_closed,), daemon=True).start()

    def is_abandoned() -> bool:
        # Poll a running server rarely: it is under no limit, and a site may have hundreds.
        is_serving = isinstance(job.task, Serve) and size(scratch.events) > 0
        return stdin_closed.wait(_SERVER_POLL_SECONDS if is_serving else TICK_SECONDS)

    return watch(child.pid, job, scratch, child.poll, is_abandoned)


def _await_end_of_input(stdin_closed: threading.Event) -> None:
    os.read(0, 1)
    stdin_closed.set()
