"""Find a text's lines in a file, even if quoting, indenting or rewriting has changed them."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

#: What source code has before the first line of a docstring, or before each line of a comment.
_OPENING = re.compile(r"""^\s*(?:#:|(?:[\w.]+\s*\+?=\s*\(?)?[rRuUfF]{0,2}(?=\"\"\"|'''))""")
#: A line that a file has more often than this says little about where a text stands.
_MAX_REPEATS = 200
_CANDIDATES = 4
#: The most source lines that backslashes may join into one line of a docstring.
_MAX_JOINED_LINES = 12
#: Rewriting may move sections, and each pass finds only lines that kept their order.
_PASSES = 3
#: ``SequenceMatcher`` can be quadratic, so a longer text is only matched line by line.
_MAX_COMPARED_LINES = 3000
#: How many lines after the start of a definition the fast search looks for its docstring.
_MAX_HEADER_LINES = 80


def key(line: str) -> str:
    """Normalize a line, so that it is the same in a docstring and in the docstring's source."""
    # A fast test first, since this runs on every line of a library.
    if '"""' in line or "'''" in line or "#:" in line:
        line = _OPENING.sub("", line)
    return "".join(line.split()).replace("\\", "").replace('"', "").replace("'", "")


def pair(text: Sequence[str], source: Sequence[str]) -> dict[int, int]:
    """Return the index in ``source`` for the index of each key of ``text`` that matches there."""
    left = [n for n, line_key in enumerate(text) if line_key]
    right = [n for n, line_key in enumerate(source) if line_key]
    pairs: dict[int, int] = {}
    for _ in range(_PASSES):
        text_keys, source_keys = [text[n] for n in left], [source[n] for n in right]
        if text_keys == source_keys[: len(text_keys)]:
            return pairs | dict(zip(left, right, strict=False))
        for a, b, size in _matching_blocks(text_keys, source_keys):
            pairs.update(zip(left[a : a + size], right[b : b + size], strict=True))
        taken = set(pairs.values())
        left, right = [n for n in left if n not in pairs], [n for n in right if n not in taken]
    return pairs


def _matching_blocks(text_keys: list[str], source_keys: list[str]) -> list[tuple[int, int, int]]:
    """Return the matching blocks, each as its start in either list and its length."""
    if len(text_keys) <= _MAX_COMPARED_LINES:
        return [*SequenceMatcher(None, text_keys, source_keys).get_matching_blocks()]
    places: dict[str, list[int]] = defaultdict(list)
    for index in reversed(range(len(source_keys))):
        places[source_keys[index]].append(index)
    return [
        (index, places[line_key].pop(), 1)
        for index, line_key in enumerate(text_keys)
        if places[line_key]
    ]


def spread(pairs: dict[int, int], length: int, first: int, last: int) -> list[int]:
    """Return a source index, between ``first`` and ``last``, for each of ``length`` lines.

    A line without a match follows on from the line before it.
    """
    indices = []
    shift = pairs[min(pairs)] - min(pairs) if pairs else first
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
        """For each class name, the lines (from 1) that look like the start of its definition."""
        found: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines, 1):
            if "class " in line and (match := re.match(r"\s*class +(\w+)", line)):
                found.setdefault(match[1], []).append(number)
        return found

    @cached_property
    def _indices_by_key(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = defaultdict(list)
        for index, line_key in enumerate(self.keys):
            places[line_key].append(index)
        return places

    def find(self, text: Sequence[str], after: int) -> dict[int, int]:
        """Return the best match of these keys, as a map from their indices to the file's.

        Of equally good matches, prefer the first from line ``after`` on.
        """
        if pairs := self._just_after(text, after):
            return pairs
        votes: Counter[int] = Counter()
        for index, line_key in enumerate(text):
            places = self._indices_by_key.get(line_key, []) if line_key else []
            if len(places) > _MAX_REPEATS:
                places = [n for n in places if n >= after][:1]
            votes.update(n - index for n in places)
        starts = sorted(votes, key=lambda start: (-votes[start], start < after, start))
        if starts and votes[starts[0]] == sum(map(bool, text)):
            return {index: starts[0] + index for index, line_key in enumerate(text) if line_key}
        # Backslashes that join lines split the votes of the right place.
        nearest = sorted(start for start in votes if start >= after)[:1]
        candidates = [self._around(text, start) for start in (*nearest, *starts[:_CANDIDATES])]
        return max((self._with_joined(text, found) for found in candidates), key=len, default={})

    def _with_joined(self, text: Sequence[str], pairs: dict[int, int]) -> dict[int, int]:
        """Add the lines that the file breaks with a backslash, each matched to its first part."""
        found, at = dict(pairs), len(self.lines)
        for index, line_key in enumerate(text):
            if index in pairs:
                at = pairs[index] + 1
            elif line_key:
                for n in range(at, min(at + _MAX_JOINED_LINES, len(self.lines))):
                    start = self.keys[n] if self.lines[n].endswith("\\") else ""
                    if start and line_key.startswith(start):
                        found[index], at = n, n + 1
                        break
        return found

    def _just_after(self, text: Sequence[str], after: int) -> dict[int, int]:
        """Return an exact match shortly after line ``after``, if there is one.

        Most docstrings are found this way, without computing the keys of the whole file.
        """
        text_indices = [n for n, line_key in enumerate(text) if line_key]
        end = (
            min(after + _MAX_HEADER_LINES, len(self.lines) - text_indices[-1])
            if text_indices
            else 0
        )
        for start in range(after, end):
            if all(key(self.lines[start + n]) == text[n] for n in text_indices):
                return {n: start + n for n in text_indices}
        return {}

    def _around(self, text: Sequence[str], start: int) -> dict[int, int]:
        """Return the best inexact match near line ``start``."""
        slack = 3 + len(text) // 8
        first = max(0, start - slack)
        window = self.keys[first : start + len(text) + slack]
        text_indices = [n for n, line_key in enumerate(text) if line_key]
        blocks = _matching_blocks(
            [text[n] for n in text_indices], [line_key for line_key in window if line_key]
        )
        source_indices = [first + n for n, line_key in enumerate(window) if line_key]
        return {
            text_indices[a + n]: source_indices[b + n] for a, b, size in blocks for n in range(size)
        }
