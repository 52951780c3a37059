"""Find where a text stands in a file, though quoting, indenting or rewriting has changed it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

#: What source code has before the first line of a docstring, or before each line of a comment.
_OPENING = re.compile(r"""^\s*(?:#:|(?:[\w.]+\s*\+?=\s*\(?)?[rRuUfF]{0,2}(?=\"\"\"|'''))""")
#: A line that a file has more often than this says little about where a text stands.
_MOST_REPEATS = 200
_CANDIDATES = 4
#: The most lines of a file that backslashes make into one of a docstring.
_MOST_JOINED = 12
#: Rewriting may move sections, and each pass finds only lines that kept their order.
_PASSES = 3
#: The fine comparison can be quadratic, so a longer text gets only the line-by-line one.
_MOST_COMPARED = 3000
#: The most lines of decorators and parameters before a docstring that is tried for first.
_MOST_HEADER_LINES = 80


def key(line: str) -> str:
    """What is the same in a line of a docstring and in the source code that spells it."""
    if '"""' in line or "'''" in line or "#:" in line:  # It is asked of every line of a library.
        line = _OPENING.sub("", line)
    return "".join(line.split()).replace("\\", "").replace('"', "").replace("'", "")


def pair(text: Sequence[str], source: Sequence[str]) -> dict[int, int]:
    """For each key of ``text`` that ``source`` has, its index there."""
    left = [n for n, each in enumerate(text) if each]
    right = [n for n, each in enumerate(source) if each]
    pairs: dict[int, int] = {}
    for _ in range(_PASSES):
        ours, theirs = [text[n] for n in left], [source[n] for n in right]
        if ours == theirs[: len(ours)]:
            return pairs | dict(zip(left, right, strict=False))
        for a, b, size in _runs(ours, theirs):
            pairs.update(zip(left[a : a + size], right[b : b + size], strict=True))
        taken = set(pairs.values())
        left, right = [n for n in left if n not in pairs], [n for n in right if n not in taken]
    return pairs


def _runs(ours: list[str], theirs: list[str]) -> list[tuple[int, int, int]]:
    if len(ours) <= _MOST_COMPARED:
        return [*SequenceMatcher(None, ours, theirs).get_matching_blocks()]
    places: dict[str, list[int]] = defaultdict(list)
    for index in reversed(range(len(theirs))):
        places[theirs[index]].append(index)
    return [(index, places[each].pop(), 1) for index, each in enumerate(ours) if places[each]]


def spread(pairs: dict[int, int], length: int, first: int, last: int) -> list[int]:
    """An index for every line. One that has no pair follows on from the line before it."""
    indices, shift = [], pairs[min(pairs)] - min(pairs) if pairs else first
    for index in range(length):
        shift = pairs[index] - index if index in pairs else shift
        indices.append(max(first, min(index + shift, last)))
    return indices


class SourceLines:
    """The lines of a Python file, to look for docstrings in."""

    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.split("\n")

    @cached_property
    def keys(self) -> list[str]:
        return [key(line) for line in self.lines]

    @cached_property
    def classes(self) -> dict[str, list[int]]:
        """By name, the lines from 1 that look like the start of a class statement."""
        found: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines, 1):
            if "class " in line and (match := re.match(r"\s*class +(\w+)", line)):
                found.setdefault(match[1], []).append(number)
        return found

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = defaultdict(list)
        for index, each in enumerate(self.keys):
            places[each].append(index)
        return places

    def find(self, text: Sequence[str], after: int) -> dict[int, int]:
        """The best pairing of these keys. Of equal ones, the first from line ``after`` on."""
        if pairs := self._just_after(text, after):
            return pairs
        votes: Counter[int] = Counter()
        for index, each in enumerate(text):
            places = self._places.get(each, []) if each else []
            if len(places) > _MOST_REPEATS:
                places = [n for n in places if n >= after][:1]
            votes.update(n - index for n in places)
        starts = sorted(votes, key=lambda start: (-votes[start], start < after, start))
        if starts and votes[starts[0]] == sum(map(bool, text)):
            return {index: starts[0] + index for index, each in enumerate(text) if each}
        # Backslashes that join lines split the votes of the right place.
        nearest = sorted(start for start in votes if start >= after)[:1]
        tried = [self._around(text, start) for start in (*nearest, *starts[:_CANDIDATES])]
        return max((self._with_joined(text, each) for each in tried), key=len, default={})

    def _with_joined(self, text: Sequence[str], pairs: dict[int, int]) -> dict[int, int]:
        """Add the lines that the file breaks with a backslash, each at its first part."""
        found, at = dict(pairs), len(self.lines)
        for index, each in enumerate(text):
            if index in pairs:
                at = pairs[index] + 1
            elif each:
                for n in range(at, min(at + _MOST_JOINED, len(self.lines))):
                    start = self.lines[n].endswith("\\") and self.keys[n]
                    if start and each.startswith(start):
                        found[index], at = n, n + 1
                        break
        return found

    def _just_after(self, text: Sequence[str], after: int) -> dict[int, int]:
        """Most docstrings stand whole under their definition, which spares keying the file."""
        ours = [n for n, each in enumerate(text) if each]
        end = min(after + _MOST_HEADER_LINES, len(self.lines) - ours[-1]) if ours else 0
        for start in range(after, end):
            if all(key(self.lines[start + n]) == text[n] for n in ours):
                return {n: start + n for n in ours}
        return {}

    def _around(self, text: Sequence[str], start: int) -> dict[int, int]:
        slack = 3 + len(text) // 8
        first = max(0, start - slack)
        window = self.keys[first : start + len(text) + slack]
        ours = [n for n, each in enumerate(text) if each]
        runs = _runs([text[n] for n in ours], [each for each in window if each])
        theirs = [first + n for n, each in enumerate(window) if each]
        return {ours[a + n]: theirs[b + n] for a, b, size in runs for n in range(size)}
