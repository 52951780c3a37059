"""Tell an author's prose from output, which doctest cannot do if no blank line separates them."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Sequence

from ...core.text import is_ruled
from ...readers.pieces import is_fence
from ..compare.tokens import tokens_of

#: Strings, and the brackets in which a value is printed, innermost first.
_DATA = re.compile(
    r"""(?<!\w)[bu]?(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")(?!\w)
      | \[[^][]*+\] | \{[^{}]*+\} | <\w[^<>]*+> | (?<![\w.\\])[\w.]++\([^()]*+\)
    """,
    re.VERBOSE,
)
_MARKUP = re.compile(
    r"""(?:^|\s)(?:\#|//|<-+|←)          # a comment or a remark
      | ^(?::\w|@\w|\.\.(?!\.)|<!--|%\s)  # a field, a directive, or a comment of the markup
      | ` | ^\*\*\w | \\[A-Za-z]{3}        # inline markup, or a formula
    """,
    re.VERBOSE,
)
_CHINESE = "\u2e80-\u9fff"
#: Chinese has no spaces, so two characters count as a word.
_WORD = re.compile(rf"[{_CHINESE}]{{1,2}}|(?<![\w.=])[^\W\d{_CHINESE}]{{2,}}+(?![\w=(\[]|\.\w)")
_VALUES = {"True", "False", "None", "nan", "NaN", "NaT", "inf"}
_ENDS_A_SENTENCE = re.compile(r"[^\W\d_]\)?[.:!?。：！？]$")
_DEEPEST = 8


def lost_prose(old: Sequence[str], new: Sequence[str], actual: Sequence[str]) -> str:
    """Return the first line that a fix would remove and that may be prose, or "" if none is."""
    before, after = (Counter(line.strip() for line in lines) for lines in (old, new))
    removed, added = list((before - after).elements()), list((after - before).elements())
    printed = " ".join(["", *" ".join(actual).split(), ""])
    lost, wrapped = set(), _wrapped_values(old)
    # Each new line takes the place of one old line: the likest, or else one that is plainly data.
    for line in sorted(
        removed, key=lambda a: (-max(_word_overlap(a, added), default=0), not _is_data(a))
    ):
        is_same_sort = (_is_data(other) == _is_data(line) for other in added)
        likeness = list(zip(_word_overlap(line, added), is_same_sort, strict=True))
        successor = added.pop(likeness.index(max(likeness))) if added else ""
        is_rewrapped = " ".join(["", *line.split(), ""]) in printed
        if not (is_rewrapped or _is_output(line, successor, actual, line in wrapped)):
            lost.add(line)
    return next((line for line in removed if line in lost), "")


def _wrapped_values(lines: Sequence[str]) -> set[str]:
    """Return the lines that a pair of brackets spans."""
    found: set[str] = set()
    number = 0
    for token in tokens_of("\n".join(lines)):
        start, number = number, number + (token.gap or "").count("\n")
        if number > start and token.is_bracketed:
            found.update(line.strip() for line in lines[start : number + 1])
    return found


def _is_output(line: str, successor: str, actual: Sequence[str], is_wrapped: bool) -> bool:
    """Return whether a removed line looks like output, given the line that replaces it."""
    text, words = _without_data(line), _words(line)
    if any(_without_numbers(line) == _without_numbers(other) for other in actual):
        return True
    if is_ruled(line):
        return is_ruled(successor)
    if line.endswith((").", "].")) and not successor.endswith("."):  # A sentence's last words.
        return False
    is_alike = _word_overlap(line, [successor])[0] >= 0.5
    if is_fence(line) or _MARKUP.search(text):
        is_marked_alike = _MARKUP.findall(text) == _MARKUP.findall(_without_data(successor))
        return not is_fence(line) and is_marked_alike and (is_alike or len(words) < 2)
    if is_alike or _is_data(line):
        return True
    # Words that stand far apart are the cells of a table.
    if any(len(_words(cell)) > 2 for cell in re.split(r"\s{2,}", text)):
        return False
    if (is_wrapped and not line.startswith("(")) or any(
        _shape(line) == _shape(other) for other in actual
    ):
        return True
    is_replaced = bool(successor) and (not words or abs(len(words) - len(_words(successor))) < 2)
    return is_replaced and not _ENDS_A_SENTENCE.search(text)


@functools.lru_cache(maxsize=1000)
def _without_data(line: str) -> str:
    """Replace each string and bracketed value in a line by ``0``."""
    for _ in range(_DEEPEST):
        line = _DATA.sub("0", line.replace("<BLANKLINE>", ""))
    return line


def _is_data(line: str) -> bool:
    """Return whether a line has nothing but numbers, strings and other values."""
    return _VALUES.issuperset(re.findall(r"(?<![\w.])[^\W\d]+", _without_data(line)))


def _words(line: str) -> list[str]:
    return [word for word in _WORD.findall(_without_data(line)) if word not in _VALUES]


def _word_overlap(line: str, others: Sequence[str]) -> list[float]:
    """Return, for each of the other lines, the fraction of this line's words that it has."""
    words = _words(line)
    if not words:
        return [0.0] * len(others)
    return [sum(word in other for word in words) / len(words) for other in others]


def _without_numbers(line: str) -> list[str]:
    return re.sub(r"-?\d+", "0", line).split()


def _shape(line: str) -> list[str]:
    """Return the line's words, with each run of letters or digits reduced to one placeholder."""

    def letter(word: re.Match[str]) -> str:
        return "A" if word[0][0].isupper() else "a"

    return _without_numbers(re.sub(r"[^\W\d]+", letter, line))
