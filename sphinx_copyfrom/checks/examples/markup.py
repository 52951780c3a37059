"""A site's own markup in expected output, such as ``{stop}``, which its lexer hides."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from ...engine.check import Context
from ...examples.advice import advise
from ...examples.compare.output import Tolerance, agrees
from ...examples.failures import key_of
from ...library.library import Library
from ...model.findings import Problem

_TAG = re.compile(r"\{+/?[A-Za-z][\w-]*\}+|</?[a-z][\w-]*>|\[\[[\w-]+\]\]")
_STARTS_A_LINE = re.compile(rf"^ *({_TAG.pattern})", re.MULTILINE)
_LOG_PREFIX = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d+ [A-Z]+ [\w.]+ "
#: With fewer, the library may just have stopped printing it.
_MANY = 5


class SiteMarkup:
    def __init__(self, texts: Iterable[str], failed: Iterable[tuple[Problem, Library]]) -> None:
        """``texts`` are of all blocks."""
        self._failed = list(failed)
        pairs = [(each.expected or "", each.actual or "") for each, _ in self._failed]
        wanted = {tag[0] for want, got in pairs for tag in _TAG.findall(want) if tag not in got}
        starts = (set(_STARTS_A_LINE.findall(text)) for text in (texts if wanted else ()))
        counts = Counter(tag for own in starts for tag in own)
        unprinted = [tag for tag in sorted(counts) if not any(tag in got for _, got in pairs)]
        # A rare tag is of the same markup if it has the same brackets.
        brackets = {tag[0] for tag in unprinted if counts[tag] >= _MANY} & wanted
        #: Those that many expected outputs hold, and no actual one.
        self.tags = [tag for tag in unprinted if tag[0] in brackets]
        #: Each pattern to drop, and why.
        self._rules: dict[str, str] = {}
        if self.tags:
            self._rules["|".join(map(re.escape, self.tags))] = (
                f"{', '.join(self.tags)} in expected outputs is markup, so `fix` leaves them alone."
            )
        if sum(bool(re.search(_LOG_PREFIX, got)) for _, got in pairs) >= _MANY:
            self._rules[_LOG_PREFIX] = (
                "Many outputs have the time and level of a log, which the pages leave out."
            )

    def _normalize(self, library: Library) -> tuple[tuple[str, str], ...]:
        dropped = ((pattern, "") for pattern in self._rules)
        return tuple(dict.fromkeys([*library.settings.normalize, *dropped]))

    def explains(self, problem: Problem | None, library: Library) -> bool:
        """Whether the first output at fault would agree under the setting that is advised."""
        normalize = self._normalize(library)
        if not (problem and problem.expected) or normalize == library.settings.normalize:
            return False
        return agrees(problem.expected, problem.actual or "", Tolerance(normalize=normalize))

    def advise(self, context: Context) -> None:
        why = "\n".join(self._rules.values())
        for library in dict.fromkeys(each[1] for each in self._failed if self.explains(*each)):
            advise(context, (key_of(library.name), "normalize"), why, [*self._normalize(library)])
