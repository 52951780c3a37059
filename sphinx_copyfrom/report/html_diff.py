"""Render differences as coloured HTML. Every text is escaped here."""

from __future__ import annotations

import difflib
import re
from html import escape
from itertools import groupby

from ..core.text import equal_start

_TOKEN = re.compile(r"\s+|[\w.]+|.")
#: Matching is quadratic. If more tokens than this differ, everything between the common start and
#: the common end is marked.
_MOST_TOKENS = 300
_CLASSES = {"-": "gone", "+": "come", "?": "hint"}


def sides(old: str, new: str) -> tuple[str, str]:
    """Return both texts as HTML, with the words marked that the other text lacks.

    White space is never marked.
    """
    tokens = [_TOKEN.findall(text) for text in (old, new)]
    old_words, new_words = ([token for token in side if not token.isspace()] for side in tokens)
    start = equal_start(old_words, new_words)
    end = equal_start(old_words[start:][::-1], new_words[start:][::-1])
    marked = [set(range(start, len(words) - end)) for words in (old_words, new_words)]
    if max(map(len, marked)) <= _MOST_TOKENS:
        middles = (words[start : len(words) - end] for words in (old_words, new_words))
        matcher = difflib.SequenceMatcher(None, next(middles), next(middles), autojunk=False)
        for block in matcher.get_matching_blocks():
            for indices, first in zip(marked, (block.a, block.b), strict=True):
                indices.difference_update(range(start + first, start + first + block.size))
    return _marked(tokens[0], marked[0], "del"), _marked(tokens[1], marked[1], "ins")


def _marked(tokens: list[str], words: set[int], tag: str) -> str:
    """Return the tokens as HTML, with ``tag`` around the words that have these indices."""
    parts, index = [], 0
    for token in tokens:
        is_word = not token.isspace()
        parts.append(
            f"<{tag}>{escape(token)}</{tag}>" if is_word and index in words else escape(token)
        )
        if is_word:
            index += 1
    return re.sub(f"</{tag}>( *)<{tag}>", r"\1", "".join(parts))


def diff(text: str) -> str:
    """Return a diff as HTML. Where added lines replace removed lines, words are marked too."""
    runs = [(sign, list(run)) for sign, run in groupby(text.split("\n"), key=lambda line: line[:1])]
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
    """Return a finding's message as HTML, with the lines of any diff in colour.

    A message indents a diff by two spaces, which tells a removed line from an item of a list.
    """
    return "\n".join(
        _line(line[2:3] if re.match(r"  [-+?]( |$)", line) else "", escape(line))
        for line in text.split("\n")
    )


def _line(sign: str, html: str) -> str:
    return f'<span class="{_CLASSES[sign]}">{html}</span>' if sign in _CLASSES else html
