"""A fresh interpreter: import the library, then do one job or serve many."""

from __future__ import annotations

import os
import signal
import socket
import sys

from .. import errors
from ..dependencies import imports
from ..inherited import copyfrom_bytecode as bytecode
from ..protocol import wire
from ..protocol.forks import Import
from ..protocol.jobs import ImportFailed, Job, Serve, Started
from ..run import capture
from ..scratch import Scratch
from . import jobs, process_tree


def main() -> None:
    process_tree.die_with_parent()
    # A build that is a shell's background job ignores Ctrl-C, and that would be inherited.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with open(sys.argv[2], "rb") as file:
        job: Job = wire.load(file.read())
    if isinstance(job.task, Serve):
        from .server import Server
    jobs.load_performers(job.task)
    scratch = Scratch(job.folder)
    scratch.enter()
    events = scratch.open()
    sys.argv[:] = [""]
    if job.path is not None:
        sys.path[:] = job.path
    bytecode.guard()
    worker = jobs.Worker(job, scratch)
    capture.stand_in_for_stdout()
    try:
        worker.load(Import(job.library), scratch)
    except BaseException as error:
        events.abort(ImportFailed(errors.summary(error)))
    imports.base.update(sys.modules)
    if isinstance(job.task, Serve):
        events.emit(Started())
        bytecode.share(os.path.join(scratch.root, "bytecode"))
        Server(job, scratch, worker).serve(socket.socket(fileno=job.task.socket))
    else:
        worker.perform(job, scratch, events)
    os._exit(0)
