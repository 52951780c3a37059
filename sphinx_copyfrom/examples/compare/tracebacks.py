"""Expected tracebacks: which exception one names, and whether that is the one raised."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable

from ..lines import TRACEBACK

_WITH_MESSAGE = re.compile(r"\s*+(?:\.\.\.\s*+)?(?=[^\W\d][\w.]*+:)")
_ALONE = re.compile(r"\s*+(?:\.\.\.\s*+)?(?=[^\W\d][\w.]*+$)")
_QUALIFIED = re.compile(r"((?:[\w<>]++\.)*+)(\w.*)", re.DOTALL)
_FORETOLD = re.compile(
    r"\s# *(?:(?:[Tt]his |[Ww]ill )*(?:[Rr]aises?|[Tt]hrows?) (?:an? )?|-> ?|=> ?)?"
    r"(\w+(?:\.\w+)*)(?:[.!]?|: .*)$"
)
_BUILT_IN = ("builtins.", "exceptions.")


def split_traceback(want: str) -> tuple[str, str] | None:
    """What is printed before a traceback, and its exception, which is empty if it names none."""
    lines = want.split("\n")
    start = next((n for n, line in enumerate(lines) if TRACEBACK.match(line.strip())), None)
    if start is None:
        return None
    before = "".join(line + "\n" for line in lines[:start])
    rest = textwrap.dedent("\n".join(lines[start:])).split("\n")[1:]
    # Doctest takes the first line at the margin. Pages also indent it, as they do the frames.
    for pattern, order in ((re.compile(r"(?=\w)"), 1), (_WITH_MESSAGE, 1), (_ALONE, -1)):
        for number in range(len(rest))[::order]:
            if match := pattern.match(rest[number]):
                return before, "\n".join([rest[number][match.end() :], *rest[number + 1 :]])
    return before, ""


def without_traceback(want: str, got: str) -> tuple[str, str] | None:
    """Pages often show only a traceback's last line. It must name the class that was raised."""
    found = split_traceback(f"Traceback (most recent call last):\n{want}")
    return found if found and same_class(found[1], got) else None


def foretold(code: str) -> str:
    """The class that a comment at the end of a statement names, as in ``# raises KeyError``."""
    found = _FORETOLD.search(code)
    return found[1].rpartition(".")[2] if found else ""


def same_exception(
    want: str, got: str, agrees: Callable[[str, str], bool], ignore_detail: bool, exact: bool
) -> bool:
    wanted, raised = _QUALIFIED.match(want), _QUALIFIED.match(got)
    if not wanted or not raised:
        return False
    if agrees(want, got):
        return True
    if ignore_detail:
        return agrees(*(re.split(r"[:\n]", match[2])[0] + "\n" for match in (wanted, raised)))
    return not exact and _same_home(wanted[1], raised[1]) and agrees(wanted[2], raised[2])


def in_the_page_s_spelling(want: str, got: str) -> str:
    """The exception that was raised, with the page's path to its class if that is a right one."""
    wanted, raised = _QUALIFIED.match(want), _QUALIFIED.match(got)
    if wanted and raised and same_class(want, got) and _same_home(wanted[1], raised[1]):
        return wanted[1] + raised[2]
    return got


def same_class(want: str, got: str) -> bool:
    return same_exception(want, got, str.__eq__, ignore_detail=True, exact=False)


def _same_home(want: str, got: str) -> bool:
    """A page may leave the module out, or give a shorter or a public path in the same package."""
    if not want or got.startswith("__main__."):
        return True
    if not got:
        return want in _BUILT_IN
    packages = {path.partition(".")[0].lstrip("_") for path in (want, got)}
    return len(packages) == 1 or got.endswith(f".{want}")
