"""Compare two defaults. Where they can be neither told apart nor shown equal, say so."""

from __future__ import annotations

import builtins
import re
import sys
from enum import Enum

from ..core.names import top_level
from ..worker.protocol.signatures import DefaultValue, LiveParameter, ValueKind
from .expressions import constant, is_constant, name_in, normal

#: Classes and members that stand for "not given", for which pages write None.
_SENTINEL = re.compile(r"^_|\._[^.]*$|missing|unset|empty|sentinel|default|no_?value|not_?", re.I)


class Agreement(Enum):
    SAME = "same"
    DIFFERENT = "different"
    UNKNOWN = "unknown"


def _equal(are_equal: bool) -> Agreement:
    return Agreement.SAME if are_equal else Agreement.DIFFERENT


def compare_defaults(a: LiveParameter, b: LiveParameter) -> Agreement:
    """Of two libraries, in which one name may mean two things. No default differs from any."""
    if a.default is None or b.default is None:
        return _equal(a.default == b.default)
    return _of_values(_value(a), _value(b))


def compare_written(page: LiveParameter, live: LiveParameter) -> Agreement:
    """Of a page and its library, whose names it may use."""
    if page.default is None or live.default is None:
        return _equal(page.default == live.default)
    value = _value(live)
    if "..." != normal(page.default) in (normal(live.default), normal(value.text)):
        return Agreement.SAME
    if re.match(r"lambda\b", page.default) and value.kind is ValueKind.CONSTANT:
        return Agreement.DIFFERENT
    name = name_in(page.default)
    if page.value and page.value.kind is value.kind is ValueKind.NAMED:
        return _equal(page.value.text == value.text)
    if page.value or not name:
        return _of_values(_value(page), value)
    owner, _, last = name.rpartition(".")
    if value.kind is ValueKind.MEMBER:
        enum, _, member = value.text.partition(".")
        if last == member and _last(owner) in ("", enum):
            return Agreement.SAME
        if last in value.siblings:
            return Agreement.DIFFERENT
    # "monotonic" for "time.monotonic", and "lib.Mode.FAST" for "Mode.FAST".
    for own in filter(None, (name_in(live.default), name_in(value.text))):
        if f".{own}".endswith(f".{name}") or f".{name}".endswith(f".{own}"):
            return Agreement.SAME
    return _of_values(_value(page), value)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _value(parameter: LiveParameter) -> DefaultValue:
    text = parameter.default or ""
    if is_constant(text) and not (parameter.value and parameter.value.text):
        return DefaultValue(ValueKind.CONSTANT, text)
    if parameter.value:
        return parameter.value
    if isinstance(vars(builtins).get(name_in(text)), type):
        return DefaultValue(ValueKind.NAMED, name_in(text))
    return DefaultValue(ValueKind.OTHER)


def _of_values(a: DefaultValue, b: DefaultValue) -> Agreement:
    a, b = sorted((a, b), key=lambda value: list(ValueKind).index(value.kind))
    if not (a.text and b.text) or (a.kind is ValueKind.CONSTANT and not is_constant(a.text)):
        return Agreement.UNKNOWN
    match a.kind, b.kind:
        case ValueKind.CONSTANT, ValueKind.CONSTANT if is_constant(b.text):
            return _equal(constant(a.text) == constant(b.text))
        case ValueKind.CONSTANT, ValueKind.MEMBER | ValueKind.NAMED:
            return _constant_against_name(constant(a.text), b)
        case ValueKind.MEMBER, ValueKind.MEMBER:
            return _of_members(a, b)
        case ValueKind.NAMED, ValueKind.NAMED:
            # Each of two libraries may have its own class for one thing.
            homes = {top_level(each.text) for each in (a, b) if "." in each.text}
            are_standard = homes <= sys.stdlib_module_names
            are_akin = top_level(a.text) == top_level(b.text) and _last(a.text) != _last(b.text)
            if a.text == b.text or are_standard or are_akin:
                return _equal(a.text == b.text)
        case ValueKind.OTHER, ValueKind.OTHER if a.family == b.family:
            return _equal(a.text == b.text)
    return Agreement.UNKNOWN


def _constant_against_name(plain: object, named: DefaultValue) -> Agreement:
    if named.constant and constant(named.constant) == plain:
        return Agreement.SAME
    if isinstance(plain, str):
        # Libraries often take a member or a type by its name too.
        is_other = plain.lower() in map(str.lower, named.siblings)
        is_text = isinstance(constant(named.constant), str)
        is_own = plain.lower() == _last(named.text).lower()
        return Agreement.DIFFERENT if (is_other or is_text) and not is_own else Agreement.UNKNOWN
    is_sentinel = _SENTINEL.search(named.text) or _last(named.text).lower() == "none"
    return Agreement.UNKNOWN if is_sentinel else Agreement.DIFFERENT


def _of_members(a: DefaultValue, b: DefaultValue) -> Agreement:
    if a.family == b.family:
        return _equal(a.text == b.text)
    mine, yours = _last(a.text).lower(), _last(b.text).lower()
    if mine == yours:
        return Agreement.SAME
    is_other = mine in map(str.lower, b.siblings) or yours in map(str.lower, a.siblings)
    return Agreement.DIFFERENT if is_other else Agreement.UNKNOWN
