"""Differences in colour. Every text is escaped here."""

from __future__ import annotations

import difflib
import re
from html import escape
from itertools import groupby

from .quotes import equal_start

_TOKEN = re.compile(r"\s+|[\w.]+|.")
#: Matching is quadratic. Past this many differing tokens, all between the equal ends is marked.
_MOST_TOKENS = 300
_CLASSES = {"-": "gone", "+": "come", "?": "hint"}


def sides(old: str, new: str) -> tuple[str, str]:
    """Both texts, with the words that the other lacks marked. White space is never marked."""
    tokens = [_TOKEN.findall(text) for text in (old, new)]
    a, b = ([token for token in own if not token.isspace()] for own in tokens)
    start = equal_start(a, b)
    end = equal_start(a[start:][::-1], b[start:][::-1])
    marked = [set(range(start, len(words) - end)) for words in (a, b)]
    if max(map(len, marked)) <= _MOST_TOKENS:
        middles = (words[start : len(words) - end] for words in (a, b))
        matcher = difflib.SequenceMatcher(None, next(middles), next(middles), autojunk=False)
        for block in matcher.get_matching_blocks():
            for own, first in zip(marked, (block.a, block.b), strict=True):
                own.difference_update(range(start + first, start + first + block.size))
    return _marked(tokens[0], marked[0], "del"), _marked(tokens[1], marked[1], "ins")


def _marked(tokens: list[str], words: set[int], tag: str) -> str:
    parts, index = [], 0
    for token in tokens:
        is_word = not token.isspace()
        parts.append(
            f"<{tag}>{escape(token)}</{tag}>" if is_word and index in words else escape(token)
        )
        index += is_word
    return re.sub(f"</{tag}>( *)<{tag}>", r"\1", "".join(parts))


def diff(text: str) -> str:
    """Lines that start with "-" and "+". Where some replace others, words are marked too."""
    runs = [(sign, list(own)) for sign, own in groupby(text.split("\n"), key=lambda line: line[:1])]
    bodies = ["\n".join(line[1:] for line in lines) for _, lines in runs]
    shown = list(map(escape, bodies))
    for index in range(len(runs) - 1):
        if (runs[index][0], runs[index + 1][0]) == ("-", "+"):
            shown[index : index + 2] = sides(bodies[index], bodies[index + 1])
    return "\n".join(
        _line(sign, escape(sign) + line)
        for (sign, _), body in zip(runs, shown, strict=True)
        for line in body.split("\n")
    )


def message(text: str) -> str:
    """A message sets a diff off by two spaces. A point of a list has none."""
    return "\n".join(
        _line(line[2:3] if re.match(r"  [-+?]( |$)", line) else "", escape(line))
        for line in text.split("\n")
    )


def _line(sign: str, html: str) -> str:
    return f'<span class="{_CLASSES[sign]}">{html}</span>' if sign in _CLASSES else html
