"""Parse ``# doctest:`` comments."""

from __future__ import annotations

import math
import re
import sys
from dataclasses import dataclass, replace

from ..core.names import plain
from ..model.findings import MalformedError, did_you_mean, shorten
from .requirements import parse_requirements

DIRECTIVE = re.compile(r"#\s*x?doctest\s*[:：]", re.IGNORECASE)
_FLAG = re.compile(r"[\s,]*([+-]?)([A-Za-z_]\w*)")
# A reason may hold brackets and lone quotes, so only what follows shows where it ends.
_ARGUMENT = re.compile(r" ?\((.*?)\)(?=[ ,]{0,8}(?:[+-][A-Za-z]|[#.;]|$))")

_KNOWN = (
    *("DONT_ACCEPT_TRUE_FOR_1", "DONT_ACCEPT_BLANKLINE", "NORMALIZE_WHITESPACE", "ELLIPSIS"),
    *("IGNORE_EXCEPTION_DETAIL", "SKIP", "FAIL_FAST"),
    *("REPORT_UDIFF", "REPORT_CDIFF", "REPORT_NDIFF", "REPORT_ONLY_FIRST_FAILURE"),
    *("SOLO", "REQUIRES", "TIMEOUT", "IGNORE_WANT"),  # xdoctest's
    *("NUMBER", "ALLOW_UNICODE", "ALLOW_BYTES"),  # pytest's
    *("FLOAT_CMP", "IGNORE_OUTPUT", "IGNORE_WARNINGS", "SHOW_WARNINGS", "REMOTE_DATA"),
)
_MOST_REQUIREMENTS = 100
_MOST_FOREIGN = 100


@dataclass(frozen=True)
class Flags:
    """The doctest flags in force for a statement, with their arguments."""

    on: frozenset[str] = frozenset({"ELLIPSIS"})
    why_skipped: str = ""
    requires: tuple[str, ...] = ()
    timeout: float = 0
    #: Unknown flags, each with its line. They are an error unless the library registers them.
    foreign: tuple[tuple[str, int], ...] = ()

    @property
    def ignores_output(self) -> bool:
        return not self.on.isdisjoint(("IGNORE_WANT", "IGNORE_OUTPUT"))

    def after(self, comment: str, line: int = 0) -> Flags:
        """Return these flags as changed by a comment. Raise ``MalformedError`` for a bad flag."""
        directive = DIRECTIVE.search(comment)
        try:
            return self._with(comment, directive.end(), line) if directive else self
        except MalformedError as error:
            raise MalformedError(str(error), line) from None

    def _with(self, comment: str, start: int, line: int) -> Flags:
        text = plain(comment[start:]).rstrip()
        position, flags = 0, self
        while flag := _FLAG.match(text, position):
            argument = _ARGUMENT.match(text, flag.end())
            if flag[2].upper() in _KNOWN:
                value = argument[1] if argument else None
                flags = flags._set(flag[2].upper(), flag[1] != "-", value)
            elif flag[1] and not argument and len(flags.foreign) < _MOST_FOREIGN:
                flags = flags._switch(flag[2], flag[1] == "+")
                if flag[2] not in registered_here():
                    flags = replace(flags, foreign=(*flags.foreign, (flag[2], line)))
            else:
                raise MalformedError(not_a_flag(flag[2]))
            position = (argument or flag).end()
        rest = text[position:].lstrip(" ,.;")
        if rest and not rest.startswith("#"):
            raise MalformedError(
                f"'{shorten(comment)}' cannot be read.\n"
                "Expected flags such as +SKIP('why'), +REQUIRES(env:GPU) or +TIMEOUT(60)."
            )
        return flags

    def _switch(self, name: str, on: bool) -> Flags:
        return replace(self, on=self.on | {name} if on else self.on - {name})

    def _set(self, name: str, on: bool, argument: str | None) -> Flags:
        if name == "REQUIRES":
            named = parse_requirements(argument or "") if on or argument else self.requires
            kept = [item for item in self.requires if item not in named]
            if len(kept) > _MOST_REQUIREMENTS:
                raise MalformedError(f"More than {_MOST_REQUIREMENTS} requirements hold at once.")
            return replace(self, requires=(*kept, *named) if on else tuple(kept))
        if name == "TIMEOUT":
            return replace(self, timeout=_seconds(argument or "") if on else 0)
        changed = self._switch(name, on)
        if name == "SKIP":
            return replace(changed, why_skipped=(argument or "").strip(" '\""))
        return changed


def starting_flags(names: tuple[str, ...], exact: bool) -> Flags:
    """Return the flags of a library's ``flags`` setting, or raise ``MalformedError``."""
    signed = (name if name.startswith(("+", "-")) else f"+{name}" for name in names)
    return (Flags(frozenset()) if exact else Flags()).after("# doctest: " + ", ".join(signed))


def is_flag_line(text: str) -> bool:
    """Return whether a line among the output sets flags, as xdoctest allows."""
    try:
        return bool(DIRECTIVE.match(text.lstrip())) and not Flags().after(text).foreign
    except MalformedError:
        return False


def registered_here() -> list[str]:
    """Return the extra flags that ``conf.py`` and Sphinx's extensions have registered."""
    registered = getattr(sys.modules.get("doctest"), "OPTIONFLAGS_BY_NAME", ())
    return sorted(name for name in registered if name not in _KNOWN)


def not_a_flag(written: str) -> str:
    """Return the message for an unknown flag."""
    return (
        f"'{shorten(written)}' is not a doctest flag.{did_you_mean(written, _KNOWN)}\n"
        f"The flags are: {', '.join(_KNOWN)}, and those that conf.py or the library registers."
    )


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise MalformedError(f"+TIMEOUT({shorten(text)}): expected seconds, as in +TIMEOUT(60).")
