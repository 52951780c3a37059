"""Turn a result into JSON, knowing libraries only by the protocols that they share.

Scalars stay as they are, sequences become lists, and the rest becomes a dict whose first key is
``complex``, ``bytes``, ``moment``, ``duration``, ``dtype``, ``dict``, ``shape`` (an array) or
``opaque``. A table is a ``dict`` of its columns that also has the key ``table``.
"""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Mapping
from typing import Any

from ..protocol.jobs import Limits
from . import times

NUMERIC_DTYPE = re.compile(r"(?:u?int|b?float|complex)\d+|bool")
_SCALARS = {bool, float, str, type(None)}
_LONGEST_INTEGER = 10**1000


def snapshot(value: object, limits: Limits) -> Any:
    return _Snapshot(limits.value_elements).of(value, limits.value_depth)


def is_table(value: object) -> bool:
    return hasattr(value, "columns") and hasattr(value, "shape")


def is_column(value: object) -> bool:
    return hasattr(value, "to_frame") and hasattr(value, "shape")


def dtype_name(dtype: object) -> str:
    """Such as ``float32``, however the library spells it. Empty unless it is of numbers."""
    text = dtype.__name__ if isinstance(dtype, type) else str(dtype)
    name = text.rpartition(".")[2].lower().replace("boolean", "bool").rstrip("_")
    return name if NUMERIC_DTYPE.fullmatch(name) else ""


def as_dtype(value: object) -> str:
    """The name of the type of element that the value stands for, if it stands for one."""
    is_one = isinstance(value, type) or "type" in type(value).__name__.lower()
    return dtype_name(value) if is_one and value is not bool else ""


def items_of(array: Any) -> Any:
    """Nested lists. Raises if the array is sparse, or on a device that cannot be read."""
    is_sparse = getattr(array, "is_sparse", False)
    if is_sparse() if callable(is_sparse) else is_sparse:
        raise TypeError("it is sparse")
    if times.unit_of(array) and not is_column(array):
        # tolist() would give bare integers for some units.
        return [items_of(part) for part in array] if array.shape else array[()]
    read = getattr(array, "tolist", None) or getattr(array, "to_list", None)
    return read() if read else array.__array__().tolist()


def is_missing(item: object) -> bool:
    return item is None or type(item).__name__ in ("NAType", "NaTType")


def _row_labels(value: Any) -> dict[str, Any]:
    """As columns. Unnamed integers are only what is left of the rows' positions."""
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
    def __init__(self, room: int) -> None:
        self._room = room

    def of(self, value: Any, depth: int) -> Any:
        self._room -= 1 + (len(value) // 100 if isinstance(value, str | bytes) else 0)
        if depth < 0 or self._room < 0:
            return {"opaque": "a value that is too large or too deep"}
        try:
            return self._convert(value, depth - 1)
        except Exception:
            return {"opaque": type(value).__name__}

    def _convert(self, value: Any, depth: int) -> Any:
        if type(value) in _SCALARS:
            return value
        if isinstance(value, list | tuple | range):
            if len(value) > self._room:
                return self.of(value, -1)
            if all(type(item) is float for item in value):
                self._room -= len(value)
                return list(value)
            return [self.of(item, depth) for item in value]
        if type(value) is not int and (time := times.describe(value)) is not None:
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
            return {"dict": {repr(key): self.of(item, depth) for key, item in value.items()}}
        if isinstance(value, set | frozenset):
            return self.of(sorted(value), depth)
        if name := as_dtype(value):
            return {"dtype": name}
        if is_table(value):
            return self._table(value, {str(name): value[name] for name in value.columns}, depth)
        if hasattr(value, "shape"):
            array = self._array(value, depth)
            if is_column(value) and _row_labels(value):
                array["labelled"] = self._table(value, {str(value.name): value}, depth)
            return array
        return {"opaque": type(value).__name__}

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
        if math.prod(shape) > self._room:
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
        return {**array, "items": self.of(items, depth)}
