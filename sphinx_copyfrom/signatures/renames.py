"""Tell which of a page's parameters the library has renamed, and has not dropped."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from .fit import Fit
from .model import Agreement, Parameter, compare_written

_ALIKE = 0.75


def alike(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """Pairs that are spelt almost the same, where neither name has another such partner."""
    close = [
        (a, b)
        for a in old
        for b in new
        if difflib.SequenceMatcher(None, a.lower(), b.lower()).ratio() >= _ALIKE
    ]
    return {a: b for a, b in close if sum(a == x or b == y for x, y in close) == 1}


def renames(fit: Fit) -> dict[str, Parameter]:
    """The library's parameter for each invented one that is clearly its old name."""
    old = {each.name: each for each in fit.invented if not each.is_variadic}
    new = {each.name: each for each in fit.lacking if not each.is_variadic}
    found = {a: new[b] for a, b in alike(list(old), list(new)).items()}
    # In the same place and with the same default, it is the same parameter.
    for written, actual in zip(fit.page.positional, fit.real.positional, strict=False):
        is_free = written.name not in found and actual not in found.values()
        is_candidate = is_free and written.name in old and actual.name in new
        if is_candidate and compare_written(written, actual) is Agreement.SAME:
            found[written.name] = actual
    return found
