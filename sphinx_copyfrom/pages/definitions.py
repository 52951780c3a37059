"""Where an object that autodoc has imported belongs."""

from __future__ import annotations

import functools
import inspect
import sys

from ..core.names import top_level
from ..worker.describe.origins import attribute, unwrap


def module_of(name: str, target: object) -> str:
    """The module whose names doctest would give to the object's examples."""
    if inspect.ismodule(target):
        return target.__name__
    function = unwrap(target)
    if inspect.isclass(function) or inspect.isroutine(function):
        module = attribute(function, "__module__")
        if isinstance(module, str) and module in sys.modules:
            return module
    parent = parent_of(name)
    module = attribute(parent, "__name__" if inspect.ismodule(parent) else "__module__")
    return module if isinstance(module, str) else name.partition(".")[0]


def lender_of(name: str) -> str:
    """The other package from which a class has inherited this member, if it has."""
    cls, member = parent_of(name), name.rpartition(".")[2]
    bases = inspect.getmro(cls) if inspect.isclass(cls) else ()
    owner = next((each for each in bases if member in vars(each)), cls)
    theirs, *ours = (
        top_level(str(each)).lstrip("_")
        for each in (attribute(owner, "__module__"), attribute(cls, "__module__"), name)
    )
    return "" if theirs in ours else theirs


def parent_of(name: str) -> object:
    parts = name.split(".")[:-1]
    for length in range(len(parts), 0, -1):
        if (module := sys.modules.get(".".join(parts[:length]))) is not None:
            return functools.reduce(attribute, parts[length:], module)
    return None
