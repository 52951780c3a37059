"""Show expected and actual output, with marks under the parts that failed the comparison."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from textwrap import dedent

from ...core.text import display_width
from ...model.findings import shorten
from .clashes import Clash, clashes
from .output import apply_pytest_flags, prepared
from .tokens import Tolerance

_MOST_LINES = 30
_CONTEXT = 2
_WIDTH = 200
_MOST_KEPT_CHARACTERS = 4000


class _MarkedText:
    """One side of a comparison, split into lines."""

    def __init__(self, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n")
        self._is_empty = not text.strip()
        self._starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def lines_of(self, span: range) -> range:
        """Return the numbers of the lines that a range of characters touches."""
        first, last = (
            min(bisect_right(self._starts, place), len(self.lines)) - 1
            for place in (span.start, max(span.start, span.stop - 1))
        )
        return range(first, last + 1)

    def show(self, sign: str, lines: range, spans: list[range]) -> Iterator[str]:
        """Yield the lines after ``sign``, each followed by marks under its part of ``spans``."""
        if self._is_empty:
            yield f"  {sign} (nothing)"
            return
        for number in lines[: _MOST_LINES // 4]:
            line, start = self.lines[number], self._starts[number]
            on_line = [s for s in spans if s and s.stop > start and s.start < start + len(line)]
            left = (
                max(0, on_line[0].start - start - _WIDTH // 2)
                if on_line and len(line) > _WIDTH
                else 0
            )
            part = line[left : left + _WIDTH]
            cut = "…" if left else ""
            cut_end = "…" if len(line) > left + _WIDTH else ""
            yield f"  {sign} {cut}{part}{cut_end}".rstrip()
            marks = "".join(
                ("^" if any(place in span for span in on_line) else " ") * display_width(character)
                for place, character in enumerate(part, start + left)
            )
            # Marks under the whole of a line say nothing.
            if "^" in marks and marks.count("^") < len(line.strip()):
                yield f"  ? {' ' * len(cut)}{marks}".rstrip()
        if len(lines) > _MOST_LINES // 4:
            yield f"  {sign} … {len(lines) - _MOST_LINES // 4} more lines"

    def context(self, start: int, end: int, at_start: bool, at_end: bool) -> Iterator[str]:
        """Yield lines that agree, leaving out those that are far from any difference."""
        lines = [f"  | {shorten(line, _WIDTH)}".rstrip() for line in self.lines[start:end]]
        head = 0 if at_start else _CONTEXT
        tail = 0 if at_end else _CONTEXT
        if len(lines) > head + tail + 1:
            lines[head : len(lines) - tail] = [f"  … {len(lines) - head - tail} lines that agree"]
        yield from lines


@dataclass
class _Hunk:
    """Expected and actual lines that are shown together, and the clashes in them."""

    want: range
    got: range
    clashes: list[Clash]


def marked(
    want: str, got: str, tolerance: Tolerance, flags: frozenset[str], exact: bool = False
) -> list[str]:
    """Return a diff's lines: ``-`` is expected, ``+`` is actual, ``?`` marks the line above."""
    want, got, found = _texts_and_clashes(want, got, tolerance, flags, exact)
    expected, actual = _MarkedText(want), _MarkedText(got)
    hunks: list[_Hunk] = []
    for clash in found:
        want_lines, got_lines = expected.lines_of(clash.want), actual.lines_of(clash.got)
        last = hunks[-1] if hunks else None
        if last and (want_lines.start < last.want.stop or got_lines.start < last.got.stop):
            last.want = range(last.want.start, max(last.want.stop, want_lines.stop))
            last.got = range(last.got.start, max(last.got.stop, got_lines.stop))
            last.clashes.append(clash)
        else:
            hunks.append(_Hunk(want_lines, got_lines, [clash]))
    if not hunks:  # Only trailing white space differs, or a custom checker rejected the output.
        sides = (("-", want), ("+", got))
        return [f"  {sign} {shorten(ascii(text), 2 * _WIDTH)}" for sign, text in sides]
    lines: list[str] = []
    position = 0
    for hunk in hunks:
        if len(lines) >= _MOST_LINES:
            return [*lines, "  … and more lines differ"]
        lines += expected.context(position, hunk.want.start, not position, False)
        lines += expected.show("-", hunk.want, [clash.want for clash in hunk.clashes])
        lines += actual.show("+", hunk.got, [clash.got for clash in hunk.clashes])
        position = hunk.want.stop
    return [*lines, *expected.context(position, len(expected.lines), False, True)]


def excerpts(
    want: str, got: str, tolerance: Tolerance, flags: frozenset[str], exact: bool = False
) -> tuple[str, str]:
    """Return both texts for the report, cutting long ones down to the first difference."""
    starts = [0, 0]
    if max(len(want), len(got)) > _MOST_KEPT_CHARACTERS:
        want, got, found = _texts_and_clashes(want, got, tolerance, flags, exact)
        if found:
            starts = [max(0, span.start - _MOST_KEPT_CHARACTERS // 2) for span in found[0]]
    expected, actual = (
        shorten(f"…{text[start:]}" if start else text, _MOST_KEPT_CHARACTERS).rstrip("\n")
        for text, start in zip((want, got), starts, strict=True)
    )
    return expected, actual


def _texts_and_clashes(
    want: str, got: str, tolerance: Tolerance, flags: frozenset[str], exact: bool
) -> tuple[str, str, list[Clash]]:
    """Return the two texts to show, and their clashes.

    The texts are shown as written, unless that would mark differences that are allowed.
    """
    ellipsis, plain = "ELLIPSIS" in flags, want.replace("<BLANKLINE>", "")
    rules = None if exact and "FLOAT_CMP" not in flags else tolerance.under(flags)
    compared = apply_pytest_flags(plain, got, flags)
    if rules:
        compared = prepared(*compared, rules)
        if (dedented := (dedent(compared[0]), dedent(compared[1]))) != compared:
            has_margin = len(clashes(*dedented, rules, ellipsis)) < len(
                clashes(*compared, rules, ellipsis)
            )
            compared = dedented if has_margin else compared
    elif "NORMALIZE_WHITESPACE" in flags and (loose := clashes(*compared, _NO_ROUNDING, ellipsis)):
        return *compared, loose
    found = clashes(*compared, rules, ellipsis) or clashes(*compared, None, ellipsis)
    if compared != (plain, got) and len(as_written := clashes(plain, got, rules, ellipsis)) == len(
        found
    ):
        return plain, got, as_written
    return *compared, found


_NO_ROUNDING = Tolerance(0, heeds_breaks=False)
