"""Look up the names that pages give as defaults, where the function itself would find them."""

from __future__ import annotations

import builtins
import contextlib
import functools
import importlib
import inspect
import sys
from collections.abc import Iterator
from typing import Any

from ..protocol.jobs import Job
from ..protocol.signatures import LookedUp, LookUp
from ..scratch import Events, Scratch
from . import hints, origins, spelling
from .resolve import ResolvedName, resolve

#: Standard modules that hold common defaults, and that it is harmless to import.
_COMMON_MODULES = {"datetime", "logging", "math", "operator", "os", "re", "string", "time"}


def perform(task: LookUp, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit a ``LookedUp`` for each name."""
    for owner, name in task.names:
        answer = LookedUp(owner, name, None)
        with contextlib.suppress(Exception):
            answer = _look_up(resolve(owner, {}, events), name) or answer
        events.emit(answer)


def _look_up(resolved: ResolvedName, name: str) -> LookedUp | None:
    first, *rest = name.split(".")
    for start in _meanings(resolved, first):
        with contextlib.suppress(AttributeError):
            found = functools.reduce(getattr, rest, start)
            owner = ".".join(resolved.parts)
            files = [origins.definition(holder)[0] for holder in reversed(resolved.objects)]
            value = spelling.public_value(found, name, files, {first: start})
            return LookedUp(owner, name, value, _default_of(resolved, found))
    return None


def _default_of(resolved: ResolvedName, found: Any) -> tuple[str, ...]:
    """Return the names of the parameters whose default is this very object."""
    with contextlib.suppress(TypeError, ValueError):
        parameters = hints.signature(resolved.objects[-1]).parameters
        return tuple(name for name, parameter in parameters.items() if parameter.default is found)
    return ()


def _meanings(resolved: ResolvedName, name: str) -> Iterator[Any]:
    """Yield the objects that a bare name may refer to in a signature, the likeliest first."""
    target = origins.unwrap(resolved.objects[-1])
    classes = [candidate for candidate in reversed(resolved.objects) if inspect.isclass(candidate)]
    home = sys.modules.get(getattr(target, "__module__", ""))
    modules = [
        candidate
        for candidate in (home, *reversed(resolved.objects))
        if inspect.ismodule(candidate)
    ]
    # A bare "float" or "max" means the builtin, even in a library that has its own.
    for holder in (builtins, *classes, *modules):
        if name in dir(holder):
            yield getattr(holder, name)
    if name in sys.modules or name in _COMMON_MODULES:
        yield importlib.import_module(name)
