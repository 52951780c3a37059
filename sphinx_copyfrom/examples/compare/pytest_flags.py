"""What ``ALLOW_UNICODE``, ``ALLOW_BYTES`` and ``NUMBER`` do to output, as they do in pytest."""

from __future__ import annotations

import re

_PREFIXES = {"ALLOW_UNICODE": "uU", "ALLOW_BYTES": "bB"}
_FLOAT = re.compile(
    r"[-+]?(?<!\d)(?:\d*+\.(?P<decimals>\d++)|\d++\.|\d++(?=[eE][-+]?\d))"
    r"(?:[eE](?P<exponent>[-+]?\d{1,4}))?"
    r"|\.(?P<tail>\d++)"  # The last part of 1.2.3
)


def rewritten(want: str, got: str, flags: frozenset[str]) -> tuple[str, str]:
    for flag, letters in _PREFIXES.items():
        if flag in flags:
            want, got = (re.sub(rf"\b[{letters}](?=[rR]?['\"])", "", text) for text in (want, got))
    return want, _as_precise_as(want, got) if "NUMBER" in flags else got


def _as_precise_as(want: str, got: str) -> str:
    """Each float that is within one of the expected one's last digit becomes the expected one."""
    expected = list(_FLOAT.finditer(want))
    if len(expected) != sum(1 for _ in _FLOAT.finditer(got)):
        return got
    waiting = iter(expected)

    def nearest(actual: re.Match[str]) -> str:
        shown = next(waiting)
        place = int(shown["exponent"] or 0) - len(shown["decimals"] or shown["tail"] or "")
        is_near = abs(float(shown[0]) - float(actual[0])) <= float(f"1e{place}")
        return shown[0] if is_near else actual[0]

    return _FLOAT.sub(nearest, got)
