"""Make an import once for many forks, and check that their examples cannot notice.

Every example that is forked from here has asked for this same import.
"""

from __future__ import annotations

import _thread
import contextlib
import os
import stat
import sys
from os import stat as unwatched_stat

from ..protocol.forks import Forked, Import, Prelude
from ..protocol.jobs import Job, Refusal
from ..run import capture, namespace
from ..scratch import Scratch, size
from .jobs import Worker

#: The packages that were imported ahead of the example, which may have bound their names.
_bound_packages: set[str] = set()


def attempt(step: Prelude, worker: Worker, job: Job, scratch: Scratch) -> Forked | None:
    """Make the step in this process. Return None if each job has to make the step itself."""
    refusals: list[Refusal] = []
    worker.guard.on_refusal = refusals.append
    before = unforkable_state(scratch)
    if isinstance(step, Import) and step.is_own:
        forked = _import_for_example(step, worker, job, scratch)
    else:
        worker.load(step, scratch)
        forked = Forked()
    return None if refusals or unforkable_state(scratch) - before else forked


def _import_for_example(step: Import, worker: Worker, job: Job, scratch: Scratch) -> Forked | None:
    """Make an import that an example has asked for.

    Return None if the import prints, or rebinds a name that the example may already have read.
    """
    namespaces = {
        name: dict(getattr(module, "__dict__", ()))
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in (job.library, *_bound_packages)
    }
    _bound_packages.add(step.module.partition(".")[0])
    # A module may keep a reference to stdout, so give it the stream that the example would.
    with contextlib.redirect_stdout(capture.statement_stdout if step.is_captured else sys.stdout):
        output = size(scratch.log), sys.stdout, sys.displayhook
        worker.load(step, scratch)
        if (size(scratch.log), sys.stdout, sys.displayhook) != output:
            return None
    for name, before in namespaces.items():
        now = getattr(sys.modules.get(name), "__dict__", {})
        if any(key not in now or now[key] is not value for key, value in before.items()):
            return None
        namespace.added_early[name] |= now.keys() - before.keys()
    return Forked()


def unforkable_state(scratch: Scratch) -> set[object]:
    """Return a token for each resource that forks of this process would lose or would share.

    An import that adds no token can be made once for many forks.
    """
    state: set[object] = {("threads", _thread._count()), *_open_files(scratch), *_shared_memory()}
    if hasattr(os, "waitid"):
        with contextlib.suppress(ChildProcessError):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            state.add("a child process")
    # Each fork moves to a new scratch folder, which would undo a change to these values.
    return {*state, os.getcwd(), *((name, os.environ.get(name)) for name in ("HOME", "TMPDIR"))}


def _open_files(scratch: Scratch) -> set[object]:
    """Return the open files, pipes and sockets. Forks would share their content and position."""
    found: set[object] = set()
    log = unwatched_stat(scratch.log)
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):  # The listing's own descriptor is closed by now.
            status = os.fstat(int(name))
            if not (stat.S_ISCHR(status.st_mode) or os.path.samestat(status, log)):
                found.add((name, status.st_ino))
    return found


def _shared_memory() -> set[bytes]:
    """Return the mappings that a fork could write for all, such as multiprocessing's locks."""
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        return {line for line in maps if b" rw-s " in line}
    return set()
