"""Work out the expected output that would agree, changing as little of the old one as will do."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher

from ..lines import TRACEBACK
from ..session import Correction
from .prose import lost_prose

Agrees = Callable[[str, str], bool]

#: Longer output is not something to paste into a page unread.
MOST_LINES = 200
MOST_CHARACTERS = 20_000
#: Aligning is quadratic, so larger stretches are replaced whole.
_MOST_PAIRS = 2_500
_MOST_WORDS = 1_500
_WORD = re.compile(r"\w+|\S")
_END_OF_AN_ADDRESS = re.compile(r"\bat 0x[0-9a-fA-F]{0,10}([0-9a-fA-F]{6})")
_MACHINE_SPECIFIC = re.compile(
    r"""(?:\bat\ |@\ ?)0x[0-9a-fA-F]+ | \b0x[0-9a-fA-F]{9,16}\b  # an address
      | <scratch> | file:// | \b[A-Za-z]:\\ | (?<![\w/.:)\]<*])~?/[^\W\d]  # a path
    """,
    re.VERBOSE,
)


def correct(
    want: str, got: str, agrees: Agrees, *, line: int, after: str = "", blank: str = "<BLANKLINE>"
) -> Correction | None:
    """Return the smallest correction that makes the expected output agree with ``got``.

    Return None if the output is specific to this machine, cannot be written, or would replace
    prose.
    """
    old, actual = _lines(want), _lines(got)
    if max(len(old), len(actual)) > MOST_LINES or max(len(want), len(got)) > MOST_CHARACTERS:
        return None
    rewriter, kept = _Rewriter(agrees), set(old)
    for lines in rewriter.candidates(old, actual):
        # White space at the end of a line is written only if it has to be.
        for trim in (str.rstrip, str):
            new = [text if text in kept else trim(text.expandtabs()) for text in lines]
            new = [text if text.strip() else blank for text in new]
            if new != old and agrees(_text(new), got):
                is_fit = all(text in kept or _can_be_written(text, got) for text in new)
                continues = bool(after and new) and new[0].split()[:1] == ["..."]
                if not is_fit or lost_prose(old, new, actual):
                    return None
                if not continues:
                    return Correction(line, tuple(old), tuple(new), after)
    return None


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _text(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)


def _can_be_written(line: str, got: str) -> bool:
    """Return whether a line of actual output may be written into a page as expected output."""
    if any(digits in line for digits in _END_OF_AN_ADDRESS.findall(got)):
        return False  # The line has an address whose "0x" an ellipsis has replaced.
    reads_as_more = line.lstrip().startswith(">>>") or TRACEBACK.search(line)
    return line.isprintable() and not reads_as_more and not _MACHINE_SPECIFIC.search(line)


class _Rewriter:
    """Proposes new expected output that keeps the lines which still agree."""

    def __init__(self, agrees: Agrees) -> None:
        self._agrees = agrees

    def _same(self, want: list[str], got: list[str]) -> bool:
        return self._agrees(_text(want), _text(got))

    def candidates(self, want: list[str], got: list[str]) -> Iterator[list[str]]:
        """Yield new versions of the expected lines, from the smallest change to the largest."""
        anchors = self._anchors(want, got)
        has_custom_layout = any(
            want[a].split() == got[b].split() and want[a] != got[b] for a, b in anchors
        )
        lines, start, position = [], 0, 0
        for want_index, got_index in [*anchors, (len(want), len(got))]:
            lines += self._stretch(
                want[start:want_index], got[position:got_index], has_custom_layout
            )
            lines += want[want_index : want_index + 1]
            start, position = want_index + 1, got_index + 1
        yield lines
        yield self._stretch(want, got, has_custom_layout)
        yield got

    def _anchors(self, want: list[str], got: list[str]) -> list[tuple[int, int]]:
        """Return the longest ordered list of index pairs of lines that agree."""

        def pair(a: int, b: int) -> bool:
            return want[a].strip() != "..." and self._same([want[a]], [got[b]])

        most = min(len(want), len(got))
        head = next((n for n in range(most) if not pair(n, n)), most)
        tail = next((n for n in range(most - head) if not pair(-1 - n, -1 - n)), most - head)
        rows, columns = range(head, len(want) - tail), range(head, len(got) - tail)
        best: dict[tuple[int, int], list[tuple[int, int]]] = {}
        if len(rows) * len(columns) <= _MOST_PAIRS:
            for a in reversed(rows):
                for b in reversed(columns):
                    options = [best.get((a + 1, b), []), best.get((a, b + 1), [])]
                    if pair(a, b):
                        options.insert(0, [(a, b), *best.get((a + 1, b + 1), [])])
                    best[a, b] = max(options, key=len)
            middle = best.get((head, head), [])
        elif len(rows) == len(columns):
            middle = [(n, n) for n in rows if pair(n, n)]
        else:
            runs = SequenceMatcher(None, want[head : rows.stop], got[head : columns.stop])
            blocks = runs.get_matching_blocks()
            middle = [(head + a + n, head + b + n) for a, b, size in blocks for n in range(size)]
        ends = [(rows.stop + n, columns.stop + n) for n in range(tail)]
        return [*((n, n) for n in range(head)), *middle, *ends]

    def _stretch(self, want: list[str], got: list[str], has_custom_layout: bool) -> list[str]:
        """Return the lines to write for ``got``, keeping the page's ellipses and layout."""
        if self._same(want, got):
            return want
        expected, actual = _text(want), _text(got)
        if "..." in expected:
            attempts = [_keeping_ellipses(expected, actual)]
        elif has_custom_layout or len(want) != len(got):
            attempts = [_word_by_word(expected, actual)]
        else:
            attempts = []
        return next((_lines(text) for text in attempts if text and self._agrees(text, actual)), got)


def _word_by_word(want: str, got: str) -> str:
    """Replace only the words that changed, to keep the page's wrapping and indentation.

    Return "" if too much has changed.
    """
    old, new = list(_WORD.finditer(want)), list(_WORD.finditer(got))
    if not old or not new or max(len(old), len(new)) > _MOST_WORDS:
        return ""
    matcher = SequenceMatcher(None, [m[0] for m in old], [m[0] for m in new], autojunk=False)
    if matcher.ratio() < 0.5:
        return ""
    for tag, a, b, c, d in reversed(matcher.get_opcodes()):
        if tag == "equal":
            continue
        if tag == "replace":
            start, end = old[a].start(), old[b - 1].end()
            text = got[new[c].start() : new[d - 1].end()]
        else:  # The white space before the words comes and goes with them.
            start, end = (old[n - 1].end() if n else 0 for n in (a, b))
            text = got[new[c - 1].end() if c else 0 : new[d - 1].end() if d else 0]
        if "\n" in text or "\n" in want[start:end]:
            return ""
        want = want[:start] + text + want[end:]
    return "" if want.startswith("\n") else want  # All the words of the first line have gone.


def _keeping_ellipses(want: str, got: str) -> str:
    """Return new expected output that keeps each ``...``, and each piece that still matches."""
    first, *middle, last = want.split("...")
    head = first if got.startswith(first) else _counterpart(first, got)
    rest = got[len(head) :]
    tail = last if rest.endswith(last) else _counterpart(last[::-1], rest[::-1])[::-1]
    rest, pieces = rest[: len(rest) - len(tail)], [head]
    for piece in middle:
        if piece not in rest:
            piece = _counterpart(piece, rest[_nearest(piece, rest) :])
        pieces.append(piece)
        rest = rest[rest.index(piece) + len(piece) :]
    return "...".join([*pieces, tail])


def _counterpart(piece: str, text: str) -> str:
    """Return the start of ``text`` that replaces ``piece``: as many lines, or as many words."""
    if piece.rstrip(" ").endswith("\n"):
        lines = text.splitlines(keepends=True)[: piece.count("\n")]
        return "".join(lines)
    old, new = list(_WORD.finditer(piece)), list(_WORD.finditer(text))
    # Words may have come or gone, so the words beside the ellipsis show best where it begins.
    near = text[: 2 * len(piece)]
    for ending in (piece[word.start() :] for word in old[-2:]):
        if not any(map(str.isdigit, ending)) and near.count(ending) == 1:
            return text[: near.index(ending) + len(ending)]
    if not old or len(new) < len(old):
        return ""
    word, end = new[len(old) - 1], new[len(old) - 1].end()
    if old[-1].end() == len(piece):  # The ellipsis may stand for the rest of a word.
        is_cut = (len(old) > 1 and old[-2][0] == ".") or piece.endswith(word[0][: len(old[-1][0])])
        return text[: min(end, word.start() + len(old[-1][0])) if is_cut else end]
    return text[: end + 1] if text[end:].startswith(" ") else text[:end]


def _nearest(piece: str, text: str) -> int:
    """Return the position at which the words of ``text`` are most like those of ``piece``."""
    old, new = _WORD.findall(piece)[:30], list(_WORD.finditer(text))

    def likeness(index: int) -> int:
        return sum(a == b[0] for a, b in zip(old, new[index : index + len(old)], strict=False))

    index = max(range(len(new)), key=likeness, default=0)
    if not index:
        return 0
    return new[index - 1].end() if piece[0].isspace() else new[index].start()
