"""Find the tokens that made a comparison fail, leaving out those that are allowed to differ."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from . import sets
from .output import Search
from .tokens import Token, Tolerance, lacks_break, segments_of, token_matches, tokens_of

#: Aligning is quadratic, so a longer stretch is marked by its first token alone.
_MOST_ALIGNED = 600
_MOST_FOUND = 200


class Clash(NamedTuple):
    """The character ranges that differ in the expected and the actual text. One may be empty."""

    want: range
    got: range


def clashes(want: str, got: str, tolerance: Tolerance | None, ellipsis: bool) -> list[Clash]:
    """Return the differences between the texts, in order. With no tolerance, white space counts."""
    wanted, actual = tokens_of(want, ellipsis), tokens_of(got)
    found = list(islice(_Finder(actual, tolerance).all(wanted), _MOST_FOUND))
    if tolerance and "{" in want:
        ordered = _Finder(sets.in_order(actual), tolerance).all(sets.in_order(wanted))
        with_sorted_sets = sorted(islice(ordered, _MOST_FOUND), key=lambda clash: clash.want.start)
        if with_sorted_sets and _size(with_sorted_sets) < _size(found):
            return with_sorted_sets
    return found


def _size(found: list[Clash]) -> int:
    return sum(len(clash.want) + len(clash.got) for clash in found)


class _Finder:
    """Aligns expected tokens with the actual tokens of one output."""

    def __init__(self, got: list[Token], tolerance: Tolerance | None) -> None:
        self._got = got
        self._tolerance = tolerance
        self._search = Search(got, tolerance)

    def all(self, want: list[Token]) -> Iterator[Clash]:
        """Yield the clashes of the expected tokens with the actual ones."""
        first, *rest = segments_of(want)
        if not rest:
            yield from self._between(first, 0, len(self._got))
            return
        *middle, last = rest
        position = min(len(first), len(self._got))
        end = max(position, len(self._got) - len(last))
        yield from self._between(first, 0, position)
        for segment in middle:
            found = self._search.find(segment, position, end)
            if found is None:
                found = self._nearest(segment, position, end)
                yield from self._between(segment, found, min(end, found + len(segment)))
                break
            position = found + len(segment)
        yield from self._between(last, end, len(self._got))

    def _nearest(self, segment: list[Token], start: int, end: int) -> int:
        """Return the position at which the actual tokens are most like the segment."""
        head = segment[:30]
        places = range(start, min(end - len(segment), start + 10 * _MOST_ALIGNED) + 1)

        def likeness(place: int) -> int:
            return sum(map(self._same, head, self._got[place : place + len(head)]))

        return max(places, key=likeness, default=start)

    def _same(self, want: Token, got: Token) -> bool:
        return token_matches(want, got, self._tolerance)

    def _between(self, want: list[Token], start: int, end: int) -> Iterator[Clash]:
        """Yield the clashes of ``want`` with the actual tokens from ``start`` to ``end``."""
        low, high = 0, len(want)
        while low < high and start < end and self._same(want[low], self._got[start]):
            low, start = low + 1, start + 1
        while low < high and start < end and self._same(want[high - 1], self._got[end - 1]):
            high, end = high - 1, end - 1
        if max(high - low, end - start) > _MOST_ALIGNED:
            if high - low != end - start:
                high, end = min(high, low + 1), min(end, start + 1)
            stretches = [(low, high, start, end)]
        else:
            # Floats align whatever their digits, and their values are compared afterwards.
            old, new = (
                ["0." if token.kind == "float" else token.text for token in tokens]
                for tokens in (want[low:high], self._got[start:end])
            )
            opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
            stretches = [(low + a, low + b, start + c, start + d) for _, a, b, c, d in opcodes]
        for a, b, c, d in stretches:
            if b - a != d - c:
                yield Clash(_span(want, a, b), _span(self._got, c, d))
                continue
            for expected, actual in zip(want[a:b], self._got[c:d], strict=True):
                if self._same(expected, actual):
                    continue
                if lacks_break(expected, actual):  # Start at the previous line, to show both.
                    before = actual.start - len(actual.gap or "")
                    yield Clash(range(expected.start, expected.end), range(before, actual.end))
                else:
                    yield Clash(
                        *(_marked(t, expected.text == actual.text) for t in (expected, actual))
                    )


def _marked(token: Token, only_the_gap: bool) -> range:
    """Return the characters to mark: the token, or only the white space before it."""
    if only_the_gap:
        return range(token.start - len((token.gap or "").rpartition("\n")[2]), token.start)
    return range(token.start, token.end)


def _span(tokens: list[Token], start: int, end: int) -> range:
    """Return the characters that a slice of tokens covers, or the position of an empty slice."""
    if start < end:
        return range(min(t.start for t in tokens[start:end]), max(t.end for t in tokens[start:end]))
    place = tokens[start - 1].end if start else tokens[0].start if tokens else 0
    return range(place, place)
