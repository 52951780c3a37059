"""Tell which of a page's parameters the library has renamed, and has not dropped."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from .fit import Fit
from .model import Agreement, Parameter, compare_written

_ALIKE = 0.75
#: Among more names than this, none is clearly another's.
_MOST_PAIRS = 2500


def _likeness(a: str, b: str) -> float:
    return difflib.SequenceMatcher(None, a.lower(), b.lower()).ratio()


def _are_alike(a: str, b: str) -> bool:
    return _likeness(a, b) >= _ALIKE


def spelt_like(name: str, names: Iterable[str]) -> list[str]:
    """Return the names that are spelt almost as this one is, the nearest first."""
    return sorted(
        (each for each in names if _are_alike(name, each)), key=lambda n: -_likeness(name, n)
    )


def alike(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Pairs that are spelt almost the same, where neither name has another such partner."""
    if len(old) * len(new) > _MOST_PAIRS:
        return {}
    close = [(a, b) for a in old for b in new if _are_alike(a, b)]
    olds, news = Counter(a for a, _ in close), Counter(b for _, b in close)
    return {a: b for a, b in close if olds[a] == news[b] == 1}


def in_place(
    old: Sequence[str], new: Sequence[str], may_be: Callable[[str, str], bool]
) -> dict[str, str]:
    """Pairs that stand between the same neighbours, where one way to line them up is the best."""
    found: dict[str, str] = {}
    for tag, a, b, c, d in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        mine, yours = old[a:b], new[c:d]
        if tag != "replace" or len(mine) * len(yours) > _MOST_PAIRS:
            continue
        ways = []
        for shift in range(abs(len(mine) - len(yours)) + 1):
            sides = (mine[shift:], yours) if len(mine) > len(yours) else (mine, yours[shift:])
            ways.append([pair for pair in zip(*sides, strict=False) if may_be(*pair)])
        best, *rest = sorted(ways, key=len, reverse=True)
        for x, y in best if not rest or len(rest[0]) < len(best) else ():
            if _are_alike(x, y) or not any(_are_alike(x, other) for other in yours):
                found[x] = y
    return found


def renames(fit: Fit) -> dict[str, Parameter]:
    """The library's parameter for each invented one that is clearly its old name."""
    old = {each.name: each for each in fit.invented if not each.is_variadic}
    new = {each.name: each for each in fit.lacking if not each.is_variadic}
    found = alike(list(old), list(new))

    def may_be(a: str, b: str) -> bool:
        return a in old and b in new and compare_written(old[a], new[b]) is Agreement.SAME

    settled = {**{name: each.name for name, each in fit.pairs.items()}, **found}
    written = [settled.get(name, name) for name in fit.page.by_name]
    actual = [name for name in fit.real.by_name if name in new or name in written]
    found.update(in_place(written, actual, may_be))
    return {a: new[b] for a, b in found.items()}
