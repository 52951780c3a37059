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
_OF_THIS_MACHINE = re.compile(
    r"""(?:\bat\ |@\ ?)0x[0-9a-fA-F]+ | \b0x[0-9a-fA-F]{9,16}\b  # an address
      | <scratch> | file:// | \b[A-Za-z]:\\ | (?<![\w/.:)\]<*])~?/[^\W\d]  # a path
    """,
    re.VERBOSE,
)


def correct(
    want: str, got: str, agrees: Agrees, *, line: int, after: str = "", blank: str = "<BLANKLINE>"
) -> Correction | None:
    """None where the output is this machine's, cannot be written, or would displace prose."""
    old, actual = _lines(want), _lines(got)
    if max(len(old), len(actual)) > MOST_LINES or max(len(want), len(got)) > MOST_CHARACTERS:
        return None
    rewriter, kept = _Rewriter(agrees), set(old)
    for lines in rewriter.candidates(old, actual):
        # White space at the end of a line is written only if it has to be.
        for trim in (str.rstrip, str):
            new = [each if each in kept else trim(each.expandtabs()) for each in lines]
            new = [each if each.strip() else blank for each in new]
            if new != old and agrees(_text(new), got):
                is_fit = all(each in kept or _can_stand(each, got) for each in new)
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


def _can_stand(line: str, got: str) -> bool:
    if any(digits in line for digits in _END_OF_AN_ADDRESS.findall(got)):
        return False  # An ellipsis has taken its "0x" and no more.
    reads_as_more = line.lstrip().startswith(">>>") or TRACEBACK.search(line)
    return line.isprintable() and not reads_as_more and not _OF_THIS_MACHINE.search(line)


class _Rewriter:
    def __init__(self, agrees: Agrees) -> None:
        self._agrees = agrees

    def _same(self, want: list[str], got: list[str]) -> bool:
        return self._agrees(_text(want), _text(got))

    def candidates(self, want: list[str], got: list[str]) -> Iterator[list[str]]:
        """From the smallest change to the largest."""
        anchors = self._anchors(want, got)
        has_own_layout = any(
            want[a].split() == got[b].split() and want[a] != got[b] for a, b in anchors
        )
        lines, start, position = [], 0, 0
        for here, there in [*anchors, (len(want), len(got))]:
            lines += self._stretch(want[start:here], got[position:there], has_own_layout)
            lines += want[here : here + 1]
            start, position = here + 1, there + 1
        yield lines
        yield self._stretch(want, got, has_own_layout)
        yield got

    def _anchors(self, want: list[str], got: list[str]) -> list[tuple[int, int]]:
        """The most pairs of lines that agree, in order."""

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
                    ways = [best.get((a + 1, b), []), best.get((a, b + 1), [])]
                    if pair(a, b):
                        ways.insert(0, [(a, b), *best.get((a + 1, b + 1), [])])
                    best[a, b] = max(ways, key=len)
            middle = best.get((head, head), [])
        elif len(rows) == len(columns):
            middle = [(n, n) for n in rows if pair(n, n)]
        else:
            runs = SequenceMatcher(None, want[head : rows.stop], got[head : columns.stop])
            blocks = runs.get_matching_blocks()
            middle = [(head + a + n, head + b + n) for a, b, size in blocks for n in range(size)]
        ends = [(rows.stop + n, columns.stop + n) for n in range(tail)]
        return [*((n, n) for n in range(head)), *middle, *ends]

    def _stretch(self, want: list[str], got: list[str], has_own_layout: bool) -> list[str]:
        if self._same(want, got):
            return want
        expected, actual = _text(want), _text(got)
        if "..." in expected:
            tries = [_round_the_ellipses(expected, actual)]
        elif has_own_layout or len(want) != len(got):
            tries = [_word_by_word(expected, actual)]
        else:
            tries = []
        return next((_lines(t) for t in tries if t and self._agrees(t, actual)), got)


def _word_by_word(want: str, got: str) -> str:
    """Keep the page's own wrapping and indentation, if the output has only changed in places."""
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
            start, end, text = (
                old[a].start(),
                old[b - 1].end(),
                got[new[c].start() : new[d - 1].end()],
            )
        else:  # The white space before the words comes and goes with them.
            start, end = (old[n - 1].end() if n else 0 for n in (a, b))
            text = got[new[c - 1].end() if c else 0 : new[d - 1].end() if d else 0]
        if "\n" in text or "\n" in want[start:end]:
            return ""
        want = want[:start] + text + want[end:]
    return "" if want.startswith("\n") else want  # All the words of the first line have gone.


def _round_the_ellipses(want: str, got: str) -> str:
    """Keep each ``...``, and each piece between them that is still there."""
    first, *middle, last = want.split("...")
    head = first if got.startswith(first) else _like(first, got)
    rest = got[len(head) :]
    tail = last if rest.endswith(last) else _like(last[::-1], rest[::-1])[::-1]
    rest, pieces = rest[: len(rest) - len(tail)], [head]
    for piece in middle:
        if piece not in rest:
            piece = _like(piece, rest[_nearest(piece, rest) :])
        pieces.append(piece)
        rest = rest[rest.index(piece) + len(piece) :]
    return "...".join([*pieces, tail])


def _like(piece: str, text: str) -> str:
    """The start of ``text`` that takes the place of ``piece``: as many lines, or as many words."""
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
    return text[: end + text[end:].startswith(" ")]


def _nearest(piece: str, text: str) -> int:
    """Where the words of ``text`` are most like those of ``piece``."""
    old, new = _WORD.findall(piece)[:30], list(_WORD.finditer(text))

    def likeness(index: int) -> int:
        return sum(a == b[0] for a, b in zip(old, new[index : index + len(old)], strict=False))

    index = max(range(len(new)), key=likeness, default=0)
    if not index:
        return 0
    return new[index - 1].end() if piece[0].isspace() else new[index].start()
