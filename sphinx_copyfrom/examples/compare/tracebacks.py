"""Read the exception from an expected traceback, and compare it with the one that was raised."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable

from ..lines import TRACEBACK

_WITH_MESSAGE = re.compile(r"\s*+(?:\.\.\.\s*+)?(?=[^\W\d][\w.]*+:)")
_ALONE = re.compile(r"\s*+(?:\.\.\.\s*+)?(?=[^\W\d][\w.]*+$)")
_QUALIFIED = re.compile(r"((?:[\w<>]++\.)*+)(\w.*)", re.DOTALL)
_RAISES_COMMENT = re.compile(
    r"\s# *(?:(?:[Tt]his |[Ww]ill )*(?:[Rr]aises?|[Tt]hrows?) (?:an? )?|-> ?|=> ?)?"
    r"(\w+(?:\.\w+)*)(?:[.!]?|: .*)$"
)
_BUILT_IN = ("builtins.", "exceptions.")


def split_traceback(want: str) -> tuple[str, str] | None:
    """Return the output before a traceback and the traceback's exception, or None without one.

    The exception is empty if the traceback names none.
    """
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
    """Split output that shows only a traceback's last line, as ``split_traceback`` does.

    Return None unless that line names the class that was raised.
    """
    found = split_traceback(f"Traceback (most recent call last):\n{want}")
    return found if found and same_class(found[1], got) else None


def exception_in_comment(code: str) -> str:
    """Return the class that a statement's last comment names, as in ``# raises KeyError``."""
    found = _RAISES_COMMENT.search(code)
    return found[1].rpartition(".")[2] if found else ""


def same_exception(
    want: str, got: str, agrees: Callable[[str, str], bool], ignore_detail: bool, exact: bool
) -> bool:
    """Return whether the raised exception is the expected one, comparing text with ``agrees``."""
    wanted, raised = _QUALIFIED.match(want), _QUALIFIED.match(got)
    if not wanted or not raised:
        return False
    if agrees(want, got):
        return True
    if ignore_detail:
        return agrees(*(re.split(r"[:\n]", match[2])[0] + "\n" for match in (wanted, raised)))
    return not exact and _same_module(wanted[1], raised[1]) and agrees(wanted[2], raised[2])


def with_expected_path(want: str, got: str) -> str:
    """Return the raised exception, with the page's path to its class if that path is valid."""
    wanted, raised = _QUALIFIED.match(want), _QUALIFIED.match(got)
    if wanted and raised and same_class(want, got) and _same_module(wanted[1], raised[1]):
        return wanted[1] + raised[2]
    return got


def same_class(want: str, got: str) -> bool:
    """Return whether two exceptions are of one class, whatever their messages."""
    return same_exception(want, got, str.__eq__, ignore_detail=True, exact=False)


def _same_module(want: str, got: str) -> bool:
    """Return whether the page's module path is valid for the raised class.

    A page may leave the module out, or give a shorter or a public path in the same package.
    """
    if not want or got.startswith("__main__."):
        return True
    if not got:
        return want in _BUILT_IN
    packages = {path.partition(".")[0].lstrip("_") for path in (want, got)}
    return len(packages) == 1 or got.endswith(f".{want}")
