"""Tell whether two names lead to the same object."""

from __future__ import annotations

import inspect

from ..describe.resolve import resolve
from ..protocol.jobs import Job
from ..protocol.releases import CompareObjects, SameObjects
from ..scratch import Events, Scratch


def perform(task: CompareObjects, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit the indices of the pairs whose two names lead to one object."""
    same = (index for index, pair in enumerate(task.pairs) if _is_same(pair, events))
    events.emit(SameObjects(tuple(same)))


def _is_same(names: tuple[str, ...], events: Events) -> bool:
    try:
        resolved = [resolve(name, {}, events) for name in names]
    except Exception:
        return False
    if not all(name.complete for name in resolved):
        return False
    a, b = (name.objects[-1] for name in resolved)
    # Each look-up of a class method makes a new bound method.
    return a is b or (inspect.isroutine(a) and inspect.isroutine(b) and a == b)
