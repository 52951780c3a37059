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
_STARTS_A_LINE = re.compile(rf"^ *({_TAG.pattern})", re.MULTILINE)
_LOG_PREFIX = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+ [A-Z]+ [\w.]+ "
#: With fewer, the library may just have stopped printing it.
_MANY = 5


def found_in(
    texts: Iterable[str], failed: Iterable[tuple[Problem, Library]], context: Context
) -> list[str]:
    """The tags that many expected outputs hold, and no actual one. ``texts`` are of all blocks."""
    pairs = [(p.expected or "", p.actual or "", library) for p, library in failed]
    wanted = {tag[0] for want, got, _ in pairs for tag in _TAG.findall(want) if tag not in got}
    starts = (set(_STARTS_A_LINE.findall(text)) for text in (texts if wanted else ()))
    counts = Counter(tag for own in starts for tag in own)
    unprinted = [tag for tag in sorted(counts) if not any(tag in got for _, got, _ in pairs)]
    # A rare tag is of the same markup if it has the same brackets.
    brackets = {tag[0] for tag in unprinted if counts[tag] >= _MANY} & wanted
    tags = [tag for tag in unprinted if tag[0] in brackets]
    rules, why = [], []
    if tags:
        rules.append(("|".join(map(re.escape, tags)), ""))
        why.append(f"{', '.join(tags)} in expected outputs is markup, so `fix` leaves those alone.")
    if sum(bool(re.search(_LOG_PREFIX, got)) for _, got, _ in pairs) >= _MANY:
        rules.append((_LOG_PREFIX, ""))
        why.append("Many outputs have the time and level of a log, which the pages leave out.")
    for library in dict.fromkeys(library for _, _, library in pairs) if rules else ():
        normalize = tuple(dict.fromkeys([*library.settings.normalize, *rules]))
        own = ((want, got) for want, got, each in pairs if each is library and want)
        is_new = normalize != library.settings.normalize
        if is_new and any(agrees(want, got, Tolerance(normalize=normalize)) for want, got in own):
            advise(context, (key_of(library.name), "normalize"), "\n".join(why), list(normalize))
    return tags
