"""Make an import once for many forks, and check that none of their examples could tell.

Every example that is forked from here would begin with this very import, so none gets a module
that it did not ask for.
"""

from __future__ import annotations

import contextlib
import sys

from ..protocol.forks import Forked, Import, Prelude
from ..protocol.jobs import Job, Refusal
from ..run import capture
from ..scratch import Scratch, size
from .fork_state import unforkable_state
from .jobs import Worker

#: The packages whose names an example may have bound before its next import.
_bound: set[str] = set()


def is_done(step: Import) -> bool:
    _bound.add(step.module.partition(".")[0])
    module = sys.modules.get(step.module)
    return module is not None and (not step.name or step.name in getattr(module, "__dict__", ()))


def attempt(step: Prelude, worker: Worker, job: Job, scratch: Scratch) -> Forked | None:
    """Make the step. Return None if each job has to make it itself."""
    refusals: list[Refusal] = []
    worker.guard.tell = refusals.append
    before = unforkable_state(scratch)
    if isinstance(step, Import) and step.is_own:
        forked = _own_import(step, worker, job, scratch)
    else:
        worker.load(step, scratch)
        forked = Forked()
    return None if refusals or unforkable_state(scratch) - before else forked


def _own_import(step: Import, worker: Worker, job: Job, scratch: Scratch) -> Forked | None:
    """Return None if it prints, or changes a name that the example may already have taken."""
    namespaces = {
        name: dict(getattr(module, "__dict__", ()))
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in (job.library, *_bound)
    }
    # A module may keep the stream, which must then be the one that the example would give it.
    with contextlib.redirect_stdout(capture.of_statements if step.is_captured else sys.stdout):
        output = size(scratch.log), sys.stdout, sys.displayhook
        worker.load(step, scratch)
        if (size(scratch.log), sys.stdout, sys.displayhook) != output:
            return None
    grown = []
    for name, before in namespaces.items():
        now = getattr(sys.modules.get(name), "__dict__", {})
        if any(key not in now or now[key] is not value for key, value in before.items()):
            return None
        if len(now) > len(before):
            grown.append(name)
    return Forked(tuple(grown))
