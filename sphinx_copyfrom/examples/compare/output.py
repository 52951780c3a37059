"""Decide whether an example's actual output agrees with the expected output."""

from __future__ import annotations

import re
import textwrap

from . import sets
from .tokens import Token, Tolerance, segments_of, token_matches, tokens_of

__all__ = ["Search", "Tolerance", "agrees", "apply_pytest_flags", "prepared"]

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}m")
#: Token comparisons allowed per token, which keeps the search for what follows a ``...`` linear.
_EFFORT = 50

_STRING_PREFIXES = {"ALLOW_UNICODE": "uU", "ALLOW_BYTES": "bB"}
_FLOAT = re.compile(
    r"[-+]?(?<!\d)(?:\d*+\.(?P<decimals>\d++)|\d++\.|\d++(?=[eE][-+]?\d))"
    r"(?:[eE](?P<exponent>[-+]?\d{1,4}))?"
    r"|\.(?P<tail>\d++)"  # The last part of 1.2.3
)


def agrees(
    want: str,
    got: str,
    tolerance: Tolerance,
    flags: frozenset[str] = frozenset({"ELLIPSIS"}),
    exact: bool = False,
) -> bool:
    """Return whether doctest accepts the output or, unless ``exact``, our tolerance does."""
    if want == got:
        return True
    rewritten = apply_pytest_flags(want, got, flags)
    if any(_doctest_accepts(*texts, flags) for texts in {(want, got), rewritten}):
        return True
    if exact and "FLOAT_CMP" not in flags:
        return False
    tolerance = tolerance.under(flags)
    want, got = prepared(*rewritten, tolerance)
    # Only for doctest can a `...` stand for a part of a word.
    if tolerance.normalize and _doctest_accepts(want, got, flags):
        return True
    if "NORMALIZE_WHITESPACE" in flags:  # Unlike our tolerance, the flag applies in strings too.
        want, got = " ".join(want.split()), " ".join(got.split())
    # A margin that all lines of a text have is the page's layout.
    pairs = dict.fromkeys([(want, got), (textwrap.dedent(want), textwrap.dedent(got))])
    return any(_tokens_agree(*pair, tolerance, flags, exact) for pair in pairs)


def _tokens_agree(
    want: str, got: str, tolerance: Tolerance, flags: frozenset[str], exact: bool
) -> bool:
    wanted, actual = tokens_of(want, "ELLIPSIS" in flags), tokens_of(got)
    if Search(actual, tolerance).matches(segments_of(wanted)):
        return True
    if exact or "{" not in want:
        return False
    return Search(sets.in_order(actual), tolerance).matches(segments_of(sets.in_order(wanted)))


def prepared(want: str, got: str, tolerance: Tolerance) -> tuple[str, str]:
    """Return both texts as they are compared token by token, with ``normalize`` applied."""
    want, got = want.replace("<BLANKLINE>", ""), _COLOUR.sub("", got)
    for pattern, replacement in tolerance.normalize:
        want, got = re.sub(pattern, replacement, want), re.sub(pattern, replacement, got)
    return want, got


def _doctest_accepts(want: str, got: str, flags: frozenset[str]) -> bool:
    import doctest  # Slow to import, and a build that runs nothing does not need it.

    # Look up every flag by name: conf.py may register more flags, and replace the checker.
    options = sum(doctest.OPTIONFLAGS_BY_NAME.get(name, 0) for name in flags)
    if got and not got.endswith("\n"):
        got += "\n"
    return doctest.OutputChecker().check_output(want, got, options)


class Search:
    """Finds runs of expected tokens among the actual ones."""

    def __init__(self, got: list[Token], tolerance: Tolerance | None) -> None:
        self._got = got
        self._tolerance = tolerance
        self._effort = _EFFORT * len(got) + 10_000

    def matches(self, segments: list[list[Token]]) -> bool:
        """Return whether the output consists of the segments, with anything between them."""
        if len(segments) == 1:
            return len(segments[0]) == len(self._got) and self.is_at(segments[0], 0)
        first, *middle, last = segments
        position, end = len(first), len(self._got) - len(last)
        if position > end or not self.is_at(first, 0) or not self.is_at(last, end):
            return False
        for segment in middle:
            found = self.find(segment, position, end)
            if found is None:
                return False
            position = found + len(segment)
        return True

    def find(self, segment: list[Token], start: int, end: int) -> int | None:
        """Return the first position between ``start`` and ``end`` at which the segment matches."""
        # The leftmost match is always the best, since it leaves the most room for later segments.
        places = range(start, end - len(segment) + 1)
        return next((place for place in places if self.is_at(segment, place)), None)

    def is_at(self, segment: list[Token], start: int) -> bool:
        """Return whether the segment matches at ``start``, or False once the effort is spent."""
        for index, token in enumerate(segment, start):
            self._effort -= 1
            if self._effort < 0 or not token_matches(token, self._got[index], self._tolerance):
                return False
        return True


def apply_pytest_flags(want: str, got: str, flags: frozenset[str]) -> tuple[str, str]:
    """Return both texts with pytest's ``ALLOW_UNICODE``, ``ALLOW_BYTES`` and ``NUMBER`` applied."""
    for flag, letters in _STRING_PREFIXES.items():
        if flag in flags:
            want, got = (re.sub(rf"\b[{letters}](?=[rR]?['\"])", "", text) for text in (want, got))
    return want, _as_precise_as(want, got) if "NUMBER" in flags else got


def _as_precise_as(want: str, got: str) -> str:
    """Replace each float in ``got`` by the expected one, if within one unit of its last digit."""
    expected = list(_FLOAT.finditer(want))
    if len(expected) != sum(1 for _ in _FLOAT.finditer(got)):
        return got
    remaining = iter(expected)

    def nearest(actual: re.Match[str]) -> str:
        shown = next(remaining)
        place = int(shown["exponent"] or 0) - len(shown["decimals"] or shown["tail"] or "")
        is_near = abs(float(shown[0]) - float(actual[0])) <= float(f"1e{place}")
        return shown[0] if is_near else actual[0]

    return _FLOAT.sub(nearest, got)
