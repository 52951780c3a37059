"""Look for a name as its reader would, and call it absent only if there is no sign of it.

No instance is ever created: its attributes are inferred from the code of its class.
"""

from __future__ import annotations

import builtins
import difflib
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
from ..protocol.names import TYPO_SIMILARITY, FindNames, NameAnswer, NameKind, NameQuery
from ..scratch import Events, Scratch
from . import hints
from .attributes import has_dynamic_attributes, instance_has, is_standard, subclass_has
from .resolve import BrokenModuleError, ResolvedName, resolve
from .vocabulary import Vocabulary, code_of, vocabulary_of


def perform(task: FindNames, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit a ``NameAnswer`` for each query."""
    search = _NameSearch(job.library, events)
    for query in task.queries:
        try:
            events.emit(search.answer(query))
        except BaseException:  # A library's objects can raise anything when they are looked at.
            events.emit(NameAnswer(query.name, doubt="looking for it raises an exception"))


class _NameSearch:
    """Answers queries about names in one library."""

    def __init__(self, library: str, events: Events) -> None:
        self._library, self._events = library, events
        self._broken: dict[str, Raised] = {}

    @property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self._library)

    def answer(self, query: NameQuery) -> NameAnswer:
        """Look for a name in its scopes, and then in the modules that define its first part."""
        first = query.name.partition(".")[0]
        is_full = first == self._library
        found = self._search_scopes(query, [*([""] if is_full else []), *query.scopes])
        if found and found[-1].exists:
            return found[-1]
        if not is_full:
            found += self._search_scopes(query, self._vocabulary.homes.get(first, ()))
        if not found:
            return self._answer_without_scope(query)
        best = min(found, key=lambda answer: (not answer.exists, not answer.doubt))
        if (
            best.is_absent
            and not is_full
            and (doubt := _doubt_from_other_package(first, is_module=True))
        ):
            # For example, "json.dumps" in a library that has a submodule "json".
            return NameAnswer(query.name, doubt=doubt)
        return best

    def _search_scopes(self, query: NameQuery, scopes: Iterable[str]) -> list[NameAnswer]:
        """Return an answer for each scope that has the name's first part, up to a full match."""
        found = []
        for scope in scopes:
            if answer := self._search_scope(scope, query):
                found.append(answer)
                if answer.exists:
                    break
        return found

    def _search_scope(self, scope: str, query: NameQuery) -> NameAnswer | None:
        """Look for the name in one scope. Return None if the scope lacks its first part."""
        name = f"{scope}.{query.name}".lstrip(".")
        parts = name.split(".")
        scope_length = scope.count(".") + 1 if scope else 0
        try:
            resolved = self._follow(parts)
        except BrokenModuleError as error:
            is_reached = error.module.count(".") >= scope_length or "." in query.name
            doubt = f"{error.module} cannot be imported"
            return NameAnswer(name, doubt=doubt) if is_reached else None
        if resolved.complete:
            return NameAnswer(name, exists=True)
        owner, reached = resolved.objects[-1], len(resolved.objects)
        if reached >= scope_length and _has_submodule_or_attribute(owner, parts[reached]):
            is_last_part = reached + 1 == len(parts)
            return NameAnswer(
                name, is_last_part, "" if is_last_part else "it exists only while a program runs"
            )
        if reached <= scope_length:
            return None
        if doubt := self._doubt(resolved, query.sought):
            return NameAnswer(name, doubt=doubt)
        # A class that has gone is no typo for the module that held it.
        is_class = reached + 1 == len(parts) and parts[-1][0].isupper()
        near = (n for n in resolved.near_names() if not (is_class and _has_submodule(owner, n)))
        return NameAnswer(name, longest=".".join(parts[:reached]), near=tuple(near))

    def _follow(self, parts: list[str]) -> ResolvedName:
        """Resolve a name without calling a property, or importing a module that need only exist."""
        objects: list[Any] = [sys.modules[self._library]]
        for length in range(2, len(parts) + 1):
            owner, part = objects[-1], parts[length - 1]
            is_module = _has_submodule(owner, part) and part not in vars(owner)
            is_value = not (inspect.ismodule(owner) or inspect.isclass(owner))
            if (is_module and (length == len(parts) or part == "__main__")) or (
                is_value and hints.is_property(inspect.getattr_static(type(owner), part, None))
            ):
                return ResolvedName(parts, objects)
            objects = resolve(".".join(parts[:length]), self._broken, self._events).objects
        return ResolvedName(parts, objects)

    def _doubt(self, resolved: ResolvedName, sought: NameKind) -> str:
        """Return why the first part that was not found may exist all the same, or ""."""
        owner, part = resolved.objects[-1], resolved.parts[len(resolved.objects)]
        owner = typing.get_origin(owner) or owner
        is_data = sought is not NameKind.DEFINITION or len(resolved.objects) + 1 < len(
            resolved.parts
        )
        if ".".join(resolved.parts) in self._vocabulary.quoted:
            return "the library has it as a string, such as the name of a logger or a key"
        if inspect.ismodule(owner):
            if owner.__name__.partition(".")[0] != self._library:
                return f"{owner.__name__} is another library"
            same_name = (
                value for name, value in vars(owner).items() if name.lower() == owner.__name__
            )
            if any(inspect.isclass(cls) and instance_has(cls, part) for cls in same_name):
                return f"'{owner.__name__}' may stand for an instance of the class of that name"
            # The name may be bound for type checkers, on another platform, or by a later call.
            code = code_of(vars(owner).get("__file__") or "")
            may_exist = bool(re.search(rf"""(?<![\w."']){part}\b(?!["'])""", code))
            may_exist |= is_data and part.isupper() and part in self._vocabulary.quoted
        elif inspect.isclass(owner):
            if is_standard(owner):
                return f"{owner.__name__} is the standard library's"
            if has_dynamic_attributes(owner):
                may_exist = part in self._vocabulary.words
            else:
                may_exist = is_data and part in self._vocabulary.stored
                may_exist |= sought is NameKind.ANYTHING and part in self._vocabulary.quoted
            may_exist |= subclass_has(owner, part)
        else:
            may_exist = True
        may_exist = may_exist or resolved.may_exist_at_runtime()
        return "it may exist only while a program runs, or elsewhere" if may_exist else ""

    def _answer_without_scope(self, query: NameQuery) -> NameAnswer:
        """Answer for a short name whose first part is in none of its scopes, and in no module."""
        first, dot, _ = query.name.partition(".")
        if not dot and first in self._vocabulary.methods:
            return NameAnswer(query.name, exists=True)
        if doubt := _doubt_from_other_package(first, is_module=False):
            return NameAnswer(query.name, doubt=doubt)
        if first in self._vocabulary.words:
            return NameAnswer(query.name, doubt=f"the library's code only uses the word '{first}'")
        names = {*self._vocabulary.homes, *vars(builtins)}
        for scope in query.scopes:
            resolved = self._follow(scope.split("."))
            names.update(dir(resolved.objects[-1]) if resolved.complete else ())
        public = sorted(n for n in names if first.startswith("_") or not n.startswith("_"))
        near = [name for name in public if name.lower() == first.lower()]
        near = near or difflib.get_close_matches(first, public, cutoff=TYPO_SIMILARITY)
        near = near or difflib.get_close_matches(
            first, sorted(self._vocabulary.methods), cutoff=TYPO_SIMILARITY
        )
        return NameAnswer(query.name, near=tuple(near))


def _has_submodule(owner: Any, name: str) -> bool:
    path = vars(owner).get("__path__") if inspect.ismodule(owner) else None
    return bool(path and PathFinder.find_spec(name, list(path)))


def _has_submodule_or_attribute(owner: Any, name: str) -> bool:
    """Return whether the name is a submodule, or an instance attribute, of the owner."""
    if inspect.ismodule(owner):
        return _has_submodule(owner, name)
    cls = owner if inspect.isclass(owner) else type(owner)
    return instance_has(cls, name)


def _doubt_from_other_package(name: str, is_module: bool) -> str:
    """Return why the name may belong to another package, or "". Nothing is imported."""
    if name in sys.stdlib_module_names or name in imports.base or importlib.util.find_spec(name):
        return f"{name} is another library"
    for module in () if is_module else sorted(imports.base):
        if isinstance(getattr(sys.modules.get(module), "__dict__", {}).get(name), type):
            return f"it may be {module}.{name}"
    return ""
