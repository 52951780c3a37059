"""Find the object behind a dotted name, as a user's imports would."""

from __future__ import annotations

import difflib
import functools
import importlib
import inspect
import pkgutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from .. import errors
from ..dependencies import imports
from ..protocol.describe import Importing
from ..protocol.jobs import Raised
from ..scratch import Events
from . import hints, scopes
from .attributes import assigned_in, sets_attributes_by_name
from .vocabulary import vocabulary_of

_ABSENT = object()


class BrokenModuleError(Exception):
    """Raised if a module on the way to a name cannot be imported."""

    def __init__(self, module: str, summary: Raised) -> None:
        self.module, self.summary = module, summary


@dataclass
class ResolvedName:
    """The parts of a dotted name, and the object for each part as far as they exist.

    The value of a property is represented by its class.
    """

    parts: list[str]
    objects: list[Any]

    @property
    def complete(self) -> bool:
        """Whether every part of the name was found."""
        return len(self.objects) == len(self.parts)

    @property
    def module(self) -> ModuleType:
        """The last module along the name."""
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

    def may_exist_at_runtime(self) -> bool:
        """Return whether the missing part could exist at run time or in another installation.

        It may be on an instance, on a value that is set later, or defined under a condition.
        """
        last, wanted = self.objects[-1], self.parts[len(self.objects)]
        if last is None or hints.is_property(last):
            return True
        if inspect.ismodule(last):
            # Another distribution may add to a namespace package.
            is_namespace = "__path__" in vars(last) and not vars(last).get("__file__")
            if is_namespace and wanted.islower() and not self.near_names():
                return True
            defined = scopes.defined_under_a_condition(last.__name__, [])
            return wanted in defined | scopes.bound_under_a_condition(last.__name__)
        if not inspect.isclass(last):
            return False
        if wanted in scopes.defined_under_a_condition(
            last.__module__, last.__qualname__.split(".")
        ):
            return True
        if _is_field(last) and _has_method_beside(last, wanted):
            return True
        # A plug-in may add methods with a call such as `extend(render_later=...)`.
        package = str(last.__module__).partition(".")[0]
        is_extensible = "_" in wanted and package in sys.modules and sets_attributes_by_name(last)
        if is_extensible and wanted in vocabulary_of(package).functions_passed:
            return True
        # An accessor may give an instance of a subclass, or one that makes attributes up.
        classes = _with_subclasses(last) if self.receiver else [last]
        if self.receiver and any(hasattr(c, wanted) or hasattr(c, "__getattr__") for c in classes):
            return True
        return any(
            wanted in hints.annotations_of(base) or wanted in _stored_by(vars(base).get("__init__"))
            for base in {base for cls in classes for base in cls.__mro__}
        )

    def near_names(self) -> list[str]:
        """Return up to three existing names that the first missing part may be a mistake for."""
        last, wanted = self.objects[-1], self.parts[len(self.objects)]
        names = set(dir(last))
        if inspect.ismodule(last):
            names.update(m.name for m in pkgutil.iter_modules(vars(last).get("__path__", [])))
        further_in = _defined_below(last.__name__, wanted) if inspect.ismodule(last) else []
        return names_near(wanted, names, further_in)


def names_near(wanted: str, names: Iterable[str], likelier: Sequence[str] = ()) -> list[str]:
    """Return up to three names that ``wanted`` may be a mistake for.

    Another letter case comes first. Any ``likelier`` names stand in place of similar spellings.
    """
    public = sorted(name for name in names if wanted[0] == "_" or name[0] != "_")
    same_letters = [name for name in public if name.lower() == wanted.lower()]
    near = likelier or difflib.get_close_matches(wanted, public)
    return list(dict.fromkeys([*same_letters, *near]))[:3]


def _defined_below(package: str, name: str) -> list[str]:
    """Return the relative paths at which public submodules of a package define a name.

    Only the submodules that importing the library loads are searched.
    """
    modules = sorted(submodule for submodule in imports.base if submodule.startswith(f"{package}."))
    paths = {submodule.removeprefix(package): sys.modules.get(submodule) for submodule in modules}
    return [
        f"{path[1:]}.{name}"
        for path, module in paths.items()
        if "._" not in path and name in getattr(module, "__dict__", ())
        if getattr(vars(module)[name], "__module__", None) == package + path
    ]


def _is_field(cls: type) -> bool:
    """Return whether the class is a descriptor, or names the descriptor class that it installs.

    Pages list under such a class the methods of the values that it gives.
    """
    members = (member for base in cls.__mro__ for member in vars(base).values())
    classes = (cls, *(member for member in members if issubclass(type(member), type)))
    return any("__get__" in vars(base) for each in classes for base in each.__mro__)


def _has_method_beside(cls: type, name: str) -> bool:
    """Return whether some class of the same module defines this method."""
    members = getattr(sys.modules.get(cls.__module__), "__dict__", {}).values()
    classes = (member for member in members if issubclass(type(member), type))
    return any(name in vars(each) and each.__module__ == cls.__module__ for each in classes)


def _with_subclasses(cls: type) -> list[type]:
    subclasses: list[type] = type.__subclasses__(cls)
    return [
        cls,
        *(descendant for subclass in subclasses for descendant in _with_subclasses(subclass)),
    ]


def _stored_by(function: Any) -> set[str]:
    """Return the attributes that a function assigns to."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return assigned_in(code) if code else set()


def resolve(name: str, broken: dict[str, Raised], events: Events) -> ResolvedName:
    """Follow a dotted name as far as it exists.

    Attributes take precedence: a submodule is imported only where they lead nowhere. ``broken``
    holds the modules that failed to import, and gains any that fail now.
    """
    parts = name.split(".")
    modules = [sys.modules[parts[0]]]
    best: list[Any] = []
    while True:
        objects: list[Any] = list(modules)
        for part in parts[len(modules) :]:
            found = _attribute(objects[-1], part, ".".join(parts[: len(objects) + 1]))
            has_more_parts = len(objects) + 1 < len(parts)
            needs_instance = found is _ABSENT or hints.is_property(found)
            if has_more_parts and needs_instance and inspect.isclass(objects[-1]):
                found = hints.attribute_class(objects[-1], part) or found
            if found is _ABSENT:
                break
            objects.append(found)
        best = max(objects, best, key=len)
        if len(best) == len(parts):
            return ResolvedName(parts, best)
        module = _submodule(modules[-1], ".".join(parts[: len(modules) + 1]), broken, events)
        if module is None and (name := _real_submodule_name(best, parts)):
            modules, module = list(best), _submodule(best[-1], name, broken, events)
        if module is None:
            return ResolvedName(parts, best)
        modules.append(module)


def _real_submodule_name(objects: list[Any], parts: list[str]) -> str:
    """Return the real name of the next submodule if its package was reached by an alias, or ""."""
    last, path = objects[-1], ".".join(parts[: len(objects)])
    if not inspect.ismodule(last) or "__path__" not in vars(last) or last.__name__ == path:
        return ""
    is_in_library = last.__name__.partition(".")[0] == parts[0]
    return f"{last.__name__}.{parts[len(objects)]}" if is_in_library else ""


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
    """Import a module, even if its package binds that name to another object."""
    package, dot, _ = name.rpartition(".")
    module = None
    if dot:
        module = _submodule(module_named(package, broken, events), name, broken, events)
    return module or importlib.import_module(name)


def _submodule(
    parent: ModuleType, name: str, broken: dict[str, Raised], events: Events
) -> ModuleType | None:
    """Import a submodule. Return None if it does not exist, and raise if it is broken."""
    if name in broken:
        raise BrokenModuleError(name, broken[name])
    if name in sys.modules:
        return sys.modules[name]
    part = name.rpartition(".")[2]
    shadowed = vars(parent).get(part, _ABSENT)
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
        if shadowed is not _ABSENT:
            # The import has replaced this attribute with the module, which would mislead later
            # look-ups.
            setattr(parent, part, shadowed)
