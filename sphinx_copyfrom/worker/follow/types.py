"""What is known of a value that no code has made."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from ..describe.declarations import Declaration

#: A value that may have more types than this counts as unknown.
_MOST_TYPES = 24


@dataclass(frozen=True, eq=False)
class Class:
    """A live class, or a subclass of it."""

    cls: type
    #: Whether it is none of the library's subclasses. A declared type may be any of them.
    is_exact: bool = True
    #: Whether code that we do not see may have given it data, as a page's subclass does.
    is_open: bool = False
    #: The dotted name by which the page has reached it, if there is one.
    name: str = ""


@dataclass(frozen=True, eq=False)
class Instance:
    """An instance of a class, with the arguments of a generic one."""

    of: Class
    arguments: tuple[Types, ...] = ()


@dataclass(frozen=True, eq=False)
class Module:
    module: ModuleType
    name: str


@dataclass(frozen=True, eq=False)
class Function:
    """A function or a method, with the statement that declares it if that was found."""

    function: Any
    declared: Declaration | None = None
    #: For a method: what it was read from, and the class that defines it.
    owner: Class | Instance | None = None
    base: type | None = None


Type = Class | Instance | Module | Function
#: All that a value may be, except ``None``. An item that is None stands for an unknown type.
Types = tuple[Type | None, ...]
UNKNOWN: Types = (None,)


def instance(cls: type, *arguments: Types) -> Types:
    """Return the type that an annotation with this class declares."""
    return (Instance(Class(cls, is_exact=False), arguments),)


def of_object(value: Any, name: str = "") -> Type:
    """Return the type of a live object. It is never asked for its class, since a proxy may lie."""
    if issubclass(type(value), ModuleType):
        return Module(value, name or value.__name__)
    if issubclass(type(value), type):
        return Class(value, name=name)
    if type(value).__module__ in ("builtins", "functools") and inspect.isroutine(value):
        return Function(value)
    return Instance(Class(type(value), is_open=True))


def union(alternatives: Iterable[Types]) -> Types:
    """Return all these types, each once."""
    found = {_identity(one): one for types in alternatives for one in types}
    return tuple(found.values()) if len(found) <= _MOST_TYPES else UNKNOWN


def _identity(one: Type | None) -> object:
    if isinstance(one, Instance):
        arguments = tuple(tuple(map(_identity, types)) for types in one.arguments)
        return _identity(one.of), arguments
    return (id(one.cls), one.is_exact, one.is_open) if isinstance(one, Class) else id(one)
