"""Find the public objects that no page describes, under any of their names."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Hashable, Iterator
from typing import Any

from ..protocol.jobs import Job, Raised
from ..protocol.public import FindUndescribed, Undescribed
from ..scratch import Events, Scratch
from .origins import attribute
from .resolve import resolve

#: Two names with the same such value are two constants, and not one object with an alias.
_CONSTANTS = (int, float, complex, str, bytes, tuple, frozenset, type(None))


def perform(task: FindUndescribed, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit the public objects of the task's owners that have no page."""
    broken: dict[str, Raised] = {}

    def lookup(name: str) -> list[Any]:
        """Return the object of that name in a list, which is empty if there is none."""
        with contextlib.suppress(Exception):
            resolved = resolve(name, broken, events)
            return resolved.objects[-1:] if resolved.complete else []
        return []

    owners = [(name, owner) for name in task.owners for owner in lookup(name)]
    public = [f"{name}.{member}" for name, owner in owners for member in public_names(owner)]
    # This keeps every object alive, so that no two of them get the same id.
    objects = {name: target for name in (*public, *task.described) for target in lookup(name)}
    described = {identity(name, objects[name]) for name in task.described if name in objects}
    names_of: dict[Hashable, list[str]] = {}
    for name in dict.fromkeys(public):
        if name in objects and not inspect.ismodule(objects[name]):
            names_of.setdefault(identity(name, objects[name]), []).append(name)

    def is_alias(name: str) -> bool:
        return name.rpartition(".")[2] != str(attribute(objects[name], "__name__"))

    left = (names for key, names in names_of.items() if key not in described)
    events.emit(Undescribed(tuple(tuple(sorted(names, key=is_alias)) for names in left)))


def identity(name: str, target: Any) -> Hashable:
    """Return a key that is the same for all the names of one object."""
    if type(target) in _CONSTANTS:
        # A package may hand on a constant of one of its modules, but under the same name.
        return name.rpartition(".")[2], id(target)
    if inspect.ismethod(target):  # Each look-up makes a new bound method.
        return id(target.__self__), id(target.__func__)
    return id(target)


def public_names(owner: Any) -> Iterator[str]:
    """Yield the names in ``__all__``, or else those that a module or a class itself offers."""
    declared = attribute(owner, "__all__") if inspect.ismodule(owner) else None
    for name in declared or sorted(filter(is_public, list(getattr(owner, "__dict__", ())))):
        if is_public(name) and (declared or _is_offered(owner, vars(owner)[name])):
            yield name


def is_public(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and not name.startswith("_")


def _is_offered(owner: Any, member: Any) -> bool:
    """Return whether a member is there for users, and is no data or import for the owner's use."""
    if not inspect.ismodule(owner):
        return callable(member) or isinstance(member, property | classmethod)
    if not callable(member):
        return False
    # A package collects what its modules define. A module may have a private twin, as _json is.
    home = str(attribute(member, "__module__") or owner.__name__)
    package, own_package = (name.partition(".")[0] for name in (home, owner.__name__))
    if "__path__" in vars(owner):
        return package.lstrip("_") == own_package.lstrip("_")
    return home.replace("_", "") == owner.__name__.replace("_", "")
