"""The rules for the values that settings accept."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..core.names import is_dotted_name


@dataclass(frozen=True)
class Rule:
    """The values that a setting accepts, and how to read one from ``-D``."""

    #: The accepted values in words, to follow "must be".
    wanted: str
    accepts: Callable[[Any], bool]
    from_text: Callable[[str], object] = str


def _is_strings(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < float("inf")


def is_specifier(value: Any) -> bool:
    """Return whether the value is a version specifier, such as ``>=2.1``."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return isinstance(value, str) and SpecifierSet(value) is not None
    except InvalidSpecifier:
        return False


def is_replacements(value: Any) -> bool:
    """Return whether the value is a list of valid (pattern, replacement) pairs."""
    if not isinstance(value, list | tuple) or not all(map(_is_strings, value)):
        return False
    try:
        for pattern, replacement in value:
            re.sub(pattern, replacement, "")
    except (re.error, ValueError, IndexError):
        return False
    return True


def is_checker(value: Any) -> bool:
    """Return whether the value is empty or has the form ``module:name``."""
    if not isinstance(value, str):
        return False
    module, _, name = value.partition(":")
    return value == "" or (is_dotted_name(module) and is_dotted_name(name))


def is_texts(value: object) -> bool:
    """Return whether the value is a dict from strings to strings."""
    return isinstance(value, dict) and all(
        isinstance(item, str) for item in (*value, *value.values())
    )


def is_carriers(value: Any) -> bool:
    """Return whether the value maps "array", "column" or "table" to dotted names."""
    return isinstance(value, dict) and all(
        kind in ("array", "column", "table") and isinstance(name, str) and is_dotted_name(name)
        for kind, name in value.items()
    )


def one_of(*choices: str) -> Rule:
    """Return a rule that accepts only these strings."""
    return Rule(" or ".join(map(repr, choices)), lambda value: value in choices)


TEXT = Rule("a string", lambda value: isinstance(value, str))
PATH = Rule("a path", lambda value: isinstance(value, str | os.PathLike))
SWITCH = Rule(
    "True or False (1 or 0 with -D)",
    lambda value: type(value) in (bool, int) and value in (0, 1),
    int,
)
COUNT = Rule("a whole number, 0 or more", lambda value: type(value) is int and value >= 0, int)
AMOUNT = Rule("a number above 0", lambda value: _is_number(value) and value > 0, float)
TOLERANCE = Rule("a number, 0 or more", _is_number)
NAMES = Rule("a list of strings", _is_strings, lambda text: re.findall(r"[^,\s]+", text))
PATHS = Rule(
    "a list of paths",
    lambda value: isinstance(value, list | tuple) and all(map(PATH.accepts, value)),
    lambda text: [path for path in text.split(",") if path],
)
NETWORK = Rule(
    "True, False or 'loopback' (1, 0 or loopback with -D)",
    lambda value: value == "loopback" or SWITCH.accepts(value),
    int,
)
