"""The entry point of a fresh interpreter: import the library, then run one job or serve many."""

from __future__ import annotations

import gc
import os
import signal
import socket
import sys
from dataclasses import replace
from typing import NoReturn

from .. import errors
from ..dependencies import imports
from ..inherited import copyfrom_bytecode as bytecode
from ..protocol import wire
from ..protocol.forks import Forked
from ..protocol.jobs import ImportFailed, InputsRead, Job, Serve, Started
from ..run import capture
from ..scratch import BUILD_CACHE, Scratch
from . import jobs, process_tree
from .early_imports import unforkable_state


def main() -> None:
    """Run the job in the file that the command line names."""
    with open(sys.argv[2], "rb") as file:
        run(wire.load(file.read()))


def run(job: Job) -> NoReturn:
    """Do the job in this process, and exit."""
    process_tree.die_with_parent()
    # A build that is a shell's background job ignores Ctrl-C, and that would be inherited.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.umask(0o022)  # The permissions of a new file are the same for every user.
    if isinstance(job.task, Serve):
        from .server import Server
    jobs.load_performers(job.task)
    if job.pytest:
        from ..runners import under_pytest
    gc.freeze()
    gc.enable()
    scratch = Scratch(job.folder)
    scratch.enter()
    events = scratch.open(keep_output=job.debugged_step is not None)
    sys.argv[:] = [""]
    if job.path is not None:
        sys.path[:] = job.path
    job = replace(job, build_cache=job.build_cache or os.path.join(scratch.root, BUILD_CACHE))
    bytecode.guard()
    bytecode.share(job.persistent_cache or job.build_cache, job.build_cache)
    worker = jobs.Worker(job, scratch)
    worker.report_refusals(events)
    capture.replace_stdout()
    state_before = unforkable_state(scratch) if isinstance(job.task, Serve) else set()

    def work() -> None:
        try:
            worker.import_library(job.library, scratch)
        except BaseException as error:
            events.emit(InputsRead(tuple(worker.inputs.names)))
            events.abort(ImportFailed(errors.summary(error)))
        imports.base.update(sys.modules)
        if isinstance(job.task, Serve):
            events.emit(Started())
            greeting = Forked(can_run_code=not unforkable_state(scratch) - state_before)
            Server(job, scratch, worker).serve(socket.socket(fileno=job.task.socket), greeting)
        else:
            worker.perform(job, scratch, events)

    if job.pytest:
        under_pytest.in_session(job, worker.starting_pytest(job.library, scratch), work, events)
    else:
        work()
    os._exit(0)
