"""Turn a result into JSON, knowing libraries only by the protocols that they share.

Scalars stay as they are, sequences and iterators become lists, paths become strings, records
become the ``dict`` of their fields, and the rest becomes a dict whose first key is
``complex``, ``bytes``, ``moment``, ``duration``, ``dtype``, ``dict``, ``shape`` (an array) or
``opaque``. A table is a ``dict`` of its columns that also has the key ``table``.
"""

from __future__ import annotations

import dataclasses
import datetime
import io
import itertools
import math
import numbers
import os
import re
from collections import deque
from collections.abc import ItemsView, Iterator, KeysView, Mapping, ValuesView
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

from ..protocol.jobs import Limits

NUMERIC_DTYPE = re.compile(r"(?:u?int|b?float|complex)\d+|bool")
_SCALARS = {bool, float, str, type(None)}
_LONGEST_INTEGER = 10**1000
_ITERATED = (Iterator, ItemsView, KeysView, ValuesView, deque)
_MOST_ITEMS = 500
_TIME_UNIT = re.compile(r"(?:datetime|timedelta)64\[(\d*)(\w+)\]")
_SECONDS_PER_UNIT = {"W": 604800, "D": 86400, "h": 3600, "m": 60, "s": 1}
_PARTS_OF_A_SECOND = ("ms", "us", "ns", "ps", "fs", "as")
#: Units that have no fixed length in seconds, each with its length in months.
_MONTHS_PER_UNIT = {"Y": 12, "M": 1}
_START_OF_A_YEAR = "0000-01-01T00:00:00"


def snapshot(value: object, limits: Limits) -> Any:
    """Encode a value as JSON data, within the limits on its size and depth."""
    return _Snapshot(limits.value_elements).encode(value, limits.value_depth)


def is_table(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "shape")


def is_column(value: object) -> bool:
    return hasattr(value, "to_frame") and hasattr(value, "shape")


def dtype_name(dtype: object) -> str:
    """Return a numeric dtype's name, such as ``float32``, in any library. Return "" for others."""
    text = dtype.__name__ if isinstance(dtype, type) else str(dtype)
    name = text.rpartition(".")[2].lower().replace("boolean", "bool").rstrip("_")
    return name if NUMERIC_DTYPE.fullmatch(name) else ""


def as_dtype(value: object) -> str:
    """Return the name of the dtype that the value stands for, or "" if it is not a dtype."""
    may_be_dtype = isinstance(value, type) or "type" in type(value).__name__.lower()
    return dtype_name(value) if may_be_dtype and value is not bool else ""


def items_of(array: Any) -> Any:
    """Return an array's items as nested lists. Raise if it is sparse or on an unreadable device."""
    is_sparse = getattr(array, "is_sparse", False)
    if is_sparse() if callable(is_sparse) else is_sparse:
        raise TypeError("it is sparse")
    if _time_unit(array) and not is_column(array):
        # tolist() would give bare integers for some units.
        return [items_of(part) for part in array] if array.shape else array[()]
    read = getattr(array, "tolist", None) or getattr(array, "to_list", None)
    return read() if read else array.__array__().tolist()


def is_missing(item: object) -> bool:
    return item is None or type(item).__name__ in ("NAType", "NaTType")


def _fields_of(value: Any) -> dict[str, Any] | None:
    """Return the fields of a dataclass or another record, or None for any other value."""
    if isinstance(value, SimpleNamespace):
        return vars(value)
    kind = type(value)
    names = [field.name for field in getattr(kind, "__attrs_attrs__", ())]
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
    names = names or list(getattr(kind, "model_fields", getattr(kind, "__struct_fields__", ())))
    return {name: getattr(value, name) for name in names} if names else None


def _row_labels(value: Any) -> dict[str, Any]:
    """Return the levels of a table's index as columns.

    A level of unnamed integers is left out, since it holds only the rows' former positions.
    """
    index = getattr(value, "index", None)
    if index is None or not hasattr(index, "get_level_values"):
        return {}
    labels = {}
    for level, name in enumerate(index.names):
        column = index.get_level_values(level)
        if name is not None:
            labels[str(name)] = column
        elif len(column) and "int" not in dtype_name(column.dtype):
            labels["index" if len(index.names) == 1 else f"level_{level}"] = column
    return labels


class _Snapshot:
    """Encodes one value, within a budget of elements."""

    def __init__(self, budget: int) -> None:
        self._budget = budget

    def encode(self, value: Any, depth: int) -> Any:
        self._budget -= 1 + (len(value) // 100 if isinstance(value, str | bytes) else 0)
        if depth < 0 or self._budget < 0:
            return {"opaque": "a value that is too large or too deep"}
        try:
            return self._convert(value, depth - 1)
        except Exception:
            return {"opaque": type(value).__name__}

    def _convert(self, value: Any, depth: int) -> Any:
        if type(value) in _SCALARS:
            return value
        if isinstance(value, list | tuple | range):
            if len(value) > self._budget:
                return self.encode(value, -1)
            if all(type(item) is float for item in value):
                self._budget -= len(value)
                return list(value)
            return [self.encode(item, depth) for item in value]
        if type(value) is not int and (time := _encode_time(value)) is not None:
            return time
        if isinstance(value, int | numbers.Integral):
            # Python refuses to turn a very long integer into text.
            return int(value) if abs(int(value)) < _LONGEST_INTEGER else {"bytes": hex(int(value))}
        if isinstance(value, numbers.Real) or type(value).__name__ == "Decimal":
            return float(value)
        if isinstance(value, numbers.Complex):
            return {"complex": [float(value.real), float(value.imag)]}
        if isinstance(value, str):
            return str(value)
        if isinstance(value, bytes | bytearray):
            return {"bytes": value.hex()}
        if isinstance(value, Mapping):
            return {"dict": {repr(key): self.encode(item, depth) for key, item in value.items()}}
        if isinstance(value, set | frozenset):
            return self.encode(sorted(value), depth)
        if name := as_dtype(value):
            return {"dtype": name}
        if is_table(value):
            return self._table(value, {str(name): value[name] for name in value.columns}, depth)
        if hasattr(value, "shape"):
            array = self._array(value, depth)
            if is_column(value) and _row_labels(value):
                array["labelled"] = self._table(value, {str(value.name): value}, depth)
            return array
        if isinstance(value, os.PathLike):
            return self.encode(os.fspath(value), depth)
        if (fields := _fields_of(value)) is not None:
            return self.encode(fields, depth)
        if isinstance(value, _ITERATED) and not isinstance(value, io.IOBase):
            return self._first_items(iter(value), depth)
        return {"opaque": type(value).__name__}

    def _first_items(self, items: Iterator[Any], depth: int) -> list[Any]:
        """Encode the start of an iterator, which may never end."""
        first = [self.encode(item, depth) for item in itertools.islice(items, _MOST_ITEMS)]
        return [*first, "and so on"] if len(first) == _MOST_ITEMS else first

    def _table(self, value: Any, columns: dict[str, Any], depth: int) -> dict[str, Any]:
        for name, labels in _row_labels(value).items():
            # Labels that only repeat a column add nothing.
            if name not in columns:
                columns[name] = labels
            elif self._array(labels, depth) != self._array(columns[name], depth):
                columns[f"{name} (row labels)"] = labels
        described = {repr(name): self._array(column, depth) for name, column in columns.items()}
        return {"dict": described, "table": True}

    def _array(self, value: Any, depth: int) -> dict[str, Any]:
        shape = [int(length) for length in value.shape]
        if math.prod(shape) > self._budget:
            return {"shape": shape}
        try:
            items = items_of(value)
        except Exception:
            return {"shape": shape}
        array: dict[str, Any] = {"shape": shape}
        if len(shape) == 1:  # Libraries mark a missing value with either None or NaN.
            items = [math.nan if is_missing(item) else item for item in items]
            if is_column(value):
                array["column"] = True
        if dtype_name(getattr(value, "dtype", "")).endswith("float16"):
            array["coarse"] = True
        return {**array, "items": self.encode(items, depth)}


def _time_unit(value: object) -> tuple[int, str] | None:
    """Return the time unit of an array or of its element, such as ``(1, "ms")``, or None."""
    dtype = getattr(value, "dtype", None)
    if getattr(dtype, "kind", None) in ("m", "M") and (found := _TIME_UNIT.fullmatch(str(dtype))):
        return int(found[1] or 1), found[2]
    return None


def _encode_time(value: Any) -> Any:
    """Encode a date, time or duration in a form that does not depend on its unit.

    Return None for any other value.
    """
    if type(value).__name__ in ("NaTType", "datetime64", "timedelta64") and str(value) == "NaT":
        return math.nan
    if isinstance(value, datetime.timedelta):
        seconds = Fraction(value.days * 86400 + value.seconds) + Fraction(value.microseconds, 10**6)
        return _duration(seconds + Fraction(getattr(value, "nanoseconds", 0), 10**9))
    if isinstance(value, datetime.datetime) and value.utcoffset() is not None:
        in_utc = value.astimezone(datetime.timezone.utc).replace(tzinfo=None)
        return {"moment": _moment(in_utc.isoformat()) + " UTC"}
    if isinstance(value, datetime.date):
        return {"moment": _moment(value.isoformat())}
    if (unit := _time_unit(value)) and not value.shape:
        if value.dtype.kind == "M":
            return {"moment": _moment(str(value))}
        count, name = int(value.astype("int64")) * unit[0], unit[1]
        if name in _MONTHS_PER_UNIT:
            return {"duration": f"{count * _MONTHS_PER_UNIT[name]} months"}
        if name in _SECONDS_PER_UNIT:
            return _duration(Fraction(count * _SECONDS_PER_UNIT[name]))
        return _duration(Fraction(count, 1000 ** (_PARTS_OF_A_SECOND.index(name) + 1)))
    if hasattr(value, "isoformat") and not isinstance(value, type):
        return {"moment": str(value.isoformat())}
    return None


def _moment(text: str) -> str:
    whole, _, fraction = text.partition(".")
    return f"{whole}{_START_OF_A_YEAR[len(whole) :]}.{fraction}".rstrip("0").rstrip(".")


def _duration(seconds: Fraction) -> dict[str, str]:
    whole, part = divmod(abs(seconds), 1)
    digits = f"{whole}.{int(part * 10**18):018}".rstrip("0").rstrip(".")
    sign = "-" if seconds < 0 else ""
    return {"duration": f"{sign}{digits} seconds"}
