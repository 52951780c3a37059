"""``# doctest:`` comments."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace

from ..core.findings import MalformedError, did_you_mean, shorten
from ..core.names import plain
from .requirements import parse_requirements

DIRECTIVE = re.compile(r"#\s*x?doctest\s*[:：]", re.IGNORECASE)
_FLAG = re.compile(r"[\s,]*([+-]?)([A-Za-z_]\w*)")
# A reason may hold brackets and lone quotes, so only what follows shows where it ends.
_ARGUMENT = re.compile(r" ?\((.*?)\)(?=[ ,]{0,8}(?:[+-][A-Za-z]|[#.;]|$))")

DOCTEST_FLAGS = (
    *("DONT_ACCEPT_TRUE_FOR_1", "DONT_ACCEPT_BLANKLINE", "NORMALIZE_WHITESPACE", "ELLIPSIS"),
    *("IGNORE_EXCEPTION_DETAIL", "SKIP", "FAIL_FAST"),
    *("REPORT_UDIFF", "REPORT_CDIFF", "REPORT_NDIFF", "REPORT_ONLY_FIRST_FAILURE"),
)
_KNOWN = (*DOCTEST_FLAGS, "SOLO", "REQUIRES", "TIMEOUT", "IGNORE_WANT", "FLOAT_CMP")
_MOST_REQUIREMENTS = 100


@dataclass(frozen=True)
class Flags:
    on: frozenset[str] = frozenset({"ELLIPSIS"})
    why_skipped: str = ""
    requires: tuple[str, ...] = ()
    timeout: float = 0

    def after(self, comment: str) -> Flags:
        """These flags, changed by those in a comment."""
        directive = DIRECTIVE.search(comment)
        if not directive:
            return self
        text, position, flags = plain(comment[directive.end() :]).rstrip(), 0, self
        while flag := _FLAG.match(text, position):
            argument = _ARGUMENT.match(text, flag.end())
            flags = flags._set(flag[2], flag[1] != "-", argument[1] if argument else None)
            position = (argument or flag).end()
        rest = text[position:].lstrip(" ,.;")
        if rest and not rest.startswith("#"):
            raise MalformedError(
                f"'{shorten(comment)}' cannot be read.\n"
                "Expected flags such as +SKIP('why'), +REQUIRES(env:GPU) or +TIMEOUT(60)."
            )
        return flags

    def _set(self, written: str, on: bool, argument: str | None) -> Flags:
        name = written.upper()
        if name not in _KNOWN:
            hint = did_you_mean(name, _KNOWN)
            raise MalformedError(
                f"'{shorten(written)}' is not a doctest flag.{hint}\n"
                f"The flags are: {', '.join(_KNOWN)}."
            )
        if name == "REQUIRES":
            named = parse_requirements(argument or "") if on or argument else self.requires
            kept = [item for item in self.requires if item not in named]
            if len(kept) > _MOST_REQUIREMENTS:
                raise MalformedError(f"More than {_MOST_REQUIREMENTS} requirements hold at once.")
            return replace(self, requires=(*kept, *named) if on else tuple(kept))
        if name == "TIMEOUT":
            return replace(self, timeout=_seconds(argument or "") if on else 0)
        changed = replace(self, on=self.on | {name} if on else self.on - {name})
        if name == "SKIP":
            return replace(changed, why_skipped=(argument or "").strip(" '\""))
        return changed


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise MalformedError(f"+TIMEOUT({shorten(text)}): expected seconds, as in +TIMEOUT(60).")
