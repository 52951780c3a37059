"""Compare the results of two libraries, as ``worker/replay/values.py`` describes them."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ...model.findings import shorten

RTOL, ATOL = 1e-4, 1e-5
#: The rounding error allowed in 32 bits and in 16, as a fraction of a result's largest number.
_ROUNDING, _COARSE_ROUNDING = 1e-5, 1e-2
#: Rows that sorting does not pair are searched for in quadratic time, up to this many.
_MOST_ROWS_SEARCHED = 300


@dataclass
class ValueComparison:
    """Compares pairs of values within a tolerance, and keeps the first differences."""

    rtol: float
    atol: float
    #: Whether integers may equal floats: anywhere, or in a column that has missing values.
    is_loose: bool = False
    gaps_make_floats: bool = False
    #: The first difference in shape or kind of element, and the first in value.
    form: str = ""
    value: str = ""
    #: A part that could not be compared.
    opaque: str = ""
    #: Whether some array's elements could not be read.
    unread: bool = False

    @property
    def difference(self) -> str:
        return self.form or self.value

    def allow_rounding(self, a: Any, b: Any) -> ValueComparison:
        """Widen the tolerance in proportion to the largest number of both results."""
        parts = [list(_parts(side)) for side in (a, b)]
        is_coarse = any(_is(part, "coarse") for side in parts for part in side)
        largest = min(
            max((abs(x) for x in side if type(x) is float and cmath.isfinite(x)), default=0.0)
            for side in parts
        )
        self.atol += largest * (_COARSE_ROUNDING if is_coarse else _ROUNDING)
        return self

    def add(self, a: Any, b: Any, at: str = "") -> ValueComparison:
        """Compare two values. ``at`` is their position in the whole result, for the message."""
        if self.form:
            return self
        where = f" at {at}" if at else ""
        a, b = _with_labels(a, b)
        if {_kind(a), _kind(b)} == {"dtype", "str"}:  # Some libraries name a dtype by a string.
            a, b = ({"dtype": side} if isinstance(side, str) else side for side in (a, b))
        if opaque := [side["opaque"] for side in (a, b) if _is(side, "opaque")]:
            self.opaque = self.opaque or opaque[0]
        elif _is(a, "shape") or _is(b, "shape"):
            self._arrays(a, b, at)
        elif _kind(a) != _kind(b) and not self._may_meet(a, b):
            self.form = f"the kinds differ{where}: {_show(a)} against {_show(b)}"
        elif isinstance(a, list) and len(a) != len(b):
            self.form = f"the lengths differ{where}: {len(a)} against {len(b)}"
        elif isinstance(a, list):
            for index, (x, y) in enumerate(zip(a, b, strict=True)):
                if type(x) is type(y) is float and (self.value or self._equal(x, y)):
                    continue
                if type(x) is not type(y) or isinstance(x, list | dict) or x != y:
                    self.add(x, y, f"{at}[{index}]")
        elif _is(a, "dict") and set(a["dict"]) != set(b["dict"]):
            keys = (shorten(", ".join(side["dict"]), 80) for side in (a, b))
            what = "columns" if _is(a, "table") and _is(b, "table") else "keys"
            self.form = f"the {what} differ{where}: {' against '.join(keys)}"
        elif _is(a, "dict"):
            for key, item in a["dict"].items():
                self.add(item, b["dict"][key], f"{at}[{key}]")
        elif not self.value and not self._equal(a, b):
            self.value = f"the values differ{where}: {_show(a)} against {_show(b)}"
        return self

    def add_unordered(self, a: Any, b: Any) -> ValueComparison:
        """Compare two values whose rows or items may be in any order."""
        a, b = _with_labels(a, b)
        names = sorted(a["dict"]) if _is(a, "dict") else []
        left, right = _rows(a, names), _rows(b, names)
        if left is None or right is None or len(left) != len(right) or not left:
            return self.add(a, b)
        left, right = sorted(left, key=_order), sorted(right, key=_order)
        if not self._agree(left, right) and len(left) <= _MOST_ROWS_SEARCHED:
            # Numbers that are equal within the tolerance may have sorted differently.
            unpaired = []
            for row in left:
                found = next((n for n, other in enumerate(right) if self._agree(row, other)), None)
                if found is None:
                    unpaired.append(row)
                else:
                    self.add(row, right.pop(found))
            left = unpaired
        return self.add(left, right, "sorted rows")

    def _agree(self, a: Any, b: Any) -> bool:
        return not replace(self).add(a, b).difference

    def _arrays(self, a: Any, b: Any, at: str) -> None:
        shapes = [side["shape"] if _is(side, "shape") else None for side in (a, b)]
        if None not in shapes and shapes[0] != shapes[1]:
            where = f" at {at}" if at else ""
            self.form = f"the shapes differ{where}: {shapes[0]} against {shapes[1]}"
        elif any(_is(side, "shape") and "items" not in side for side in (a, b)):
            self.unread = True
            if None in shapes:
                self.opaque = self.opaque or "an array that cannot be read"
        else:
            x, y = (side["items"] if _is(side, "shape") else side for side in (a, b))
            was_loose = self.is_loose
            columns = (side["items"] for side in (a, b) if _is(side, "column"))
            if self.gaps_make_floats and any(_is_nan(i) for items in columns for i in items):
                self.is_loose = True
            self.add(x, y, at)
            self.is_loose = was_loose

    def _may_meet(self, a: Any, b: Any) -> bool:
        return self.is_loose and {_kind(a), _kind(b)} == {"int", "float"}

    def _equal(self, a: Any, b: Any) -> bool:
        if a == b or not {_kind(a), _kind(b)} & {"float", "complex"}:
            return bool(a == b)
        x, y = (complex(*side["complex"]) if _is(side, "complex") else side for side in (a, b))
        try:
            if cmath.isnan(x) or cmath.isnan(y):
                return cmath.isnan(x) and cmath.isnan(y)
            if cmath.isinf(x) or cmath.isinf(y):  # Its other part may be finite, and rounded.
                parts = zip((x.real, x.imag), (y.real, y.imag), strict=True)
                return all(math.isclose(*p, rel_tol=self.rtol, abs_tol=self.atol) for p in parts)
            return bool(abs(x - y) <= self.atol + self.rtol * abs(x))
        except OverflowError:
            return False


def is_empty(value: Any) -> bool:
    """Return whether a result holds nothing that could have differed."""
    return all(part is None for part in leaves(value))


def is_all_nan(value: Any) -> bool:
    return bool(found := leaves(value)) and all(map(_is_nan, found))


def leaves(value: Any) -> list[Any]:
    """Return the scalars in a value, from the last to the first."""
    return [part for part in _parts(value) if not isinstance(part, list | dict)]


def _parts(value: Any) -> Iterator[Any]:
    """Yield the value and everything in it."""
    waiting = [value]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, list):
            waiting += part
        elif _is(part, "dict"):
            waiting += part["dict"].values()
        elif _is(part, "shape"):
            waiting.append(part.get("items", "unread"))
        elif isinstance(part, dict):
            waiting += part.values()


def _with_labels(a: Any, b: Any) -> tuple[Any, Any]:
    """Return both values, with labelled columns as tables if both sides have row labels."""
    if all(_is(side, "labelled") or _is(side, "table") for side in (a, b)):
        if _is(a, "labelled") and _is(b, "labelled"):  # The columns' own names do not count.
            x, y = (list(side["labelled"]["dict"].values()) for side in (a, b))
            return {"dict": dict(enumerate(x))}, {"dict": dict(enumerate(y))}
        return a.get("labelled", a), b.get("labelled", b)
    return a, b


def _rows(value: Any, names: list[str]) -> list[Any] | None:
    """Return the rows of a table, array or sequence, or None if the value has none."""
    if not _is(value, "dict"):
        items = value.get("items") if _is(value, "shape") else value
        return items if isinstance(items, list) and not names else None
    columns = [_rows(value["dict"].get(name), []) for name in names]
    whole = [column for column in columns if column is not None]
    if len(whole) != len(value["dict"]) or len(whole) != len(names):
        return None
    if len({len(column) for column in whole}) != 1:
        return None
    return [{"dict": dict(zip(names, row, strict=True))} for row in zip(*whole, strict=True)]


def _order(row: Any) -> tuple[list[str], list[Any]]:
    """Return a row's sort key. Exact parts come first, since numbers may differ a little."""
    parts = leaves(row)
    numbers = [part for part in parts if type(part) in (int, float) and not _is_nan(part)]
    return [repr(p) for p in parts if type(p) not in (int, float) or _is_nan(p)], numbers


def _is_nan(value: Any) -> bool:
    return type(value) is float and cmath.isnan(value)


def _is(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value


def _kind(value: Any) -> str:
    return next(iter(value)) if isinstance(value, dict) else type(value).__name__


def _show(value: Any) -> str:
    if _is(value, "dict"):
        return "a table" if _is(value, "table") else "a dict"
    if isinstance(value, list):
        return "a sequence"
    if _is(value, "complex"):
        return f"{complex(*value['complex'])} (complex)"
    text = value[_kind(value)] if isinstance(value, dict) else repr(value)
    return f"{shorten(text, 60)} ({_kind(value)})"
