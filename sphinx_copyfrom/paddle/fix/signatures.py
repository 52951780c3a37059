"""Refit the signatures that a page spells out."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...porting.mappings.fix.plan import FixPlan
from ...porting.mappings.rules import absent_from_signatures
from ...porting.model.mapping import parsed
from ...porting.model.pairing import Pair
from ...signatures.model import Agreement, compare_written
from ...signatures.rewrite import refit
from .. import formats
from .lines import PageLines, TwoReadingsError


def fix_signatures(side: int, pairs: list[Pair], plan: FixPlan, page: PageLines) -> set[str]:
    """Update a side's written signatures, and return the parameters that they then show.

    They are updated if they show a parameter that does not exist, or lack what the table now says.
    """
    request, matched = plan.after.request, plan.after.matched
    live = (matched.source, matched.target)[side]
    real = (matched.pairing.source, matched.pairing.target)[side]
    written = request.written(side)
    shown = _parameters(written)
    needed = {p.name for pair in pairs for p in (pair.source, pair.target)[side]}
    is_stale = any(absent_from_signatures(written, live)) or not needed <= shown
    if not any("(" in text for text in written) or not (
        is_stale or any(pair.defaults_differ for pair in pairs)
    ):
        return shown
    opening = page.layout.fences[side]
    inside = range(opening + 1, page.fences.get(opening, 0))
    is_named = rf"(?m)^(?=[ \t]*(?:class |def )?{re.escape(live.description.name)} ?[(（])"
    head, *texts = re.split(is_named, page.text(inside))
    is_chosen = len(texts) == 1
    fitted = [refit(text, live, plan.ignored, real if is_chosen else None) for text in texts]
    text = head + "".join(new or old for old, new in zip(texts, fitted, strict=True))
    now, faults = formats.signatures(text)
    in_rows = {name for row in request.rows for name in (row.source, row.target)[side]}
    is_whole = needed | (in_rows & shown) <= _parameters(now) or not live.exact
    if faults or any(absent_from_signatures(now, live)) or not is_whole:
        raise TwoReadingsError
    # The page must not give one default in a note and another in its signature.
    with_other_default = [
        p for pair in pairs if pair.defaults_differ for p in (pair.source, pair.target)[side]
    ]
    for parameter in with_other_default:
        found = (parsed(signature)[1].by_name.get(parameter.name) for signature in now)
        if all(p and compare_written(p, parameter) is Agreement.DIFFERENT for p in found):
            raise TwoReadingsError
    page.replace(inside, text)
    return _parameters(now)


def _parameters(signatures: Collection[str]) -> set[str]:
    return {name for text in signatures for name in parsed(text)[1].by_name}
