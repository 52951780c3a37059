"""Other data in the form of a recorded argument. None where an argument cannot be changed so."""

from __future__ import annotations

import ast
import contextlib
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...worker.protocol.replay import Value, ValueForm

#: Past the usual thresholds, and such that each way of rounding gives another pair.
LOW, HIGH = -7.7, 8.6


def shape_of(items: Any) -> list[int]:
    return [len(items), *shape_of(items[0])] if isinstance(items, list) and items else []


def items_in(value: Value) -> Any:
    """An array's or a column's nested lists. None if they hold more than literals, as with NaN."""
    if value.form in (ValueForm.ARRAY, ValueForm.COLUMN):
        with contextlib.suppress(ValueError):
            return ast.literal_eval(value.code)
    return None


def stretch(value: Value) -> Value | None:
    """The order of the elements stays, so what was sorted or symmetric still is."""
    if value.dtype not in ("", "float32", "float64"):  # Fewer bits would round some to a tie.
        return None
    items = items_in(value)
    numbers = _flat(items)
    if {*map(type, numbers)} != {float}:
        return None
    low, span = min(numbers), max(numbers) - min(numbers)

    def moved(part: Any) -> Any:
        if isinstance(part, list):
            return [moved(each) for each in part]
        return float(f"{LOW + (part - low) / span * (HIGH - LOW):.7g}")

    return replace(value, code=repr(moved(items))) if 0 < span < math.inf else None


def reshape(value: Value, shape: tuple[int, ...]) -> Value:
    items = items_in(value) if value.form is ValueForm.ARRAY else None
    if not isinstance(items, list) or not (elements := _flat(items)):
        return value
    supply = itertools.cycle(elements)

    def filled(sides: tuple[int, ...]) -> Any:
        return [filled(sides[1:]) for _ in range(sides[0])] if sides else next(supply)

    return replace(value, code=repr(filled(shape)))


def _floats(value: Value) -> Any:
    """A float, or nested lists or an array of them. In a column, NaN means a missing value."""
    if value.form in (ValueForm.ARRAY, ValueForm.PLAIN):
        with contextlib.suppress(ValueError, SyntaxError):
            items = ast.literal_eval(value.code)
            if isinstance(items, list | float) and {*map(type, _flat(items))} == {float}:
                return items if all(map(math.isfinite, _flat(items))) else None
    return None


def _flat(items: Any) -> list[Any]:
    return [leaf for each in items for leaf in _flat(each)] if isinstance(items, list) else [items]


def _refilled(items: Any, supply: Iterator[Any]) -> Any:
    return [_refilled(each, supply) for each in items] if isinstance(items, list) else next(supply)


def with_one(number: str, value: Value) -> Value | None:
    """At the end where it would be sorted, since the input may have to be."""
    if (items := _floats(value)) is None:
        return None
    numbers = _flat(items)
    numbers[0 if number == "-inf" else -1] = float(number)
    code = repr(_refilled(items, iter(numbers)))
    return replace(value, code=re.sub("-?inf|nan", r"float('\g<0>')", code))


def as_integers(value: Value) -> Value | None:
    """Signs and order stay, so that the input stays in its domain and no divisor becomes zero."""
    if not isinstance(items := _floats(value), list):
        return None
    whole = (int(math.copysign(math.ceil(abs(each)), each)) for each in _flat(items))
    code = repr(_refilled(items, whole))
    return replace(value, code=code, dtype=value.dtype and "int64")


def emptied(value: Value) -> Value | None:
    return replace(value, code="[]") if isinstance(_floats(value), list) else None
