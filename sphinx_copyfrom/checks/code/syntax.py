"""Tell a block that is broken from one that was never meant to be a whole program."""

from __future__ import annotations

import re

from ...core.pysource import Lexer, parses
from ...model import guesses
from ...model.findings import Problem, quote
from ...model.guesses import Guess
from ...model.kinds import SYNTAX
from .source import OLD, Source

#: How a statement begins, and no output or prose does.
_STATEMENT = re.compile(
    r"\s*(?:import \w|from [\w.]+ import\b|(?:async )?def \w|class \w|return\b|print\b|"
    r"(?:if|elif|for|while|with|except)\b.*[:=(]|[\w.]+(?:\[.*\]|(?:, *\w+)*) *[-+*]?= |[\w.]+\()"
)
#: Python that is newer than the oldest interpreter which may read it.
_NEWER = re.compile(
    r"""(?:def|class) \w+\[|\b(?:[ft]r?|r[ft])["']|except [\w.]+,|^\s*(?:type|lazy) \w""",
    re.IGNORECASE,
)
_CALL = re.compile(r"\s*[\w.]+\(")
#: Parts of Python that pages show by themselves: arguments, and the head of a definition.
_FRAMES = ("f(\n{}\n)", "def f(\n{}\n): 0", "{}: 0")


def fault_of(code: Source) -> tuple[int, Problem] | Guess | None:
    """Return a syntax error with its line in the block, from 1, or the guess that excuses it."""
    error, text = code.error, "\n".join(code.lines).strip()
    if not error or not error.lineno or code.failing:
        return None
    if guesses.CODE_HAS_GAPS.pattern.search(text):
        return guesses.CODE_HAS_GAPS
    if any(release and release.number == OLD.number for release in code.releases):
        return guesses.COMMENT_SAYS_OLD
    if code.said_to_fail:
        return guesses.COMMENT_SAYS_FAILS
    number = min(error.lineno, len(code.lines))
    statements = _statements(code.lines)
    broken = next((lines for first, lines in reversed(statements) if first <= number), "")
    if _NEWER.search(broken):
        return None
    is_cut_off = "indented block" in error.msg or text.endswith((",", "(", "[", "{", "\\"))
    if is_cut_off or _is_a_fragment(broken, [lines for _, lines in statements]):
        return guesses.CODE_IS_FRAGMENT
    message = (
        f"This block of Python does not parse: {error.msg}\n"
        f"{quote(code.lines[number - 1].strip())}\n"
        "Correct it, or give a block that is not Python another language, such as 'text'."
    )
    return number, Problem(SYNTAX, message, " ".join(code.lines[number - 1].split())[:80])


def _is_a_fragment(broken: str, statements: list[str]) -> bool:
    """Return whether a statement that does not parse is output, prose or a part of Python."""
    if not (_STATEMENT.match(broken) and _STATEMENT.match(statements[0])):
        return True
    # Calls alone are how pages show signatures, in notations of their own.
    if all(map(_CALL.match, statements)):
        return True
    if broken == statements[-1] and any(parses(frame.format(broken.strip())) for frame in _FRAMES):
        return True
    is_a_definition = re.match(r"\s*(?:async )?def ", broken)
    return not is_a_definition and bool(guesses.CODE_IS_FRAGMENT.pattern.search(broken))


def _statements(lines: list[str]) -> list[tuple[int, str]]:
    """Return each statement's first line, and its code without comments."""
    lexer, found = Lexer(), list[tuple[int, str]]()
    for number, line in enumerate(lines, 1):
        goes_on = lexer.is_open
        code = line[: lexer.feed(line)].rstrip()
        if goes_on:
            found[-1] = found[-1][0], f"{found[-1][1]}\n{code}"
        elif code:
            found.append((number, code))
    return found
