"""List the public names of a module, of its public submodules and of their classes."""

from __future__ import annotations

import contextlib
import inspect
import warnings
from collections.abc import Iterator
from typing import Any

from ..describe.origins import attribute
from ..describe.public import identity, is_public, public_names
from ..describe.resolve import resolve
from ..protocol.jobs import Job
from ..protocol.releases import ListPublicApi, PublicApi
from ..scratch import Events, Scratch

_NOT_FOR_USERS = ("test", "tests", "conftest")


def perform(task: ListPublicApi, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit the names of each object. Of an object's names, only the least nested ones count."""
    warnings.simplefilter("ignore")
    resolved = resolve(task.owner, {}, events)
    owners = [(task.owner, resolved.objects[-1])] if resolved.complete else []
    # Holding each object keeps its id from being used again.
    seen: dict[object, Any] = {id(owner): owner for _, owner in owners}
    groups: list[tuple[str, ...]] = []
    while owners:
        level: dict[object, tuple[Any, list[str]]] = {}
        for owner_name, owner in owners:
            for member, target in _members(owner, job.library):
                name = f"{owner_name}.{member}"
                key = name if inspect.isclass(owner) else _key(name, target)
                if key not in seen:
                    level.setdefault(key, (target, []))[1].append(name)
        seen.update(level)
        groups += (tuple(names) for _, names in level.values())
        owners = [
            (_own_name(names, target), target)
            for target, names in level.values()
            if _has_members(target, job.library)
        ]
    events.emit(PublicApi(tuple(groups)))


def _key(name: str, target: Any) -> object:
    """Return a key that is the same for the names of one object, also ``NaN`` and ``nan``."""
    return id(target) if type(target) is float else identity(name, target)


def _own_name(names: list[str], target: Any) -> str:
    own = str(attribute(target, "__name__")).rpartition(".")[2]
    return next((name for name in names if name.endswith(f".{own}")), names[0])


def _members(owner: Any, library: str) -> Iterator[tuple[str, Any]]:
    """Yield the public members. A package also offers its own modules, and what it holds."""
    names = dict.fromkeys(public_names(owner))
    for name, member in list(vars(owner).items()):
        if inspect.ismodule(member):
            is_offered = _has_members(member, library) and name not in _NOT_FOR_USERS
        elif inspect.isclass(owner):
            is_offered = inspect.isdatadescriptor(member)
        else:
            is_data = not callable(member) and name != "annotations"
            is_offered = owner.__name__ == library and (is_data or _has_home(member, library))
        if is_offered and is_public(name):
            names[name] = None
    for name in names:
        with contextlib.suppress(Exception):
            yield name, getattr(owner, name)


def _has_members(target: Any, library: str) -> bool:
    """Return whether the object is a public module of the library, or a class that it defines."""
    if inspect.ismodule(target):
        top, *parts = target.__name__.split(".")
        return top == library and all(map(is_public, parts))
    return inspect.isclass(target) and _has_home(target, library)


def _has_home(target: Any, library: str) -> bool:
    return str(attribute(target, "__module__")).partition(".")[0] == library
