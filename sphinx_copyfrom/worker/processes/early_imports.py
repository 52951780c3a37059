"""Do an example's own import before its fork, and check that the example could not tell.

Every example that is forked from here would begin with this very import, so none gets a module
that it did not ask for. What is left to rule out is an effect on the example's own surroundings.
"""

from __future__ import annotations

import _thread
import contextlib
import gc
import os
import sys

from ..dependencies import children
from ..protocol.forks import Forked, Import
from ..protocol.jobs import Job
from ..run import capture
from ..scratch import Scratch, size
from . import network
from .jobs import Worker

#: The packages whose names an example may have bound before its next import.
_bound: set[str] = set()


def is_done(step: Import) -> bool:
    _bound.add(step.module.partition(".")[0])
    module = sys.modules.get(step.module)
    return module is not None and (not step.name or step.name in getattr(module, "__dict__", ()))


def attempt(step: Import, worker: Worker, job: Job, scratch: Scratch) -> Forked | None:
    """None if the import has left a mark that a fork could not take over."""
    scratch.renew()
    scratch.log_output()
    reached: list[str] = []
    if not job.network:
        network.forbid(reached.append)
    namespaces = {
        name: dict(getattr(module, "__dict__", ()))
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in (job.library, *_bound)
    }
    # A module may keep the stream, which must then be the one that the example would give it.
    with contextlib.redirect_stdout(capture.of_statements if step.is_captured else sys.stdout):
        surroundings = _surroundings(scratch)
        gc.freeze()
        worker.load(step, scratch)
        if reached or _surroundings(scratch) != surroundings:
            return None
    grown = []
    for name, before in namespaces.items():
        now = getattr(sys.modules.get(name), "__dict__", {})
        if any(key not in now or now[key] is not value for key, value in before.items()):
            return None
        if len(now) > len(before):
            grown.append(name)
    return Forked(tuple(grown), _keeps_a_path(scratch))


def _surroundings(scratch: Scratch) -> str:
    own = (f"/proc/self/{each}" for each in ("task", "fd"))
    state = (
        size(scratch.log),
        scratch.contents(),
        os.getcwd(),
        [os.environ.get(name) for name in ("HOME", "TMPDIR")],
        (id(sys.stdout), id(sys.displayhook)),
        # Neither a thread nor a child would be the fork's, and an open file would be every fork's.
        [len(os.listdir(folder)) for folder in own if os.path.isdir(folder)],
        _thread._count(),
        children.activity(),
    )
    return ascii(state)


def _keeps_a_path(scratch: Scratch) -> bool:
    """Whether it has noted this slot's home or such, as Matplotlib does."""
    # All that is older than the import is frozen, and so not listed.
    held = gc.get_referents(*gc.get_objects())
    held += gc.get_referents(*(each for each in held if not gc.is_tracked(each)))
    path_type = getattr(sys.modules.get("pathlib"), "PurePath", str)
    texts = (each for each in held if issubclass(type(each), (str, path_type)))
    return any(str(text).startswith(scratch.folders) for text in texts)
