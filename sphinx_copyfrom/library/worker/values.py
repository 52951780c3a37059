"""Turn a conversion's result into JSON, knowing libraries only by the protocols they share.

Scalars stay as they are, sequences become lists, and the rest becomes a dict with one of the
keys ``complex``, ``bytes``, ``dict``, ``shape`` (an array) or ``opaque``.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping
from typing import Any

from .protocol.jobs import Limits


def snapshot(value: object, limits: Limits) -> Any:
    return _Snapshot(limits.value_elements).of(value, limits.value_depth)


class _Snapshot:
    def __init__(self, room: int) -> None:
        self._room = room

    def of(self, value: Any, depth: int) -> Any:
        self._room -= 1
        if depth < 0 or self._room < 0:
            return {"opaque": "a value that is too large or too deep"}
        try:
            return self._convert(value, depth - 1)
        except Exception:
            return {"opaque": type(value).__name__}

    def _convert(self, value: Any, depth: int) -> Any:
        if value is None or type(value) in (bool, float, str):
            return value
        if isinstance(value, numbers.Integral):
            # Python refuses to turn a very long integer into text.
            return int(value) if abs(int(value)) < 10**1000 else {"bytes": hex(int(value))}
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
        if isinstance(value, list | tuple | range):
            if len(value) > self._room:
                return self.of(value, -1)
            return [self.of(item, depth) for item in value]
        if hasattr(value, "columns") and hasattr(value, "shape"):
            return self.of({str(name): value[name] for name in value.columns}, depth)
        if hasattr(value, "shape"):
            return self._array(value, depth)
        if hasattr(value, "isoformat"):
            return str(value.isoformat())
        return {"opaque": type(value).__name__}

    def _array(self, value: Any, depth: int) -> dict[str, Any]:
        shape = [int(length) for length in value.shape]
        if math.prod(shape) > self._room:
            return {"shape": shape}
        try:
            read = getattr(value, "tolist", None) or getattr(value, "to_list", None)
            items = read() if read else value.__array__().tolist()
        except Exception:  # A sparse array, or one on a device that cannot be read.
            return {"shape": shape}
        if len(shape) == 1:  # Libraries mark a missing value with either None or NaN.
            items = [math.nan if item is None else item for item in items]
        return {"shape": shape, "items": self.of(items, depth)}
