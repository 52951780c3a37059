"""Tell a block that is broken from one that was never meant to be a whole program."""

from __future__ import annotations

import re

from ...core.pysource import Lexer, parses
from ...model.findings import Problem, quote
from ...model.kinds import SYNTAX
from .source import OLD, Source

#: What stands for text left out or to be filled in, a prompt, a template's tag or a line of a diff.
_GAP = re.compile(
    r"\.\.\.|…|<[^\W\d][^<>\n]*>|\[ *,|, *\[\w+(?:=[^]]*)?\] *\)|\{[{%]|^\s*(?:>>>|In \[|[$%!+-])|"
    r"\bSyntaxError|\b(?:etc|snip)\b",
    re.MULTILINE,
)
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
#: What only a signature has, or a notation such as ``old(x) -> new(x)``.
_NOTATION = re.compile(r"[(,]\s*(?:[*/]\s*[,)]|\w+ *:)|->|=>| ~ |→")
#: Parts of Python that pages show by themselves: arguments, and the head of a definition.
_FRAMES = ("f(\n{}\n)", "def f(\n{}\n): 0", "{}: 0")


def fault_of(code: Source) -> tuple[int, Problem] | None:
    """With its line in the block, from 1. Nothing if there is any doubt that it is one."""
    error, text = code.error, "\n".join(code.lines).strip()
    if not error or not error.lineno or _GAP.search(text) or OLD in code.releases or code.failing:
        return None
    number = min(error.lineno, len(code.lines))
    statements = _statements(code.lines)
    own = next((lines for first, lines in reversed(statements) if first <= number), "")
    is_cut_off = "indented block" in error.msg or text.endswith((",", "(", "[", "{", "\\"))
    if is_cut_off or not (_STATEMENT.match(own) and _STATEMENT.match(statements[0][1])):
        return None
    # Calls alone are how pages show signatures, in notations of their own.
    if _NEWER.search(own) or all(_CALL.match(lines) for _, lines in statements):
        return None
    if own == statements[-1][1] and any(parses(frame.format(own.strip())) for frame in _FRAMES):
        return None
    if not re.match(r"\s*(?:async )?def ", own) and _NOTATION.search(own):
        return None
    message = (
        f"This block is labelled Python and does not parse: {error.msg}\n"
        f"{quote(code.lines[number - 1].strip())}\n"
        "Correct it, or give a block that is not Python another language, such as 'text'."
    )
    return number, Problem(SYNTAX, message, " ".join(code.lines[number - 1].split())[:80])


def _statements(lines: list[str]) -> list[tuple[int, str]]:
    """Each one's first line, and its code without comments."""
    lexer, found = Lexer(), list[tuple[int, str]]()
    for number, line in enumerate(lines, 1):
        goes_on = lexer.is_open
        code = line[: lexer.feed(line)].rstrip()
        if goes_on:
            found[-1] = found[-1][0], f"{found[-1][1]}\n{code}"
        elif code:
            found.append((number, code))
    return found
