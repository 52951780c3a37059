"""Read Python source that may be broken, or newer than this interpreter."""

from __future__ import annotations

import ast
import contextlib
import re
import warnings

_MARK = re.compile(r"""[#()\[\]{}]|\"\"\"|'''|["']""")
_STRING_REST = {quote: re.compile(rf"(?:\\.|[^\\])*?{quote}") for quote in ('"""', "'''", '"', "'")}


def parse(code: str) -> ast.Module:
    """Parse without warnings, raising nothing but ``SyntaxError``."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (RecursionError, MemoryError) as error:
        raise SyntaxError("the code is nested too deeply") from error
    except ValueError as error:
        raise SyntaxError(str(error)) from error


def parses(code: str) -> bool:
    """Return whether the code is valid Python with at least one statement."""
    try:
        return bool(parse(code).body)
    except SyntaxError:
        return False


def parse_expression(code: str) -> ast.expr | None:
    """Return the one expression that the code consists of, or None if it is anything else."""
    with contextlib.suppress(SyntaxError):
        match parse(code).body:
            case [ast.Expr(expression)]:
                return expression
    return None


class Lexer:
    """Follows strings and brackets from line to line.

    ``tokenize`` gives up on the first fault, and what it accepts depends on the Python version.
    """

    def __init__(self) -> None:
        self._depth = 0
        self._quote = ""
        self._backslash = False

    @property
    def in_string(self) -> bool:
        return bool(self._quote)

    @property
    def is_open(self) -> bool:
        """Whether the next line has to continue this one."""
        return self._depth > 0 or self.in_string or self._backslash

    def feed(self, line: str) -> int:
        """Read one line. Return where its comment starts, or its length if it has none."""
        position = 0
        self._backslash = False
        while True:
            if self._quote:
                end = _STRING_REST[self._quote].match(line, position)
                if not end:
                    if len(self._quote) == 1 and not line.endswith("\\"):
                        self._quote = ""
                    return len(line)
                position, self._quote = end.end(), ""
            mark = _MARK.search(line, position)
            if not mark:
                self._backslash = line.endswith("\\")
                return len(line)
            position = mark.end()
            if mark[0] == "#":
                return mark.start()
            if mark[0] in "([{":
                self._depth += 1
            elif mark[0] in ")]}":
                self._depth = max(0, self._depth - 1)
            else:
                self._quote = mark[0]
