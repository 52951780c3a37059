"""Hash the docstrings that objects have, however they came by them."""

from __future__ import annotations

import contextlib
import inspect
import pkgutil
from collections.abc import Iterator

from ..protocol.documented import DocstringsHashed, HashDocstrings
from ..protocol.jobs import Job
from ..scratch import Events, Scratch


def perform(task: HashDocstrings, job: Job, scratch: Scratch, events: Events) -> None:
    for name in task.names:
        # An instance's attribute cannot be reached, but its text stands in a file that is known.
        with contextlib.suppress(Exception, SystemExit):
            # Our interpreters have a fixed seed, and a string's hash is worked out only once.
            events.emit(DocstringsHashed(name, hash(tuple(_texts(pkgutil.resolve_name(name))))))


def _texts(target: object) -> Iterator[str]:
    """Members count, since a page that lists them all would show one that is new."""
    yield inspect.getdoc(target) or ""
    owners = target.__mro__ if inspect.isclass(target) else [target] * inspect.ismodule(target)
    for name, member in (item for owner in owners for item in list(vars(owner).items())):
        with contextlib.suppress(Exception):
            if name == "__all__":
                yield from map(str, member)
            elif not inspect.ismodule(member) and isinstance(text := member.__doc__, str):
                yield from (name, text)
