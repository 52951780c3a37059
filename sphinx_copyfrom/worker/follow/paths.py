"""Follow paths step by step, and let the live class say whether it has each attribute."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from collections.abc import Iterator
from dataclasses import replace

from ..describe import attributes, hints, objects, scopes
from ..describe.resolve import BrokenModuleError, ResolvedName, names_near, resolve
from ..describe.vocabulary import vocabulary_of
from ..protocol.describe import Detail, Facts, ObjectKind
from ..protocol.follow import CALL, KEYWORDS, End, Ending, Follow, Followed, Path, PathQuery, is_key
from ..protocol.jobs import Job, Raised
from ..scratch import Events, Scratch
from .inference import Inference
from .keywords import keywords_of
from .types import UNKNOWN, Class, Instance, Module, Type, Types


def perform(task: Follow, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit a ``Followed`` for each query."""
    follower = _Follower(job, events)
    for query in task.queries:
        try:
            events.emit(Followed(tuple(dict.fromkeys(follower.endings(query)))))
        except BaseException:  # A library's objects can raise anything when they are looked at.
            events.emit(Followed((Ending(End.UNKNOWN, len(query.path)),)))


class _Follower:
    def __init__(self, job: Job, events: Events) -> None:
        self._job, self._events = job, events
        self._broken: dict[str, Raised] = {}
        self._after: dict[tuple[Path, bool], tuple[Types, list[Ending]]] = {}
        self._facts = functools.cache(self._describe)

    def endings(self, query: PathQuery) -> Iterator[Ending]:
        """Yield where the path ends for each type that a value along it may have."""
        path = query.path
        types: Types = (Module(sys.modules[path[0]], path[0]),)
        for index, step in enumerate(path[1:], 1):
            left = len(path) - index
            if step == KEYWORDS:
                names = keywords_of(types)
                end = End.UNKNOWN if names is None else End.FOUND
                yield Ending(end, keywords=tuple(sorted(names or ())))
                return
            if left == 1 and _is_member(step):
                yield from filter(
                    None, (self._look_for(t, step, 1, query.is_called) for t in types)
                )
                return
            key = path[: index + 1], path[index + 1 : index + 2] in ((CALL,), (KEYWORDS,))
            if key not in self._after:
                self._after[key] = self._take(types, step, is_called=key[1])
            types, ended = self._after[key]
            yield from (replace(ending, left=left) for ending in ended)
        yield from map(_whole_value, types)

    def _take(self, types: Types, step: str, is_called: bool) -> tuple[Types, list[Ending]]:
        """Return the types after a step that is not the last, and the endings at that step."""
        going_on: list[Type | None] = []
        ended: list[Ending] = []
        for one in types:
            if isinstance(one, Module):
                with contextlib.suppress(BrokenModuleError):  # This imports a submodule.
                    resolve(f"{one.name}.{step}", self._broken, self._events)
            if isinstance(one, Module) or not step.isidentifier():
                going_on.append(one)
            elif ending := self._look_for(one, step, 2, is_called):
                is_over = ending.end in (End.MISSING, End.STANDARD)
                if is_over:
                    ended.append(ending)
                else:
                    going_on.append(one)
        try:
            return Inference().step(tuple(going_on), step), ended
        except Exception:
            return UNKNOWN, ended

    def _look_for(self, owner: Type | None, step: str, left: int, is_called: bool) -> Ending | None:
        """Return how the step ends for one type of its owner, or None if it cannot be meant."""
        if not isinstance(owner, Class | Instance):
            # The key of a plain dictionary is no name of the library.
            return Ending(End.STANDARD if is_key(step) else End.UNKNOWN, left)
        of = owner.of if isinstance(owner, Instance) else owner
        if is_key(step):
            is_typed = isinstance(owner, Instance) and attributes.is_typed_dict(of.cls)
            return _key(of, step[1:-1], left) if is_typed else Ending(End.STANDARD, left)
        if attributes.is_standard(of.cls):
            is_meant = hasattr(of.cls, step) or of.cls not in (str, bytes, int, float, bool)
            return Ending(End.STANDARD, left) if is_meant else None
        on_instance, name = isinstance(owner, Instance), _name_of(of)
        if attributes.instance_has(of.cls, step) or (not on_instance and hasattr(of.cls, step)):
            facts = self._facts(of.cls, name, step) if left == 1 else None
            if facts and not of.is_exact and attributes.is_overridden(of.cls, step):
                facts = replace(facts, is_direct=False)  # The subclass may take other arguments.
            return Ending(End.FOUND, 0, facts, on_instance)
        if self._may_be_added(of, step, on_instance, is_called):
            return Ending(End.UNKNOWN, left, doubt=f"{name}.{step}")
        return Ending(End.MISSING, left, _missing(name, step, _attributes_of(of.cls)), on_instance)

    def _describe(self, cls: type, name: str, attribute: str) -> Facts:
        top, _, rest = name.partition(".")
        member = inspect.getattr_static(cls, attribute, None)
        if hints.is_property(member) or not (callable(member) or inspect.isroutine(member)):
            return Facts(f"{name}.{attribute}", ObjectKind.VALUE)
        found = [sys.modules.get(top) or sys, cls, getattr(cls, attribute, member)]
        resolved = ResolvedName([top, rest, attribute], found)
        return objects.describe(resolved, Detail.SIGNATURE, self._job.limits)

    def _may_be_added(self, of: Class, name: str, on_instance: bool, is_called: bool) -> bool:
        """Return whether something may give a value an attribute that its live class lacks.

        Code that sets attributes by computed names is taken to set data, and no methods.
        """
        cls = of.cls
        # A metaclass that makes attributes up has already been asked, unless it is a subclass's.
        if on_instance and attributes.makes_up_attributes(cls):
            return True
        is_dynamic = attributes.has_dynamic_attributes(cls) or not attributes.is_standard(type(cls))
        if (of.is_open or is_dynamic) and not is_called:
            return True
        is_abstract = inspect.isabstract(cls) or getattr(cls, "_is_protocol", False)
        if not of.is_exact and (is_abstract or attributes.subclass_has(cls, name)):
            return True
        bases = [base for base in cls.__mro__ if not attributes.is_standard(base)]
        for base in bases:
            if name in scopes.defined_under_a_condition(
                base.__module__, base.__qualname__.split(".")
            ):
                return True
        packages = {self._job.library, *(base.__module__.partition(".")[0] for base in bases)}
        words = [vocabulary_of(package) for package in packages if package in sys.modules]
        return any(
            name in each.stored_elsewhere
            or name in each.set_by_name
            or (is_dynamic and name in each.functions_passed)
            for each in words
        )


def _is_member(step: str) -> bool:
    return step.isidentifier() or is_key(step)


def _whole_value(one: Type | None) -> Ending:
    """Return the ending that tells the classes of a value."""
    if not isinstance(one, Class | Instance):
        return Ending(End.UNKNOWN)
    of = one.of if isinstance(one, Instance) else one
    own = (base for base in of.cls.__mro__ if not attributes.is_standard(base))
    classes = tuple(f"{base.__module__}.{base.__qualname__}" for base in own)
    end = End.FOUND if classes else End.STANDARD
    return Ending(end, on_instance=isinstance(one, Instance), classes=classes)


def _key(of: Class, key: str, left: int) -> Ending:
    name, keys = _name_of(of), list(hints.annotations_of(of.cls))
    if key in keys:
        return Ending(End.FOUND, 0, Facts(f"{name}.{key}", ObjectKind.VALUE), True)
    if not key.isidentifier():
        return Ending(End.UNKNOWN, left)
    return Ending(End.MISSING, left, _missing(name, key, keys), True)


def _missing(owner: str, name: str, others: list[str]) -> Facts:
    near = tuple(names_near(name, others))
    return Facts(f"{owner}.{name}", ObjectKind.MISSING, longest=owner, near=near)


def _attributes_of(cls: type) -> list[str]:
    return sorted({*dir(cls), *attributes.set_by_methods(cls)})


def _name_of(of: Class) -> str:
    """Return the page's name for a class, or else the shortest that its packages give it."""
    if of.name:
        return of.name
    parts, name = of.cls.__module__.split("."), of.cls.__qualname__
    packages = (".".join(parts[:length]) for length in range(1, len(parts)))
    exporting = (
        p for p in packages if getattr(sys.modules.get(p), "__dict__", {}).get(name) is of.cls
    )
    return f"{next(exporting, of.cls.__module__)}.{name}"
