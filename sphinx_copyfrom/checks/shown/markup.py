"""A site's own markup in expected output, such as ``{stop}``, which its lexer hides."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from ...core.findings import Problem
from ...engine.check import Context
from ...examples.advice import advise
from ...examples.compare.output import Tolerance, agrees
from ...examples.failures import key_of
from ...library.library import Library

_TAG = re.compile(r"\{+/?[A-Za-z][\w-]*\}+|</?[a-z][\w-]*>|\[\[[\w-]+\]\]")
#: With fewer, the library may just have stopped printing it.
_MANY = 5


def found_in(failed: Iterable[tuple[Problem, Library]], context: Context) -> list[str]:
    """The tags that many expected outputs hold, and no actual one."""
    pairs = [(p.expected or "", p.actual or "", library) for p, library in failed]
    counts = Counter(tag for want, _, _ in pairs for tag in set(_TAG.findall(want)))
    unprinted = [tag for tag in sorted(counts) if not any(tag in got for _, got, _ in pairs)]
    # A rare tag is of the same markup if it has the same brackets.
    brackets = {tag[0] for tag in unprinted if counts[tag] >= _MANY}
    tags = [tag for tag in unprinted if tag[0] in brackets]
    rule = "|".join(map(re.escape, tags)), ""
    why = f"{', '.join(tags)} in expected outputs is taken for markup, so `fix` leaves those alone."
    for library in dict.fromkeys(library for _, _, library in pairs) if tags else ():
        rules = (*library.settings.normalize, rule)
        own = ((want, got) for want, got, each in pairs if each is library and _TAG.search(want))
        if any(agrees(want, got, Tolerance(normalize=rules)) for want, got in own):
            advise(context, (key_of(library.name), "normalize"), why, list(rules))
    return tags
