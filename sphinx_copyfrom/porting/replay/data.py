"""Derive other input from a recorded argument. Most functions return None if they cannot."""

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

#: These bounds are past the usual thresholds, and each way of rounding gives another pair.
LOW, HIGH = -7.7, 8.6


def shape_of(items: Any) -> list[int]:
    """Return the shape of nested lists."""
    return [len(items), *shape_of(items[0])] if isinstance(items, list) and items else []


def items_in(value: Value) -> Any:
    """Return an array's or a column's nested lists, or None unless all items are literals.

    NaN, for one, is not a literal.
    """
    if value.form in (ValueForm.ARRAY, ValueForm.COLUMN):
        with contextlib.suppress(ValueError):
            return ast.literal_eval(value.code)
    return None


def stretch(value: Value) -> Value | None:
    """Rescale floats to span ``LOW`` to ``HIGH``.

    The order of the elements stays, so what was sorted or symmetric still is.
    """
    if value.dtype not in ("", "float32", "float64"):  # Fewer bits would round some to a tie.
        return None
    items = items_in(value)
    numbers = _flat(items)
    if {*map(type, numbers)} != {float}:
        return None
    low, span = min(numbers), max(numbers) - min(numbers)

    def moved(part: Any) -> Any:
        if isinstance(part, list):
            return [moved(item) for item in part]
        return float(f"{LOW + (part - low) / span * (HIGH - LOW):.7g}")

    return replace(value, code=repr(moved(items))) if 0 < span < math.inf else None


def reshape(value: Value, shape: tuple[int, ...]) -> Value:
    """Return an array of this shape that repeats the elements. Other values stay as they are."""
    items = items_in(value) if value.form is ValueForm.ARRAY else None
    if not isinstance(items, list) or not (elements := _flat(items)):
        return value
    supply = itertools.cycle(elements)

    def filled(sides: tuple[int, ...]) -> Any:
        return [filled(sides[1:]) for _ in range(sides[0])] if sides else next(supply)

    return replace(value, code=repr(filled(shape)))


def _floats(value: Value) -> Any:
    """Return the finite floats of a number, nested lists or an array, or else None.

    A column is excluded, since NaN means a missing value there.
    """
    if value.form in (ValueForm.ARRAY, ValueForm.PLAIN):
        with contextlib.suppress(ValueError, SyntaxError):
            items = ast.literal_eval(value.code)
            if isinstance(items, list | float) and {*map(type, _flat(items))} == {float}:
                return items if all(map(math.isfinite, _flat(items))) else None
    return None


def _flat(items: Any) -> list[Any]:
    return [leaf for item in items for leaf in _flat(item)] if isinstance(items, list) else [items]


def _refilled(items: Any, supply: Iterator[Any]) -> Any:
    return [_refilled(item, supply) for item in items] if isinstance(items, list) else next(supply)


def with_one(number: str, value: Value) -> Value | None:
    """Replace one element with ``nan``, ``inf`` or ``-inf``, so that sorted input stays sorted."""
    if (items := _floats(value)) is None:
        return None
    numbers = _flat(items)
    numbers[0 if number == "-inf" else -1] = float(number)
    code = repr(_refilled(items, iter(numbers)))
    return replace(value, code=re.sub("-?inf|nan", r"float('\g<0>')", code))


def with_zero(value: Value) -> Value | None:
    """Replace the element that is nearest to zero with zero, so that sorted input stays sorted."""
    if (items := _floats(value)) is None or 0 in (numbers := _flat(items)):
        return None
    numbers[numbers.index(min(numbers, key=abs))] = 0.0
    return replace(value, code=repr(_refilled(items, iter(numbers))))


def as_integers(value: Value) -> Value | None:
    """Round floats away from zero.

    Signs and order stay, so that the input stays in its domain and no divisor becomes zero.
    """
    if not isinstance(items := _floats(value), list):
        return None
    whole = (int(math.copysign(math.ceil(abs(number)), number)) for number in _flat(items))
    code = repr(_refilled(items, whole))
    return replace(value, code=code, dtype="int64" if value.dtype else "")


def emptied(value: Value) -> Value | None:
    """Return an empty list or array in place of one that holds floats."""
    return replace(value, code="[]") if isinstance(_floats(value), list) else None
