"""Whether an example's actual output agrees with the expected one."""

from __future__ import annotations

import decimal
import re
from dataclasses import dataclass
from decimal import Decimal

from .flags import DOCTEST_FLAGS

_EXPONENT = r"[eE][-+]?[0-9]{1,4}(?![0-9])"
_TOKEN = re.compile(
    rf"""
      (?P<ellipsis>\.\.\.)
    | (?P<address>(?:(?<=\bat\ )|(?<=@)|(?<=@\ ))0x[0-9a-fA-F]++|0x[0-9a-fA-F]{{6,}}+(?=>))
    | (?P<exact>0x[0-9a-fA-F]++|[0-9]++(?:\.[0-9]++){{2,}}+)  # hexadecimal, or a version
    | (?P<float>(?:[-+]\ {{0,8}})?(?:
          [0-9]++\.(?!\.\.(?!\.))[0-9]*+(?:{_EXPONENT})?
        | (?<![\w)\]])\.[0-9]++(?:{_EXPONENT})?
        | [0-9]++{_EXPONENT}(?![0-9a-fA-F])
        | [0-9]++(?=(?:[-+][0-9.]{{1,40}}+(?:{_EXPONENT})?)?j\b)  # Python prints 1.0+2.0j as 1+2j
      ))
    | [0-9]++
    | [^\W\d\u2e80-\u9fff][^\W\u2e80-\u9fff]*+  # Chinese puts no space before a number
    | \S
    """,
    re.VERBOSE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}m")
_EXACT = decimal.Context(prec=200, traps=[])
#: Token comparisons allowed per token, which keeps the search for what follows a ``...`` linear.
_EFFORT = 50


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-5
    atol: float = 0
    normalize: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class _Token:
    text: str
    kind: str | None
    #: Touching a ``...``, the token may be only the start or the end of the actual one.
    open_start: bool = False
    open_end: bool = False


def agrees(
    want: str, got: str, tolerance: Tolerance, flags: frozenset[str] = frozenset({"ELLIPSIS"})
) -> bool:
    if want == got or _doctest_accepts(want, got, flags):
        return True
    want, got = want.replace("<BLANKLINE>", ""), _COLOUR.sub("", got)
    for pattern, replacement in tolerance.normalize:
        want, got = re.sub(pattern, replacement, want), re.sub(pattern, replacement, got)
    return _Search(_tokens(got), tolerance).matches(_segments(want, "ELLIPSIS" in flags))


def _doctest_accepts(want: str, got: str, flags: frozenset[str]) -> bool:
    import doctest  # Slow to import, and a build that runs nothing does not need it.

    options = sum(doctest.OPTIONFLAGS_BY_NAME[name] for name in flags if name in DOCTEST_FLAGS)
    if got and not got.endswith("\n"):
        got += "\n"
    return doctest.OutputChecker().check_output(want, got, options)


def _tokens(text: str) -> list[_Token]:
    return [_Token(match[0], match.lastgroup) for match in _TOKEN.finditer(text)]


def _segments(want: str, ellipsis: bool) -> list[list[_Token]]:
    """The runs of tokens between the ``...``."""
    segments: list[list[_Token]] = [[]]
    for match in _TOKEN.finditer(want):
        if ellipsis and match.lastgroup == "ellipsis":
            segments.append([])
        else:
            before = ellipsis and want.endswith("...", 0, match.start())
            after = ellipsis and want.startswith("...", match.end())
            segments[-1].append(_Token(match[0], match.lastgroup, before, after))
    return segments


class _Search:
    def __init__(self, got: list[_Token], tolerance: Tolerance) -> None:
        self._got = got
        self._rtol, self._atol = Decimal(str(tolerance.rtol)), Decimal(str(tolerance.atol))
        self._effort = _EFFORT * len(got) + 10_000

    def matches(self, segments: list[list[_Token]]) -> bool:
        if len(segments) == 1:
            return len(segments[0]) == len(self._got) and self._is_at(segments[0], 0)
        first, *middle, last = segments
        position, end = len(first), len(self._got) - len(last)
        if position > end or not self._is_at(first, 0) or not self._is_at(last, end):
            return False
        for segment in middle:
            # The leftmost place is always the best, since it leaves the most for the rest.
            places = range(position, end - len(segment) + 1)
            found = next((place for place in places if self._is_at(segment, place)), None)
            if found is None:
                return False
            position = found + len(segment)
        return True

    def _is_at(self, segment: list[_Token], start: int) -> bool:
        for index, token in enumerate(segment, start):
            self._effort -= 1
            if self._effort < 0 or not self._same(token, self._got[index]):
                return False
        return True

    def _same(self, want: _Token, got: _Token) -> bool:
        if want.text == got.text or want.kind == got.kind == "address":
            return True
        if want.kind == got.kind == "float" and self._close(want.text, got.text):
            return True
        if want.open_start and want.open_end:
            return want.text in got.text
        if want.open_start:
            return got.text.endswith(want.text)
        return want.open_end and got.text.startswith(want.text)

    def _close(self, want: str, got: str) -> bool:
        expected, actual = (_EXACT.create_decimal(text.replace(" ", "")) for text in (want, got))
        _, digits, exponent = expected.as_tuple()
        with decimal.localcontext(_EXACT):
            error = abs(actual - expected)
            if error <= self._atol + self._rtol * abs(expected):
                return True
            return len(digits) >= 3 and error <= Decimal(5).scaleb(int(exponent) - 1)
