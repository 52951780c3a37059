"""Compare two defaults, which may be the same, different or impossible to compare."""

from __future__ import annotations

import builtins
import re
import sys
from enum import Enum

from ..core.names import top_level
from ..worker.protocol.signatures import DefaultValue, LiveParameter, ValueKind
from .expressions import constant, is_constant, name_in, normalized

#: The names of classes and enum members that mean "not given". Pages write None for them.
_SENTINEL = re.compile(r"^_|\._[^.]*$|missing|unset|empty|sentinel|default|no_?value|not_?", re.I)


class Agreement(Enum):
    """The result of comparing two defaults."""

    SAME = "same"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


def _equal(are_equal: bool) -> Agreement:
    return Agreement.SAME if are_equal else Agreement.DIFFERENT


def compare_defaults(a: LiveParameter, b: LiveParameter) -> Agreement:
    """Compare the defaults of two libraries, in which one name may mean two things.

    Having no default differs from having any default.
    """
    if a.default is None or b.default is None:
        return _equal(a.default == b.default)
    return _compare_values(_value(a), _value(b))


def compare_written(page: LiveParameter, live: LiveParameter) -> Agreement:
    """Compare a page's default, which may use the library's names, with the library's."""
    if page.default is None or live.default is None:
        return _equal(page.default == live.default)
    value = _value(live)
    written = normalized(page.default)
    if written != "..." and written in (normalized(live.default), normalized(value.text)):
        return Agreement.SAME
    if re.match(r"lambda\b", page.default) and value.kind is ValueKind.CONSTANT:
        return Agreement.DIFFERENT
    name = name_in(page.default)
    if page.value and page.value.kind is value.kind is ValueKind.NAMED:
        return _equal(page.value.text == value.text)
    if page.value or not name:
        return _compare_values(_value(page), value)
    owner, _, last = name.rpartition(".")
    if value.kind is ValueKind.MEMBER:
        enum, _, member = value.text.partition(".")
        if last == member and _last_part(owner) in ("", enum):
            return Agreement.SAME
        if last in value.siblings:
            return Agreement.DIFFERENT
    # A page may write "monotonic" for "time.monotonic", and "lib.Mode.FAST" for "Mode.FAST".
    for live_name in filter(None, (name_in(live.default), name_in(value.text))):
        if f".{live_name}".endswith(f".{name}") or f".{name}".endswith(f".{live_name}"):
            return Agreement.SAME
    return _compare_values(_value(page), value)


def _last_part(name: str) -> str:
    return name.rpartition(".")[2]


def _value(parameter: LiveParameter) -> DefaultValue:
    """Return a default's live value, or else as much of it as its text shows."""
    text = parameter.default or ""
    if is_constant(text) and not (parameter.value and parameter.value.text):
        return DefaultValue(ValueKind.CONSTANT, text)
    if parameter.value:
        return parameter.value
    if isinstance(vars(builtins).get(name_in(text)), type):
        return DefaultValue(ValueKind.NAMED, name_in(text))
    return DefaultValue(ValueKind.OTHER)


def _compare_values(a: DefaultValue, b: DefaultValue) -> Agreement:
    a, b = sorted((a, b), key=lambda value: list(ValueKind).index(value.kind))
    if not (a.text and b.text) or (a.kind is ValueKind.CONSTANT and not is_constant(a.text)):
        return Agreement.UNKNOWN
    match a.kind, b.kind:
        case ValueKind.CONSTANT, ValueKind.CONSTANT if is_constant(b.text):
            return _equal(constant(a.text) == constant(b.text))
        case ValueKind.CONSTANT, ValueKind.MEMBER | ValueKind.NAMED:
            return _compare_constant_with_name(constant(a.text), b)
        case ValueKind.MEMBER, ValueKind.MEMBER:
            return _compare_members(a, b)
        case ValueKind.NAMED, ValueKind.NAMED:
            # Two libraries may each have a class for the same thing, so unequal names prove little.
            packages = {top_level(value.text) for value in (a, b) if "." in value.text}
            are_standard = packages <= sys.stdlib_module_names
            are_siblings = top_level(a.text) == top_level(b.text) and _last_part(
                a.text
            ) != _last_part(b.text)
            if a.text == b.text or are_standard or are_siblings:
                return _equal(a.text == b.text)
        case ValueKind.OTHER, ValueKind.OTHER if a.family == b.family:
            return _equal(a.text == b.text)
    return Agreement.UNKNOWN


def _compare_constant_with_name(plain: object, named: DefaultValue) -> Agreement:
    if named.constant and constant(named.constant) == plain:
        return Agreement.SAME
    if isinstance(plain, str):
        # Libraries often take a member or a type by its name too.
        if plain.lower() == _last_part(named.text).lower():
            return Agreement.UNKNOWN
        names_sibling = plain.lower() in map(str.lower, named.siblings)
        has_text_value = isinstance(constant(named.constant), str)
        return Agreement.DIFFERENT if names_sibling or has_text_value else Agreement.UNKNOWN
    is_sentinel = _SENTINEL.search(named.text) or _last_part(named.text).lower() == "none"
    return Agreement.UNKNOWN if is_sentinel else Agreement.DIFFERENT


def _compare_members(a: DefaultValue, b: DefaultValue) -> Agreement:
    if a.family == b.family:
        return _equal(a.text == b.text)
    name_a, name_b = _last_part(a.text).lower(), _last_part(b.text).lower()
    if name_a == name_b:
        return Agreement.SAME
    names_sibling = name_a in map(str.lower, b.siblings) or name_b in map(str.lower, a.siblings)
    return Agreement.DIFFERENT if names_sibling else Agreement.UNKNOWN
