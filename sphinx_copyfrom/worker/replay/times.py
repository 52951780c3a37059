"""Dates and durations in one form, whatever unit a library counts them in."""

from __future__ import annotations

import datetime
import math
import re
from fractions import Fraction
from typing import Any

_UNIT = re.compile(r"(?:datetime|timedelta)64\[(\d*)(\w+)\]")
_SECONDS = {"W": 604800, "D": 86400, "h": 3600, "m": 60, "s": 1}
_PARTS_OF_A_SECOND = ("ms", "us", "ns", "ps", "fs", "as")
#: These have no length in seconds.
_MONTHS = {"Y": 12, "M": 1}
_START_OF_A_YEAR = "0000-01-01T00:00:00"


def unit_of(value: object) -> tuple[int, str] | None:
    """The step that an array or its element counts time in, such as ``(1, "ms")``."""
    dtype = getattr(value, "dtype", None)
    if getattr(dtype, "kind", None) in ("m", "M") and (found := _UNIT.fullmatch(str(dtype))):
        return int(found[1] or 1), found[2]
    return None


def describe(value: Any) -> Any:
    """None unless the value is one date, time or duration."""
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
    if (unit := unit_of(value)) and not value.shape:
        if value.dtype.kind == "M":
            return {"moment": _moment(str(value))}
        count, name = int(value.astype("int64")) * unit[0], unit[1]
        if name in _MONTHS:
            return {"duration": f"{count * _MONTHS[name]} months"}
        if name in _SECONDS:
            return _duration(Fraction(count * _SECONDS[name]))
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
    return {"duration": f"{'-' * (seconds < 0)}{digits} seconds"}
