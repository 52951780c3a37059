"""What the instances of a class have besides the class's own attributes. None is made."""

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


def _code(cls: type) -> Iterator[CodeType]:
    for base in cls.__mro__:
        for member in list(vars(base).values()):
            if inspect.isfunction(member) or type(member) is property:
                for each in (member, getattr(member, "fset", None)):
                    if code := getattr(origins.unwrap(each), "__code__", None):
                        yield code


def instance_has(cls: type, name: str) -> bool:
    """Whether the class or a base defines it, annotates it, or assigns to it in a method."""
    return any(name in vars(b) or name in hints.annotations_of(b) for b in cls.__mro__) or any(
        name in code.co_names and name in _assigned_in(code) for code in _code(cls)
    )


@functools.cache
def _assigned_in(code: CodeType) -> set[str]:
    return {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"}


def subclass_has(cls: type, name: str) -> bool:
    """Only those count that do not depend on what other names have had imported."""
    below: list[type] = type.__subclasses__(cls)
    own = (each for each in below if each.__module__ in {cls.__module__, *imports.base})
    return any(instance_has(each, name) or subclass_has(each, name) for each in own)


def is_standard(cls: type) -> bool:
    return str(cls.__module__).partition(".")[0] in sys.stdlib_module_names


def makes_attributes_up(cls: type) -> bool:
    """Whether an instance may have what no code of the class names."""
    for base in cls.__mro__:
        if "__getattr__" in vars(base) or inspect.isfunction(vars(base).get("__getattribute__")):
            return True
        if not is_standard(base):
            file = getattr(sys.modules.get(base.__module__), "__file__", None)
            if "__new__" in vars(base) or not str(file).endswith(".py"):
                return True
    return inspect.isfunction(type(cls).__call__) or any(
        _DYNAMIC.intersection(code.co_names) for code in _code(cls)
    )
