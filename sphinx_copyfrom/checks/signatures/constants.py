"""Ask the library what the names mean that pages give as defaults, such as ``TIMEOUT``."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...core.names import top_level
from ...library.libraries import Libraries
from ...signatures.expressions import name_in
from ...worker.protocol.signatures import LookedUp, LookUp
from .comparison import SignatureComparison


def look_up(
    comparisons: Sequence[SignatureComparison], libraries: Libraries
) -> list[SignatureComparison]:
    """Only for defaults that the text alone could not settle, and in one job for each library."""
    known: dict[str, dict[str, LookedUp]] = defaultdict(dict)
    waiting: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for each in comparisons:
        defaults = (p.default or "" for fit in each.fits.values() for p in fit.uncompared)
        for name in filter(None, map(name_in, defaults)):
            if told := libraries.of(each.name).recall(LookedUp, _key(each.name, name)):
                known[each.name][name] = told
            else:
                waiting[top_level(each.name)].append((each.name, name))
    for top, names in waiting.items():
        library = libraries.of(top)
        outcome = library.run(LookUp(names=tuple(dict.fromkeys(names))))
        for told in outcome.all(LookedUp):
            known[told.owner][told.name] = told
            library.remember(_key(told.owner, told.name), told, outcome.imports)
    return [replace(c, meanings=known[c.name]) if c.name in known else c for c in comparisons]


def _key(owner: str, name: str) -> str:
    return f"constant:{owner}:{name}"
