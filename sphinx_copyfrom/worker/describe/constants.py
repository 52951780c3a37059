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
from .resolve import Trail, resolve

#: Standard modules that hold common defaults, and that it is harmless to import.
_COMMON = {"datetime", "logging", "math", "operator", "os", "re", "string", "time"}


def perform(task: LookUp, job: Job, scratch: Scratch, events: Events) -> None:
    for owner, name in task.names:
        answer = LookedUp(owner, name, None)
        with contextlib.suppress(Exception):
            answer = _look_up(resolve(owner, {}, events), name) or answer
        events.emit(answer)


def _look_up(trail: Trail, name: str) -> LookedUp | None:
    first, *rest = name.split(".")
    for start in _meanings(trail, first):
        with contextlib.suppress(AttributeError):
            found = functools.reduce(getattr, rest, start)
            owner = ".".join(trail.parts)
            files = [origins.definition(each)[0] for each in reversed(trail.objects)]
            value = spelling.told(found, name, files, {first: start})
            return LookedUp(owner, name, value, _default_of(trail, found))
    return None


def _default_of(trail: Trail, found: Any) -> tuple[str, ...]:
    with contextlib.suppress(TypeError, ValueError):
        parameters = hints.signature(trail.objects[-1]).parameters
        return tuple(name for name, each in parameters.items() if each.default is found)
    return ()


def _meanings(trail: Trail, name: str) -> Iterator[Any]:
    target = origins.unwrap(trail.objects[-1])
    classes = [each for each in reversed(trail.objects) if inspect.isclass(each)]
    home = sys.modules.get(getattr(target, "__module__", ""))
    modules = [each for each in (home, *reversed(trail.objects)) if inspect.ismodule(each)]
    # A bare "float" or "max" means the builtin, even in a library that has its own.
    for holder in (builtins, *classes, *modules):
        if name in dir(holder):
            yield getattr(holder, name)
    if name in sys.modules or name in _COMMON:
        yield importlib.import_module(name)
