"""Start one fresh interpreter and outlive it.

The supervisor imports no library, so it cannot hang. When its stdin closes, because the build is
over or was killed, it ends everything below it and removes the scratch folder.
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

_SERVING_SECONDS = 0.5


def main() -> None:
    request = sys.stdin.buffer.readline()
    job: Job = wire.load(request)
    scratch = Scratch(job.folder)
    try:
        scratch.create()
        job_file = os.path.join(scratch.path, "job")
        with open(job_file, "wb") as file:
            file.write(request)
        outcome = _supervised(job, job_file, scratch)
    finally:
        remove(scratch.path)
    with contextlib.suppress(OSError):
        sys.stdout.buffer.write(b"\n" + wire.dump(outcome))
        sys.stdout.flush()
    os._exit(0)


def _supervised(job: Job, job_file: str, scratch: Scratch) -> Ended:
    process_tree.adopt_orphans()
    handed_on = [job.task.socket] if isinstance(job.task, Serve) else []
    child = subprocess.Popen(
        [sys.executable, sys.argv[0], "processes.child", job_file],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=handed_on,
        start_new_session=True,
    )
    for descriptor in handed_on:
        os.close(descriptor)
    gone = threading.Event()
    threading.Thread(target=_await_end_of_input, args=(gone,), daemon=True).start()

    def abandoned() -> bool:
        # A site may have hundreds of libraries, whose servers are under no limit once they serve.
        is_serving = isinstance(job.task, Serve) and size(scratch.events) > 0
        return gone.wait(_SERVING_SECONDS if is_serving else TICK_SECONDS)

    return watch(child.pid, job, scratch, child.poll, abandoned)


def _await_end_of_input(gone: threading.Event) -> None:
    os.read(0, 1)
    gone.set()
