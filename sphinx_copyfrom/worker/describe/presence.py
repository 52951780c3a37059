"""Look for a name as its reader would, and call it absent only if nothing speaks for it."""

from __future__ import annotations

import builtins
import difflib
import functools
import importlib.util
import inspect
import re
import sys
import typing
from collections.abc import Iterable
from importlib.machinery import PathFinder
from typing import Any

from ..dependencies import imports
from ..protocol.jobs import Job, Raised
from ..protocol.names import ALIKE, FindNames, NameAnswer, NameQuery, Sought
from ..scratch import Events, Scratch
from . import hints, instances
from .resolve import BrokenModuleError, Trail, resolve
from .vocabulary import Vocabulary, code_of


def perform(task: FindNames, job: Job, scratch: Scratch, events: Events) -> None:
    search = _NameSearch(job.library, events)
    for query in task.queries:
        try:
            events.emit(search.answer(query))
        except BaseException:  # A library's objects can raise anything when they are looked at.
            events.emit(NameAnswer(query.name, doubt="looking for it raises an exception"))


class _NameSearch:
    def __init__(self, library: str, events: Events) -> None:
        self._library, self._events = library, events
        self._broken: dict[str, Raised] = {}

    @functools.cached_property
    def _code(self) -> Vocabulary:
        return Vocabulary(self._library)

    def answer(self, query: NameQuery) -> NameAnswer:
        first = query.name.partition(".")[0]
        is_full = first == self._library
        found = self._among(query, [*([""] if is_full else []), *query.scopes])
        if found and found[-1].exists:
            return found[-1]
        if not is_full:
            found += self._among(query, self._code.homes.get(first, ()))
        if not found:
            return self._unplaced(query)
        best = min(found, key=lambda each: (not each.exists, not each.doubt))
        if best.is_absent and not is_full and (doubt := _elsewhere(first, is_module=True)):
            return NameAnswer(query.name, doubt=doubt)  # As "json.dumps" is, beside "m.json".
        return best

    def _among(self, query: NameQuery, scopes: Iterable[str]) -> list[NameAnswer]:
        """From each scope that has the name's first part, up to one that has it all."""
        found = []
        for scope in scopes:
            if answer := self._in(scope, query):
                found.append(answer)
                if answer.exists:
                    break
        return found

    def _in(self, scope: str, query: NameQuery) -> NameAnswer | None:
        name = f"{scope}.{query.name}".lstrip(".")
        parts, own = name.split("."), scope.count(".") + bool(scope)
        try:
            trail = self._follow(parts)
        except BrokenModuleError as error:
            is_reached = error.module.count(".") >= own or "." in query.name
            doubt = f"{error.module} cannot be imported"
            return NameAnswer(name, doubt=doubt) if is_reached else None
        if trail.complete:
            return NameAnswer(name, exists=True)
        owner, reached = trail.objects[-1], len(trail.objects)
        if reached >= own and _has_unread(owner, parts[reached]):
            is_all = reached + 1 == len(parts)
            return NameAnswer(name, is_all, "" if is_all else "it exists only while a program runs")
        if reached <= own:
            return None
        if doubt := self._doubt(trail, query.sought):
            return NameAnswer(name, doubt=doubt)
        # A class that has gone is no typo for the module that held it.
        is_class = reached + 1 == len(parts) and parts[-1][0].isupper()
        near = (n for n in trail.near_names() if not (is_class and _has_submodule(owner, n)))
        return NameAnswer(name, longest=".".join(parts[:reached]), near=tuple(near))

    def _follow(self, parts: list[str]) -> Trail:
        """It calls no property, and imports no module that only has to be there."""
        objects: list[Any] = [sys.modules[self._library]]
        for length in range(2, len(parts) + 1):
            owner, part = objects[-1], parts[length - 1]
            is_module = _has_submodule(owner, part) and part not in vars(owner)
            is_value = not (inspect.ismodule(owner) or inspect.isclass(owner))
            if (is_module and (length == len(parts) or part == "__main__")) or (
                is_value and hints.is_property(inspect.getattr_static(type(owner), part, None))
            ):
                return Trail(parts, objects)
            objects = resolve(".".join(parts[:length]), self._broken, self._events).objects
        return Trail(parts, objects)

    def _doubt(self, trail: Trail, sought: Sought) -> str:
        """Why the first part that was not found may exist all the same."""
        owner, part = trail.objects[-1], trail.parts[len(trail.objects)]
        owner = typing.get_origin(owner) or owner
        is_data = sought is not Sought.DEFINITION or len(trail.objects) + 1 < len(trail.parts)
        if ".".join(trail.parts) in self._code.quoted:
            return "the library has it as a string, such as the name of a logger or a key"
        if inspect.ismodule(owner):
            if owner.__name__.partition(".")[0] != self._library:
                return f"{owner.__name__} is another library"
            namesakes = (v for name, v in vars(owner).items() if name.lower() == owner.__name__)
            if any(inspect.isclass(c) and instances.instance_has(c, part) for c in namesakes):
                return f"'{owner.__name__}' may stand for an instance of the class of that name"
            # It may be bound for type checkers, on another platform, or by a later call.
            code = code_of(vars(owner).get("__file__") or "")
            is_open = bool(re.search(rf"""(?<![\w."']){part}\b(?!["'])""", code))
            is_open |= is_data and part.isupper() and part in self._code.quoted
        elif inspect.isclass(owner):
            if instances.is_standard(owner):
                return f"{owner.__name__} is the standard library's"
            if instances.makes_attributes_up(owner):
                is_open = sought is Sought.OF_INSTANCE or part in self._code.words
            else:
                is_open = is_data and part in self._code.stored
                is_open |= sought is Sought.ANYTHING and part in self._code.quoted
            is_open |= instances.subclass_has(owner, part)
        else:
            is_open = True
        is_open = is_open or trail.is_only_known_when_running()
        return "it may exist only while a program runs, or elsewhere" if is_open else ""

    def _unplaced(self, query: NameQuery) -> NameAnswer:
        """For a short name whose first part is in none of its scopes, and in no other module."""
        first, dot, _ = query.name.partition(".")
        if not dot and first in self._code.methods:
            return NameAnswer(query.name, exists=True)
        if doubt := _elsewhere(first, is_module=False):
            return NameAnswer(query.name, doubt=doubt)
        if first in self._code.words:
            return NameAnswer(query.name, doubt=f"the library's code only uses the word '{first}'")
        names = {*self._code.homes, *vars(builtins)}
        for scope in query.scopes:
            trail = self._follow(scope.split("."))
            names.update(dir(trail.objects[-1]) if trail.complete else ())
        public = sorted(n for n in names if first.startswith("_") or not n.startswith("_"))
        near = [name for name in public if name.lower() == first.lower()]
        near = near or difflib.get_close_matches(first, public, cutoff=ALIKE)
        near = near or difflib.get_close_matches(first, sorted(self._code.methods), cutoff=ALIKE)
        return NameAnswer(query.name, near=tuple(near))


def _has_submodule(owner: Any, name: str) -> bool:
    path = vars(owner).get("__path__") if inspect.ismodule(owner) else None
    return bool(path and PathFinder.find_spec(name, list(path)))


def _has_unread(owner: Any, name: str) -> bool:
    """Whether it is a submodule, or what an instance has."""
    if inspect.ismodule(owner):
        return _has_submodule(owner, name)
    cls = owner if inspect.isclass(owner) else type(owner)
    return instances.instance_has(cls, name)


def _elsewhere(name: str, is_module: bool) -> str:
    """Why it may be another package's. Nothing is imported to learn this."""
    if name in sys.stdlib_module_names or name in imports.base or importlib.util.find_spec(name):
        return f"{name} is another library"
    for module in () if is_module else sorted(imports.base):
        if isinstance(getattr(sys.modules.get(module), "__dict__", {}).get(name), type):
            return f"it may be {module}.{name}"
    return ""
