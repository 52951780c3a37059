"""Find the module that a live object belongs to, and where its docstring is written."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Sequence

from .docstring_search import DocstringOrigin, find_docstring
from .origins import attribute, unwrap


class LiveObject:
    """An object whose docstring has these lines. Nothing is looked up before it is needed."""

    def __init__(self, name: str, target: object, lines: Sequence[str]) -> None:
        self._name = name
        self._target = target
        self._lines = tuple(lines)

    @functools.cached_property
    def label(self) -> str:
        """The text after "docstring of " in the source name that autodoc gives its nodes."""
        module, name = (attribute(self._target, key) for key in ("__module__", "__qualname__"))
        return f"{module}.{name}" if module and name else self._name

    @functools.cached_property
    def module(self) -> str:
        """The module whose globals doctest would give to the object's examples."""
        return _module_of(self._name, self._target)

    @functools.cached_property
    def lender(self) -> str:
        """The other package from which the object's class inherits it. Empty if there is none."""
        return _lender_of(self._name)

    @functools.cached_property
    def origin(self) -> DocstringOrigin:
        """The file and lines of the docstring."""
        return find_docstring(self._lines, self._name, self._target, _parent_of(self._name))


def _module_of(name: str, target: object) -> str:
    """Return the module whose globals doctest would give to the object's examples."""
    if inspect.ismodule(target):
        return target.__name__
    function = unwrap(target)
    if inspect.isclass(function) or inspect.isroutine(function):
        module = attribute(function, "__module__")
        if isinstance(module, str) and module in sys.modules:
            return module
    parent = _parent_of(name)
    module = attribute(parent, "__name__" if inspect.ismodule(parent) else "__module__")
    return module if isinstance(module, str) else name.partition(".")[0]


def _lender_of(name: str) -> str:
    """Return the other package from which a class inherits this member, or ""."""
    cls, member = _parent_of(name), name.rpartition(".")[2]
    bases = inspect.getmro(cls) if inspect.isclass(cls) else ()
    owner = next((base for base in bases if member in vars(base)), cls)
    owner_package, *local_packages = (
        str(module).partition(".")[0].lstrip("_")
        for module in (attribute(owner, "__module__"), attribute(cls, "__module__"), name)
    )
    return "" if owner_package in local_packages else owner_package


def _parent_of(name: str) -> object:
    """Return the already imported object that holds a dotted name, or None."""
    parts = name.split(".")[:-1]
    for length in range(len(parts), 0, -1):
        if (module := sys.modules.get(".".join(parts[:length]))) is not None:
            return functools.reduce(attribute, parts[length:], module)
    return None
