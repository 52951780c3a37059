"""Tell from the code of a class which attributes its instances have, or may be given."""

from __future__ import annotations

import dis
import functools
import inspect
import sys
from collections.abc import Iterator
from types import CodeType

from ..dependencies import imports
from . import hints, origins

#: Code that uses one of these may give an instance any attribute, or another class.
_DYNAMIC = {"setattr", "__dict__", "vars"}


def _method_code(cls: type) -> Iterator[CodeType]:
    """Yield the code of the methods and properties of a class and its bases."""
    for base in cls.__mro__:
        for member in list(vars(base).values()):
            if inspect.isfunction(member) or type(member) is property:
                for function in (member, getattr(member, "fset", None)):
                    if code := getattr(origins.unwrap(function), "__code__", None):
                        yield code


def instance_has(cls: type, name: str) -> bool:
    """Return whether the class or a base defines, annotates or assigns to this attribute."""
    if any(name in vars(base) or name in hints.annotations_of(base) for base in cls.__mro__):
        return True
    return any(name in code.co_names and name in assigned_in(code) for code in _method_code(cls))


def set_by_methods(cls: type) -> set[str]:
    """Return the attributes that the methods of a class and its bases assign to."""
    return {name for code in _method_code(cls) for name in assigned_in(code)}


@functools.cache
def assigned_in(code: CodeType) -> set[str]:
    """Return the attributes that a function's code assigns to."""
    return {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"}


def subclass_has(cls: type, name: str) -> bool:
    """Return whether instances of a subclass have this attribute."""
    return any(instance_has(subclass, name) for subclass in _subclasses(cls))


def is_overridden(cls: type, name: str) -> bool:
    """Return whether a subclass has a member of that name of its own."""
    return any(name in vars(subclass) for subclass in _subclasses(cls))


def _subclasses(cls: type) -> Iterator[type]:
    """Yield the subclasses in the class's module, or in one that importing the library loads.

    Any other would make an answer depend on which names were looked up before.
    """
    subclasses: list[type] = type.__subclasses__(cls)
    for subclass in subclasses:
        if subclass.__module__ == cls.__module__ or subclass.__module__ in imports.base:
            yield subclass
            yield from _subclasses(subclass)


def is_standard(cls: type) -> bool:
    """Return whether a class belongs to the standard library."""
    return str(cls.__module__).partition(".")[0] in sys.stdlib_module_names


def is_typed_dict(target: object) -> bool:
    """Return whether it is a ``TypedDict``, of ``typing`` or of ``typing_extensions``."""
    return inspect.isclass(target) and issubclass(target, dict) and "__total__" in vars(target)


def makes_up_attributes(cls: type) -> bool:
    """Return whether code of the class is asked for each attribute that an instance lacks."""
    return any(
        "__getattr__" in vars(base) or inspect.isfunction(vars(base).get("__getattribute__"))
        for base in cls.__mro__
    )


def sets_attributes_by_name(cls: type) -> bool:
    """Return whether a method of the class may set attributes whose names it is given."""
    return any(_DYNAMIC.intersection(code.co_names) for code in _method_code(cls))


def has_dynamic_attributes(cls: type) -> bool:
    """Return whether an instance may have attributes that no code of the class names."""
    for base in (base for base in cls.__mro__ if not is_standard(base)):
        file = getattr(sys.modules.get(base.__module__), "__file__", None)
        if "__new__" in vars(base) or not str(file).endswith(".py"):
            return True
    return (
        makes_up_attributes(cls)
        or inspect.isfunction(type(cls).__call__)
        or sets_attributes_by_name(cls)
    )
