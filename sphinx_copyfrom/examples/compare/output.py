"""Whether an example's actual output agrees with the expected one."""

from __future__ import annotations

import re
import textwrap

from . import pytest_flags, sets
from .tokens import Token, Tolerance, segments_of, stands_for, tokens_of

__all__ = ["Search", "Tolerance", "agrees", "prepared"]

_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}m")
#: Token comparisons allowed per token, which keeps the search for what follows a ``...`` linear.
_EFFORT = 50


def agrees(
    want: str,
    got: str,
    tolerance: Tolerance,
    flags: frozenset[str] = frozenset({"ELLIPSIS"}),
    exact: bool = False,
) -> bool:
    if want == got:
        return True
    rewritten = pytest_flags.rewritten(want, got, flags)
    if any(_doctest_accepts(*texts, flags) for texts in {(want, got), rewritten}):
        return True
    if exact and "FLOAT_CMP" not in flags:
        return False
    tolerance = tolerance.under(flags)
    want, got = prepared(*rewritten, tolerance)
    # Only for doctest can a `...` stand for a part of a word.
    if tolerance.normalize and _doctest_accepts(want, got, flags):
        return True
    if "NORMALIZE_WHITESPACE" in flags:  # Which, unlike our own freedom, reaches into strings.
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
    """Both texts as they are compared token by token."""
    want, got = want.replace("<BLANKLINE>", ""), _COLOUR.sub("", got)
    for pattern, replacement in tolerance.normalize:
        want, got = re.sub(pattern, replacement, want), re.sub(pattern, replacement, got)
    return want, got


def _doctest_accepts(want: str, got: str, flags: frozenset[str]) -> bool:
    import doctest  # Slow to import, and a build that runs nothing does not need it.

    # Not only its own: conf.py may register flags, and replace the checker.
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
        # The leftmost place is always the best, since it leaves the most for the rest.
        places = range(start, end - len(segment) + 1)
        return next((place for place in places if self.is_at(segment, place)), None)

    def is_at(self, segment: list[Token], start: int) -> bool:
        for index, token in enumerate(segment, start):
            self._effort -= 1
            if self._effort < 0 or not stands_for(token, self._got[index], self._tolerance):
                return False
        return True
