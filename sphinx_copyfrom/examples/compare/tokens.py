"""Split output into tokens, and decide when an expected token matches an actual one."""

from __future__ import annotations

import decimal
import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

_EXPONENT = r"[eE][-+]?[0-9]{1,4}(?![0-9])"
_AFTER_AT = r"(?:(?<=\bat\ )|(?<=@)|(?<=@\ ))"
#: The kinds of token that a page may write for an address. The address that the code prints has to
#: be as long as a real one.
ADDRESSES = ("address", "short_address")
_TOKEN = re.compile(
    rf"""
      (?P<ellipsis>\.\.\.)
    | (?P<address>{_AFTER_AT}0x[0-9a-fA-F]{{7,}}+|0x[0-9a-fA-F]{{9,}}+(?=>))
    | (?P<short_address>{_AFTER_AT}0x[0-9a-fA-F]++|0x[0-9a-fA-F]{{6,}}+(?=>))  # only on a page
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
#: A trailing zero that was asked for: Python prints ``1.0`` by default, but never ``1.10``.
_LAST_ZERO = re.compile(r"\.[0-9]+0(?![0-9])")
_DEFAULT_RTOL = 1e-5
_FLOAT_CMP_ATOL = 1e-8
#: A difference of this size changes a sum of money.
_HALF_A_CENT = Decimal("0.005")


@dataclass(frozen=True)
class Tolerance:
    """How far actual output may differ from the expected output."""

    #: None selects the default, which is stricter with large numbers than a value that a user sets.
    rtol: float | None = None
    atol: float = 0
    normalize: tuple[tuple[str, str], ...] = ()
    #: Whether trailing zeros, and white space, count outside brackets.
    heeds_zeros: bool = True
    heeds_breaks: bool = True

    def under(self, flags: frozenset[str]) -> Tolerance:
        """Return this tolerance, loosened to match the test runners that define the flags."""
        loosened = replace(self, heeds_breaks=False) if "NORMALIZE_WHITESPACE" in flags else self
        if "FLOAT_CMP" not in flags:
            return loosened
        rtol = _DEFAULT_RTOL if self.rtol is None else self.rtol
        return replace(loosened, rtol=rtol, atol=max(self.atol, _FLOAT_CMP_ATOL), heeds_zeros=False)


class Token(NamedTuple):
    """A word, number or symbol of an output, with its position and surroundings."""

    text: str
    kind: str | None = None
    start: int = 0
    #: The white space before the token, or None if a ``...`` may stand for the white space.
    gap: str | None = None
    #: Whether the token is after a string's prefix or opening quote, up to its closing quote.
    is_quoted: bool = False
    #: A token that touches a ``...`` may be only the start or the end of the actual token.
    open_start: bool = False
    open_end: bool = False
    #: Whether the token is after an opening bracket, up to the closing bracket. The layout in
    #: brackets depends on the printer, so it is not compared.
    is_bracketed: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokens_of(text: str, ellipsis: bool = False) -> list[Token]:
    """Split a text into tokens. With ``ellipsis``, each ``...`` gets the kind ``any``."""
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
        open_start = follows_any and start == position
        open_end = ellipsis and text.startswith("...", end)
        tokens.append(Token(match[0], kind, start, gap, start > opening, open_start, open_end))
        position = end
    for span in _in_brackets(tokens):
        tokens[span] = [token._replace(is_bracketed=True) for token in tokens[span]]
    return tokens


def _in_brackets(tokens: list[Token]) -> list[slice]:
    """Return the slices of tokens in the outermost pairs of brackets.

    A bracket that is never closed is plain text, and ``(0, 1]`` is a pair.
    """
    opened: list[int] = []
    spans: list[slice] = []
    for index, token in enumerate(tokens):
        if token.text in "([{" and not token.is_quoted:
            opened.append(index)
        elif token.text in ")]}" and not token.is_quoted and opened:
            start = opened.pop() + 1
            while spans and spans[-1].start > start:
                spans.pop()
            spans.append(slice(start, index + 1))
    return spans


def segments_of(tokens: list[Token]) -> list[list[Token]]:
    """Split the tokens at each ``...``."""
    segments: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "any":
            segments.append([])
        else:
            segments[-1].append(token)
    return segments


def token_matches(want: Token, got: Token, tolerance: Tolerance | None) -> bool:
    """Return whether an expected token matches an actual one.

    With no tolerance, nothing may differ. In a string, only an address may.
    """
    is_strict = tolerance is None or got.is_quoted
    if is_strict and want.gap is not None and want.gap != got.gap:
        return False
    if tolerance and tolerance.heeds_breaks and is_laid_out_otherwise(want, got):
        return False
    if want.text == got.text or (tolerance and got.kind == "address" and want.kind in ADDRESSES):
        return True
    are_floats = not is_strict and want.kind == got.kind == "float"
    if tolerance and are_floats and _close(want.text, got, tolerance):
        return True
    if want.open_start and want.open_end:
        return want.text in got.text
    if want.open_start:
        return got.text.endswith(want.text)
    return want.open_end and got.text.startswith(want.text)


def is_laid_out_otherwise(want: Token, got: Token) -> bool:
    """Return whether a line break, the indentation or the presence of a space differs.

    A page may wrap a long line, and may have more or fewer spaces where the code prints any.
    """
    if want.gap is None or got.gap is None or got.is_bracketed:
        return False
    wanted, actual = _indentation(want), _indentation(got)
    if wanted is None:
        return actual is not None or bool(want.gap) != bool(got.gap)
    # Doctest has turned the page's tabs into spaces.
    return actual is not None and "\t" not in wanted + actual and wanted != actual


def _indentation(token: Token) -> str | None:
    """Return the white space before a token that starts a line, or else None."""
    gap = token.gap or ""
    return gap.rpartition("\n")[2] if "\n" in gap or token.start == len(gap) else None


def lacks_break(want: Token, got: Token) -> bool:
    """Return whether a line of the output starts here, and the page's line goes on."""
    starts_line = "\n" in (got.gap or "") and not got.is_bracketed
    return starts_line and want.gap is not None and _indentation(want) is None


def value_of(text: str) -> Decimal:
    """Return the exact value of a float token."""
    return _EXACT.create_decimal(text.replace(" ", ""))


def _close(want: str, got: Token, tolerance: Tolerance) -> bool:
    """Return whether two floats are equal within the tolerance, or to the digits that are shown."""
    expected, actual = value_of(want), value_of(got.text)
    with decimal.localcontext(_EXACT):
        error, atol = abs(actual - expected), Decimal(str(tolerance.atol))
        allowed = atol + Decimal(str(tolerance.rtol or 0)) * abs(expected)
        if not error and tolerance.heeds_zeros and not got.is_bracketed:
            # A tolerance that the user set may cover the last digit, even if that digit is a zero.
            has_zero = _LAST_ZERO.search(got.text) or ("e" not in want and _LAST_ZERO.search(want))
            is_significant = has_zero and allowed < min(_last_place(actual), _last_place(expected))
            return not is_significant or _last_place(expected) == _last_place(actual)
        if error <= allowed:
            return True
        is_small = "e" in want.lower() or error - atol < _HALF_A_CENT
        by_default = atol + Decimal(str(_DEFAULT_RTOL)) * abs(expected)
        if tolerance.rtol is None and is_small and error <= by_default:
            return True
        return len(expected.as_tuple().digits) >= 3 and error <= _last_place(expected) / 2


def _last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(int(number.as_tuple().exponent))
