"""Show expected against actual output, with marks under what decided."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from textwrap import dedent
from unicodedata import east_asian_width

from ...model.findings import shorten
from . import pytest_flags
from .clashes import Clash, clashes
from .output import prepared
from .tokens import Tolerance

_MOST_LINES = 30
_CONTEXT = 2
_WIDTH = 200
_MOST_KEPT_CHARACTERS = 4000


class _MarkedText:
    def __init__(self, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n")
        self._is_empty = not text.strip()
        self._starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def lines_of(self, span: range) -> range:
        first, last = (
            min(bisect_right(self._starts, place), len(self.lines)) - 1
            for place in (span.start, max(span.start, span.stop - 1))
        )
        return range(first, last + 1)

    def show(self, sign: str, lines: range, spans: list[range]) -> Iterator[str]:
        if self._is_empty:
            yield f"  {sign} (nothing)"
            return
        for number in lines[: _MOST_LINES // 4]:
            line, start = self.lines[number], self._starts[number]
            own = [s for s in spans if s and s.stop > start and s.start < start + len(line)]
            left = max(0, own[0].start - start - _WIDTH // 2) if own and len(line) > _WIDTH else 0
            part, cut = line[left : left + _WIDTH], "…" * bool(left)
            yield f"  {sign} {cut}{part}{'…' * (len(line) > left + _WIDTH)}".rstrip()
            marks = "".join(
                (" ^"[any(place in span for span in own)]) * (1 + (east_asian_width(c) in "WF"))
                for place, c in enumerate(part, start + left)
            )
            # Marks under the whole of a line say nothing.
            if "^" in marks and marks.count("^") < len(line.strip()):
                yield f"  ? {' ' * len(cut)}{marks}".rstrip()
        if len(lines) > _MOST_LINES // 4:
            yield f"  {sign} … {len(lines) - _MOST_LINES // 4} more lines"

    def context(self, start: int, end: int, at_start: bool, at_end: bool) -> Iterator[str]:
        lines = [f"  | {shorten(line, _WIDTH)}".rstrip() for line in self.lines[start:end]]
        head, tail = _CONTEXT * (not at_start), _CONTEXT * (not at_end)
        if len(lines) > head + tail + 1:
            lines[head : len(lines) - tail] = [f"  … {len(lines) - head - tail} lines that agree"]
        yield from lines


@dataclass
class _Hunk:
    want: range
    got: range
    clashes: list[Clash]


def marked(
    want: str, got: str, tolerance: Tolerance, flags: frozenset[str], exact: bool = False
) -> list[str]:
    """Lines for a message: ``-`` is expected, ``+`` is actual and ``?`` marks the line above."""
    want, got, found = _decided(want, got, tolerance, flags, exact)
    expected, actual = _MarkedText(want), _MarkedText(got)
    hunks: list[_Hunk] = []
    for clash in found:
        here, there = expected.lines_of(clash.want), actual.lines_of(clash.got)
        last = hunks[-1] if hunks else None
        if last and (here.start < last.want.stop or there.start < last.got.stop):
            last.want = range(last.want.start, max(last.want.stop, here.stop))
            last.got = range(last.got.start, max(last.got.stop, there.stop))
            last.clashes.append(clash)
        else:
            hunks.append(_Hunk(here, there, [clash]))
    if not hunks:  # Only white space at the ends of lines, or a checker's own reasons.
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
    """Both texts for the report. Long ones are cut round what decided."""
    starts = [0, 0]
    if max(len(want), len(got)) > _MOST_KEPT_CHARACTERS:
        want, got, found = _decided(want, got, tolerance, flags, exact)
        if found:
            starts = [max(0, span.start - _MOST_KEPT_CHARACTERS // 2) for span in found[0]]
    expected, actual = (
        shorten("…" * bool(start) + text[start:], _MOST_KEPT_CHARACTERS).rstrip("\n")
        for text, start in zip((want, got), starts, strict=True)
    )
    return expected, actual


def _decided(
    want: str, got: str, tolerance: Tolerance, flags: frozenset[str], exact: bool
) -> tuple[str, str, list[Clash]]:
    """The texts to show, which are the written ones unless that would mark what is free."""
    ellipsis, plain = "ELLIPSIS" in flags, want.replace("<BLANKLINE>", "")
    rules = None if exact and "FLOAT_CMP" not in flags else tolerance.under(flags)
    compared = pytest_flags.rewritten(plain, got, flags)
    if rules:
        compared = prepared(*compared, rules)
        if (flush := (dedent(compared[0]), dedent(compared[1]))) != compared:
            has_margin = len(clashes(*flush, rules, ellipsis)) < len(
                clashes(*compared, rules, ellipsis)
            )
            compared = flush if has_margin else compared
    elif "NORMALIZE_WHITESPACE" in flags and (loose := clashes(*compared, _NO_ROUNDING, ellipsis)):
        return *compared, loose
    found = clashes(*compared, rules, ellipsis) or clashes(*compared, None, ellipsis)
    if compared != (plain, got) and len(own := clashes(plain, got, rules, ellipsis)) == len(found):
        return plain, got, own
    return *compared, found


_NO_ROUNDING = Tolerance(0, heeds_breaks=False)
