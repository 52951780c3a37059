"""Compare the results of a conversion's two sides, as ``worker/values.py`` describes them."""

from __future__ import annotations

import cmath
from dataclasses import dataclass
from typing import Any

from ..core.findings import shorten


@dataclass
class Comparison:
    rtol: float
    atol: float
    #: The first difference in shape or kind of element, and the first in value.
    form: str = ""
    value: str = ""
    #: A part that could not be compared.
    opaque: str = ""
    #: Whether some array's elements could not be read.
    unread: bool = False

    def add(self, a: Any, b: Any, at: str = "") -> Comparison:
        if self.form:
            return self
        where = f" at {at}" if at else ""
        if opaque := [side["opaque"] for side in (a, b) if _is(side, "opaque")]:
            self.opaque = self.opaque or opaque[0]
        elif _is(a, "shape") or _is(b, "shape"):
            self._arrays(a, b, at)
        elif _kind(a) != _kind(b):
            self.form = f"the kinds differ{where}: {_show(a)} against {_show(b)}"
        elif isinstance(a, list) and len(a) != len(b):
            self.form = f"the lengths differ{where}: {len(a)} against {len(b)}"
        elif isinstance(a, list):
            for index, (x, y) in enumerate(zip(a, b, strict=True)):
                if x != y or type(x) is not type(y) or isinstance(x, list | dict):
                    self.add(x, y, f"{at}[{index}]")
        elif _is(a, "dict") and set(a["dict"]) != set(b["dict"]):
            keys = (shorten(", ".join(side["dict"]), 80) for side in (a, b))
            self.form = f"the keys differ{where}: {' against '.join(keys)}"
        elif _is(a, "dict"):
            for key, item in a["dict"].items():
                self.add(item, b["dict"][key], f"{at}[{key}]")
        elif not self.value and not self._equal(a, b):
            self.value = f"the values differ{where}: {_show(a)} against {_show(b)}"
        return self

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
            self.add(x, y, at)

    def _equal(self, a: Any, b: Any) -> bool:
        if _kind(a) not in ("float", "complex"):
            return bool(a == b)
        x, y = (complex(*side["complex"]) if _is(side, "complex") else side for side in (a, b))
        if not (cmath.isfinite(x) and cmath.isfinite(y)):
            return bool(x == y or (cmath.isnan(x) and cmath.isnan(y)))
        return bool(abs(x - y) <= self.atol + self.rtol * abs(x))


def _is(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value


def _kind(value: Any) -> str:
    return next(iter(value)) if isinstance(value, dict) else type(value).__name__


def _show(value: Any) -> str:
    if isinstance(value, list) or _is(value, "dict"):
        return "a sequence" if isinstance(value, list) else "a dict"
    plain = complex(*value["complex"]) if _is(value, "complex") else value
    return f"{shorten(repr(plain), 60)} ({_kind(value)})"
