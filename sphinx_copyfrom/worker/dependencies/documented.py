"""Hash the docstrings of live objects, whether written, inherited or assigned."""

from __future__ import annotations

import contextlib
import inspect
import pkgutil
from collections.abc import Iterator

from ..protocol.documented import DocstringsHashed, HashDocstrings
from ..protocol.jobs import Job
from ..scratch import Events, Scratch


def perform(task: HashDocstrings, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit a ``DocstringsHashed`` for each name that can be resolved."""
    for name in task.names:
        # An instance attribute cannot be resolved, but its docstring is in a file that is tracked.
        with contextlib.suppress(Exception, SystemExit):
            # Worker interpreters have a fixed hash seed, and a string caches its hash.
            events.emit(DocstringsHashed(name, hash(tuple(_texts(pkgutil.resolve_name(name))))))


def _texts(target: object) -> Iterator[str]:
    """Yield the object's docstring, and the names and docstrings of its members.

    Members count because a page that lists them all would show a new one.
    """
    yield inspect.getdoc(target) or ""
    owners: tuple[object, ...] = ()
    if inspect.isclass(target):
        owners = target.__mro__
    elif inspect.ismodule(target):
        owners = (target,)
    for name, member in (item for owner in owners for item in list(vars(owner).items())):
        with contextlib.suppress(Exception):
            if name == "__all__":
                yield from map(str, member)
            elif not inspect.ismodule(member) and isinstance(text := member.__doc__, str):
                yield from (name, text)
