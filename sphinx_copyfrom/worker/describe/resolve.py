"""Find the object behind a dotted name, as a user's imports would."""

from __future__ import annotations

import difflib
import functools
import importlib
import inspect
import pkgutil
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from .. import errors
from ..dependencies import imports
from ..protocol.describe import Importing
from ..protocol.jobs import Raised
from ..scratch import Events
from . import hints, scopes

_ABSENT = object()


class BrokenModuleError(Exception):
    def __init__(self, module: str, summary: Raised) -> None:
        self.module, self.summary = module, summary


@dataclass
class Trail:
    """The objects along a name, as far as they exist. A class stands for a property's value."""

    parts: list[str]
    objects: list[Any]

    @property
    def complete(self) -> bool:
        return len(self.objects) == len(self.parts)

    @property
    def module(self) -> ModuleType:
        return next((o for o in reversed(self.objects) if inspect.ismodule(o)), self.objects[0])

    @property
    def receiver(self) -> str:
        """The class on whose instances the rest of the name is reached through an accessor."""
        steps = range(1, min(len(self.objects), len(self.parts) - 1))
        return next((".".join(self.parts[:n]) for n in steps if self._is_accessor(n)), "")

    def _is_accessor(self, index: int) -> bool:
        owner, found = self.objects[index - 1 : index + 1]
        if not (inspect.isclass(owner) and inspect.isclass(found)):
            return False
        return inspect.getattr_static(owner, self.parts[index], None) is not found

    def is_only_known_when_running(self) -> bool:
        """Whether the rest could exist on an instance, on a value set later, or elsewhere."""
        last, wanted = self.objects[-1], self.parts[len(self.objects)]
        if last is None or hints.is_property(last):
            return True
        if inspect.ismodule(last):
            # Another distribution may add to a namespace package.
            is_open = "__path__" in vars(last) and not vars(last).get("__file__")
            if is_open and wanted.islower() and not self.near_names():
                return True
            return wanted in scopes.defined_under_a_condition(last.__name__, [])
        if not inspect.isclass(last):
            return False
        if wanted in scopes.defined_under_a_condition(
            last.__module__, last.__qualname__.split(".")
        ):
            return True
        # An accessor may give an instance of a subclass, or one that makes attributes up.
        classes = _with_subclasses(last) if self.receiver else [last]
        if self.receiver and any(hasattr(c, wanted) or hasattr(c, "__getattr__") for c in classes):
            return True
        return any(
            wanted in hints.annotations_of(base) or wanted in _stored_by(vars(base).get("__init__"))
            for base in {base for each in classes for base in each.__mro__}
        )

    def near_names(self) -> list[str]:
        last, wanted = self.objects[-1], self.parts[len(self.objects)]
        names = set(dir(last))
        if inspect.ismodule(last):
            names.update(m.name for m in pkgutil.iter_modules(vars(last).get("__path__", [])))
        public = sorted(name for name in names if wanted[0] == "_" or name[0] != "_")
        same_letters = [name for name in public if name.lower() == wanted.lower()]
        further_in = _defined_below(last.__name__, wanted) if inspect.ismodule(last) else []
        near = further_in or difflib.get_close_matches(wanted, public)
        return list(dict.fromkeys(same_letters + near))[:3]


def _defined_below(package: str, name: str) -> list[str]:
    """Its paths in public submodules. Only those count that the library itself loads."""
    modules = sorted(each for each in imports.base if each.startswith(f"{package}."))
    paths = {each.removeprefix(package): sys.modules.get(each) for each in modules}
    return [
        f"{path[1:]}.{name}"
        for path, module in paths.items()
        if "._" not in path and name in getattr(module, "__dict__", ())
        if getattr(vars(module)[name], "__module__", None) == package + path
    ]


def _with_subclasses(cls: type) -> list[type]:
    below: list[type] = type.__subclasses__(cls)
    return [cls, *(each for subclass in below for each in _with_subclasses(subclass))]


def _stored_by(function: Any) -> set[str]:
    import dis

    code = getattr(inspect.unwrap(function), "__code__", None)
    instructions = dis.get_instructions(code) if code else ()
    return {step.argval for step in instructions if step.opname == "STORE_ATTR"}


def resolve(name: str, broken: dict[str, Raised], events: Events) -> Trail:
    """Attributes win; a submodule is imported only where they lead nowhere."""
    parts = name.split(".")
    modules = [sys.modules[parts[0]]]
    best: list[Any] = []
    while True:
        objects: list[Any] = list(modules)
        for part in parts[len(modules) :]:
            found = _attribute(objects[-1], part, ".".join(parts[: len(objects) + 1]))
            goes_on = len(objects) + 1 < len(parts)
            is_unread = found is _ABSENT or hints.is_property(found)
            if goes_on and is_unread and inspect.isclass(objects[-1]):
                found = hints.class_behind(objects[-1], part) or found
            if found is _ABSENT:
                break
            objects.append(found)
        best = max(objects, best, key=len)
        if len(best) == len(parts):
            return Trail(parts, best)
        module = _submodule(modules[-1], ".".join(parts[: len(modules) + 1]), broken, events)
        if module is None and (name := _behind_another_name(best, parts)):
            modules, module = list(best), _submodule(best[-1], name, broken, events)
        if module is None:
            return Trail(parts, best)
        modules.append(module)


def _behind_another_name(objects: list[Any], parts: list[str]) -> str:
    """The real name of the next submodule, if its package was reached as another's attribute."""
    last, path = objects[-1], ".".join(parts[: len(objects)])
    if not inspect.ismodule(last) or "__path__" not in vars(last) or last.__name__ == path:
        return ""
    is_own = last.__name__.partition(".")[0] == parts[0]
    return f"{last.__name__}.{parts[len(objects)]}" if is_own else ""


def _attribute(owner: Any, part: str, name: str) -> Any:
    try:
        member = inspect.getattr_static(owner, part, None) if inspect.isclass(owner) else None
        if type(member) is functools.singledispatchmethod:
            # What it gives is a plain function, whatever kind of method it dispatches for.
            return member.func.__get__(None, owner)
        return getattr(owner, part)
    except Exception as error:
        # A descriptor may refuse to be read from its class, and still be there.
        found = inspect.getattr_static(owner, part, _ABSENT)
        if found is _ABSENT and inspect.ismodule(owner) and not isinstance(error, AttributeError):
            raise BrokenModuleError(name, errors.summary(error)) from error
        return found


def module_named(name: str, broken: dict[str, Raised], events: Events) -> ModuleType:
    """Import a module, even if its package gives that name to another object."""
    package, dot, _ = name.rpartition(".")
    module = (
        _submodule(module_named(package, broken, events), name, broken, events) if dot else None
    )
    return module or importlib.import_module(name)


def _submodule(
    parent: ModuleType, name: str, broken: dict[str, Raised], events: Events
) -> ModuleType | None:
    if name in broken:
        raise BrokenModuleError(name, broken[name])
    if name in sys.modules:
        return sys.modules[name]
    part = name.rpartition(".")[2]
    hidden = vars(parent).get(part, _ABSENT)
    events.emit(Importing(name))
    try:
        return importlib.import_module(name)
    except BaseException as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            return None
        broken[name] = errors.summary(error)
        raise BrokenModuleError(name, broken[name]) from error
    finally:
        events.emit(Importing(""))
        if hidden is not _ABSENT:
            # The import has bound the module over it, which would mislead the next name.
            setattr(parent, part, hidden)
