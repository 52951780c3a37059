"""Find where the lines that an include has numbered stand in a later version of their file."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from ...model.includes import LineNumber, LineRange


class RewrittenError(Exception):
    """It is not certain which lines the numbers are meant to choose now."""


def moved_numbers(
    ranges: Sequence[LineRange], old: Sequence[str], new: Sequence[str]
) -> dict[LineNumber, int]:
    """Return the right value of each number whose line has moved. Raises ``RewrittenError``."""
    old, new = [line.strip() for line in old], [line.strip() for line in new]
    moved = {}
    for each in ranges:
        start = max(each.first.index, 0) if each.first else 0
        stop = each.last.index + 1 if each.last else None
        shown = _text(new[start:stop])
        if _text(old[start:stop]) == shown:
            continue
        # The numbers may have been wrong at first, until an edit of the file made them right.
        if _ragged_edges(new[start:stop]) < _ragged_edges(old[start:stop]):
            raise RewrittenError
        is_from_the_top = not start and each.first is not each.last
        now = _followed(range(len(old))[start:stop], old, new)
        # A range that starts at the top means the top, whatever has been put there since.
        right_start = 0 if is_from_the_top else now.start
        if _text(new[right_start : now.stop if each.last else None]) == shown:
            continue
        if each.first is each.last and len(now) != 1:
            raise RewrittenError
        for number, index in ((each.first, right_start), (each.last, now.stop - 1)):
            if number and number.index != index:
                moved[number] = index + number.origin
    return moved


def _text(lines: Sequence[str]) -> str:
    return "\n".join(lines).strip()


def _ragged_edges(lines: Sequence[str]) -> int:
    """Count the signs that some lines are no whole piece: blank ends, and brackets cut apart."""
    brackets = re.findall(r"[][(){}]", "".join(lines))
    depths = list(accumulate((1 if each in "([{" else -1 for each in brackets), initial=0))
    is_cut = depths[-1] != 0 or min(depths) < 0
    return [not any(lines[:1]), not any(lines[-1:]), is_cut].count(True)


def _followed(span: range, old: Sequence[str], new: Sequence[str]) -> range:
    """Return the indices in ``new`` of a span of ``old``."""
    wanted = old[span.start : span.stop]
    if not any(wanted):
        raise RewrittenError
    size = len(wanted)
    copies = [n for n, line in enumerate(new) if line == wanted[0] and new[n : n + size] == wanted]
    if len(copies) == 1:
        return range(copies[0], copies[0] + size)
    start = stop = None
    kept = 0
    changes = SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes()
    for tag, old_start, old_stop, new_start, new_stop in changes:
        is_in_step = old_stop - old_start == new_stop - new_start
        if old_start <= span.start < old_stop and (is_in_step or old_start == span.start):
            start = new_start + span.start - old_start
        if old_start < span.stop <= old_stop and (is_in_step or old_stop == span.stop):
            stop = new_stop + span.stop - old_stop
        if tag == "equal":
            kept += sum(map(bool, old[max(old_start, span.start) : min(old_stop, span.stop)]))
    if start is None or stop is None or 2 * kept < sum(map(bool, wanted)):
        raise RewrittenError
    return range(start, stop)
