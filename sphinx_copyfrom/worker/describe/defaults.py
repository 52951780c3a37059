"""Describe a default's value, so that another process can compare it."""

from __future__ import annotations

import ast
import enum
import inspect
from typing import Any

from ..protocol.signatures import DefaultValue, ValueKind

_MAX_CHARACTERS = 2000
_MAX_DEPTH = 8
_ATOMS = (type(None), bool, int, float, complex, str, bytes)


def value_of(default: Any) -> DefaultValue:
    """Return the kind of a default, and an expression for it if there is a short one."""
    cls = type(default)
    family = _full_name(cls)
    try:
        if _is_constant(default):
            return DefaultValue(ValueKind.CONSTANT, _expression_or_empty(_repr(default)))
        # pybind11's enums are no subclass of Enum, and look like one.
        members = getattr(cls, "__members__", None)
        if members and (isinstance(default, enum.Enum) or hasattr(default, "name")):
            if default.name not in members:  # Several flags at once.
                return DefaultValue(ValueKind.OTHER, "", family)
            constant = (
                _expression_or_empty(_repr(default.value)) if _is_constant(default.value) else ""
            )
            others = tuple(name for name, member in members.items() if member != default)
            text = f"{cls.__name__}.{default.name}"
            return DefaultValue(ValueKind.MEMBER, text, family, constant, others)
        if inspect.isclass(default) or inspect.isroutine(default) or inspect.ismodule(default):
            if text := _expression_or_empty(_full_name(default)):
                return DefaultValue(ValueKind.NAMED, text, family)
            return DefaultValue(ValueKind.OTHER, "", family)
        return DefaultValue(ValueKind.OTHER, _expression_or_empty(repr(default)), family)
    except Exception:  # Any attribute or repr of a foreign object may raise.
        return DefaultValue(ValueKind.OTHER, "", family)


def _is_constant(value: Any, depth: int = _MAX_DEPTH) -> bool:
    if type(value) in (list, tuple, set, frozenset, dict) and depth:
        items = [*value, *value.values()] if type(value) is dict else value
        return len(items) < _MAX_CHARACTERS and all(_is_constant(i, depth - 1) for i in items)
    return type(value) in _ATOMS


def _repr(constant: Any) -> str:
    # The order of a set differs between processes.
    if type(constant) in (set, frozenset) and constant:
        text = "{" + ", ".join(sorted(map(repr, constant))) + "}"
        return text if type(constant) is set else f"frozenset({text})"
    return repr(constant)


def _full_name(target: Any) -> str:
    module = getattr(target, "__module__", None)
    name = str(getattr(target, "__qualname__", None) or target.__name__)
    return name if module in (None, "builtins") else f"{module}.{name}"


def _expression_or_empty(text: str) -> str:
    """Return the text if it is one short expression, or else ""."""
    return "" if expression(text) == "..." else text


def expression(text: str) -> str:
    """Return the text if it is one short expression, or else ``...``. A repr may be anything."""
    if len(text) > _MAX_CHARACTERS or "\n" in text:
        return "..."
    if text.isidentifier():
        return text
    try:
        call: Any = ast.parse(f"f({text})", mode="eval").body
    except (SyntaxError, ValueError):
        return "..."
    return text if len(getattr(call, "args", ())) == 1 and not call.keywords else "..."
