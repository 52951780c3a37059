"""Read signatures from ``.pyi`` stubs, and from overloads."""

from __future__ import annotations

import inspect

from ..protocol.signatures import LiveParameter
from . import declarations, parameters
from .resolve import ResolvedName

_Overloads = list[tuple[LiveParameter, ...]]


def find(resolved: ResolvedName) -> _Overloads:
    """Return the parameters of each signature that stubs or overloads give for an object."""
    target = resolved.objects[-1]
    paths = [".".join(resolved.parts)]
    owner = getattr(target, "__objclass__", None)
    if owner is not None:
        paths.insert(0, f"{owner.__module__}.{owner.__qualname__}.{resolved.parts[-1]}")
    paths.append(f"{getattr(target, '__module__', '')}.{getattr(target, '__qualname__', '')}")
    suffixes = (".__init__", ".__new__") if inspect.isclass(target) else ("",)
    for path in paths:
        for suffix in suffixes:
            if found := _declared_at(path + suffix):
                return found
    return []


def _declared_at(path: str) -> _Overloads:
    """Return the signatures that the nearest stub or overloads give for a dotted path."""
    for declared in declarations.find(path):
        # In a source file, only overloads say more than the live function does.
        is_stub = declared.scope and declared.scope.is_stub
        if functions := declared.overloads or (declared.functions if is_stub else []):
            return [
                parameters.of_stub(
                    node.args,
                    declared.in_class and not declarations.has_decorator(node, "staticmethod"),
                )
                for node in functions
            ]
    return []
