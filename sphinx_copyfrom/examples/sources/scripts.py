"""Python blocks without prompts, whose ``#>`` comments may show what they print."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from ..flags import Flags
from ..session import Example
from ..statements import Statement, parse

_PRINTED = re.compile(r"\s*#> ?(.*)")
_DEFINITION = re.compile(r"@|(?:async +)?def\b|class\b")


@dataclass(frozen=True)
class Script(Example):
    """A block without prompts, whose ``#>`` comments are its expected output."""

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        piece = self.selection.shown[0]
        lines = enumerate(piece.code.split("\n"), piece.code_start)
        printed = {n: m[1] for n, line in lines if (m := _PRINTED.fullmatch(line))}
        found = parse(self.selection, start)
        ends = [*(statement.line for statement in found[1:]), piece.end + 1]
        return [
            _with_output(
                statement, {n: text for n, text in printed.items() if statement.line < n < end}
            )
            for statement, end in zip(found, ends, strict=False)
        ]


def _with_output(statement: Statement, printed: dict[int, str]) -> Statement:
    if not printed:
        return statement
    return replace(
        statement,
        want="".join(f"{text}\n" for text in printed.values()),
        want_line=min(printed),
        last_written="",
        output_prefix="#> ",
        # What a function's body prints comes only when something calls it.
        uncompared=bool(_DEFINITION.match(statement.code)),
    )


@dataclass(frozen=True)
class WholeScript(Example):
    """A block without prompts that runs as one statement, as the project's runner runs it."""

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        piece = self.selection.shown[0]
        whole = Statement(piece.code, piece.code_start, flags=start, is_script=True, is_whole=True)
        return [whole] if piece.code else []
