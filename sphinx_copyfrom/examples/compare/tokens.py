"""Output as tokens, and when an expected token stands for an actual one."""

from __future__ import annotations

import decimal
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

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
#: A string as ``repr`` writes it. A quote that touches a word is an apostrophe or a prime.
_STRING = re.compile(
    r"""(?<![A-Za-z0-9_\\)\]])[bu]?
        (?:'(?:\\.|[^'\\\n])*+'|"(?:\\.|[^"\\\n])*+")
        (?![A-Za-z0-9_])""",
    re.VERBOSE,
)
_EXACT = decimal.Context(prec=200, traps=[])


@dataclass(frozen=True)
class Tolerance:
    rtol: float = 1e-5
    atol: float = 0
    normalize: tuple[tuple[str, str], ...] = ()


class Token(NamedTuple):
    text: str
    kind: str | None = None
    start: int = 0
    #: The white space before it, or None where a ``...`` may stand for that.
    gap: str | None = None
    #: After a string's prefix or opening quote, up to its closing one.
    is_quoted: bool = False
    #: Touching a ``...``, the token may be only the start or the end of the actual one.
    open_start: bool = False
    open_end: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens_of(text: str, ellipsis: bool = False) -> list[Token]:
    """With ``ellipsis``, each ``...`` has the kind ``any``."""
    strings = (match.span() for match in _STRING.finditer(text))
    opening = closing = position = 0
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        while start >= closing:
            opening, closing = next(strings, (len(text), len(text)))
        kind = "any" if ellipsis and match.lastgroup == "ellipsis" else match.lastgroup
        follows_any = bool(tokens) and tokens[-1].kind == "any"
        gap = None if follows_any else text[position:start]
        before, after = follows_any and start == position, ellipsis and text.startswith("...", end)
        tokens.append(Token(match[0], kind, start, gap, start > opening, before, after))
        position = end
    return tokens


def segments_of(tokens: list[Token]) -> list[list[Token]]:
    """The runs of tokens between the ``...``."""
    segments: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "any":
            segments.append([])
        else:
            segments[-1].append(token)
    return segments


def stands_for(want: Token, got: Token, tolerance: Tolerance | None) -> bool:
    """With no tolerance nothing is free. In a string, only an address is."""
    is_strict = tolerance is None or got.is_quoted
    if is_strict and want.gap is not None and want.gap != got.gap:
        return False
    if want.text == got.text or (tolerance and want.kind == got.kind == "address"):
        return True
    are_floats = not is_strict and want.kind == got.kind == "float"
    if tolerance and are_floats and _close(want.text, got.text, tolerance):
        return True
    if want.open_start and want.open_end:
        return want.text in got.text
    if want.open_start:
        return got.text.endswith(want.text)
    return want.open_end and got.text.startswith(want.text)


def value_of(text: str) -> Decimal:
    return _EXACT.create_decimal(text.replace(" ", ""))


def _close(want: str, got: str, tolerance: Tolerance) -> bool:
    expected, actual = value_of(want), value_of(got)
    _, digits, exponent = expected.as_tuple()
    with decimal.localcontext(_EXACT):
        error = abs(actual - expected)
        if error <= Decimal(str(tolerance.atol)) + Decimal(str(tolerance.rtol)) * abs(expected):
            return True
        return len(digits) >= 3 and error <= Decimal(5).scaleb(int(exponent) - 1)
