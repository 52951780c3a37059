"""A fresh interpreter: import the library, then do one job or serve many."""

from __future__ import annotations

import importlib
import json
import os
import signal
import sys

from . import errors, family, imports, jobs
from .scratch import Scratch


def main() -> None:
    family.die_with_parent()
    # A build that is a shell's background job ignores Ctrl-C, and that would be inherited.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with open(sys.argv[2], encoding="utf-8") as file:
        job = json.load(file)
    if job["op"] == "serve":
        from . import server  # POSIX only.
    scratch = Scratch(job["folder"])
    events = scratch.enter()
    sys.argv[:] = [""]
    if job["path"] is not None:
        sys.path[:] = job["path"]
    imports.install()
    try:
        importlib.import_module(job["library"])
    except BaseException as error:
        events.abort(import_error=errors.summary(error))
    imports.mark_base()
    if job["op"] == "serve":
        events.emit(imported=[])
        server.serve(job["socket"], scratch)
    else:
        jobs.perform(job, scratch, events)
    os._exit(0)
