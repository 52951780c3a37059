"""Guess which documented parameters the library has renamed rather than removed."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from .fit import Fit
from .model import Agreement, Parameter, compare_written

_MIN_SIMILARITY = 0.75
#: With more candidate pairs than this, no match is clear enough to use.
_MAX_PAIRS = 2500


def _similarity(a: str, b: str) -> float:
    return difflib.SequenceMatcher(None, a.lower(), b.lower()).ratio()


def _are_similar(a: str, b: str) -> bool:
    return _similarity(a, b) >= _MIN_SIMILARITY


def spelt_like(name: str, names: Iterable[str]) -> list[str]:
    """Return the names that are spelt almost as this one is, the nearest first."""
    similar = (other for other in names if _are_similar(name, other))
    return sorted(similar, key=lambda other: -_similarity(name, other))


def match_by_spelling(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Pair old and new names that are spelt almost the same, if neither has a second such match."""
    if len(old) * len(new) > _MAX_PAIRS:
        return {}
    similar = [(a, b) for a in old for b in new if _are_similar(a, b)]
    old_counts = Counter(a for a, _ in similar)
    new_counts = Counter(b for _, b in similar)
    return {a: b for a, b in similar if old_counts[a] == new_counts[b] == 1}


def match_by_position(
    old: Sequence[str], new: Sequence[str], may_be: Callable[[str, str], bool]
) -> dict[str, str]:
    """Pair old and new names that stand between the same neighbours, if ``may_be`` allows it."""
    matches: dict[str, str] = {}
    taken = set(old)
    matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
    for tag, old_start, old_stop, new_start, new_stop in matcher.get_opcodes():
        removed, added = old[old_start:old_stop], new[new_start:new_stop]
        if tag != "replace" or len(removed) * len(added) > _MAX_PAIRS:
            continue
        for old_name, new_name in _best_alignment(removed, added, may_be):
            resembles_any = any(_are_similar(old_name, name) for name in added)
            if new_name not in taken and (_are_similar(old_name, new_name) or not resembles_any):
                matches[old_name] = new_name
    return matches


def _best_alignment(
    old: Sequence[str], new: Sequence[str], may_be: Callable[[str, str], bool]
) -> list[tuple[str, str]]:
    """Return the pairs of the shift that ``may_be`` allows most often, or none on a tie."""
    alignments = []
    for shift in range(abs(len(old) - len(new)) + 1):
        sides = (old[shift:], new) if len(old) > len(new) else (old, new[shift:])
        alignments.append([pair for pair in zip(*sides, strict=False) if may_be(*pair)])
    best, *others = sorted(alignments, key=len, reverse=True)
    return [] if others and len(others[0]) == len(best) else best


def guess_renames(fit: Fit) -> dict[str, Parameter]:
    """Return the library's parameter for each name on the page that is clearly its old name."""
    old = {parameter.name: parameter for parameter in fit.invented if not parameter.is_variadic}
    new = {parameter.name: parameter for parameter in fit.missing if not parameter.is_variadic}
    renamed = match_by_spelling(list(old), list(new))

    def have_same_default(a: str, b: str) -> bool:
        return a in old and b in new and compare_written(old[a], new[b]) is Agreement.SAME

    new_names = {name: actual.name for name, actual in fit.pairs.items()} | renamed
    written = [new_names.get(name, name) for name in fit.page.by_name]
    order = [name for name in fit.real.by_name if name in new or name in written]
    renamed |= match_by_position(written, order, have_same_default)
    return {old_name: new[new_name] for old_name, new_name in renamed.items()}
