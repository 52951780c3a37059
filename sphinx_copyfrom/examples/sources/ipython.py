"""Read IPython's ``In [1]:`` sessions, notebook cells and the ``ipython`` directive."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from ...core.pysource import parses
from ...model.document import Cell
from ...readers.pieces import piece_of
from ..flags import Flags
from ..session import Example
from ..statements import Statement, parse
from .selection import Selection

_INPUT = re.compile(r"\s*In \[\d* ?\]: ?(.*)")
_MORE = re.compile(r"\s*\.{3,}: ?(.*)")
_OUTPUT = re.compile(r"^\s*Out ?\[\d*\]: ?")
_TRACEBACK = re.compile(r"^(?:([\w.]+) +Traceback \(most recent|(\w+(?:Error|Exception)): )", re.M)
_DEFINES = re.compile(r"=|\b(?:import|def|class) ")
_VARIES = re.compile(r"\s*(?:%|.*\?$)")
#: The ``ipython`` directive's notes on the statement that follows.
_DECORATOR = re.compile(r"\s*@(savefig|suppress|doctest|verbatim|okexcept|okwarning)\b(.*)")


def is_session(text: str) -> bool:
    """Return whether a text has an ``In [1]:`` prompt."""
    return "In [" in text and any(map(_INPUT.match, text.split("\n")))


@dataclass(frozen=True)
class IPythonSession(Example):
    """An example with ``In [1]:`` prompts."""

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        piece = self.selection.shown[0]
        given = piece.code, piece.code_start, start
        return [*_above_the_inputs(*given), *_inputs(*given)]


def _above_the_inputs(text: str, first: int, flags: Flags) -> Iterator[Statement]:
    """Yield the text above the first prompt, if it is code that defines names.

    Any other text there is a banner. The ``ipython`` directive drops both.
    """
    lines = takewhile(lambda line: not _INPUT.match(line), text.split("\n"))
    above = textwrap.dedent("\n".join(lines)).rstrip()
    if _DEFINES.search(above) and parses(above):
        yield Statement(above, first, flags=flags, is_whole=True, is_script=True, is_ipython=True)


def _inputs(text: str, first: int, flags: Flags) -> Iterator[Statement]:
    """Yield a statement for each ``In [1]:`` prompt, with the output under it."""
    lines = text.split("\n")
    starts = [n for n, line in enumerate(lines) if _INPUT.match(line)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        last = next((n for n in range(start + 1, end) if not _MORE.match(lines[n])), end)
        code = "\n".join(_INPUT.sub(r"\1", _MORE.sub(r"\1", line)) for line in lines[start:last])
        output = [_OUTPUT.sub("", line) for line in lines[last:end]]
        # A comment between two inputs is no output.
        while output and output[-1].lstrip()[:1] in ("", "#"):
            output.pop()
        want = "".join(f"{line}\n" for line in output).lstrip("\n")
        # IPython formats tracebacks in its own way, so only the exception's class is compared.
        raised = _TRACEBACK.search(want)
        input_flags = flags.after("# doctest: +IGNORE_EXCEPTION_DETAIL") if raised else flags
        yield Statement(
            code.rstrip(),
            first + start,
            want,
            input_flags.after(code.partition("\n")[0], first + start),
            uncompared=bool(_VARIES.match(code)),
            traceback=("", f"{raised[1] or raised[2]}\n") if raised else None,
            is_ipython=True,
        )


@dataclass(frozen=True, kw_only=True)
class CodeCell(Example):
    """A cell that another extension runs in each build, and whose output that extension writes."""

    cell: Cell

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        piece, cell = self.selection.shown[0], self.cell
        if cell.kernel:
            found = [Statement(piece.code, piece.code_start, flags=start, is_whole=True)]
        else:  # The ``ipython`` directive goes on after a statement that raises.
            found = list(_of_directive(piece.code, piece.code_start, start, cell))
        return [
            replace(
                statement,
                is_script=not statement.want,
                is_ipython=True,
                may_raise=statement.may_raise or cell.may_raise,
                may_warn=statement.may_warn or cell.may_warn,
            )
            for statement in found
            if statement.code
        ]


def setup_of(cell: Cell, texts: Sequence[str]) -> tuple[str, ...]:
    """Return the lines that the extension runs for the cells with these texts."""
    saves_a_figure = not cell.kernel and any("@savefig" in text for text in texts)
    pyplot = ["import matplotlib.pyplot as plt"] if saves_a_figure else []
    return tuple(dict.fromkeys((*cell.setup, *pyplot)))


def _of_directive(text: str, first: int, flags: Flags, cell: Cell) -> Iterator[Statement]:
    """Yield the statements of an ``ipython`` directive, with its ``@`` decorators applied."""
    lines = [_with_usual_prompt(line, cell.prompts) for line in text.split("\n")]
    notes = {n: m for n, line in enumerate(lines, first) if (m := _DECORATOR.match(line))}
    bare = "\n".join("" if n in notes else line for n, line in enumerate(lines, first))
    if is_session(bare):
        found = list(_inputs(bare, first, flags))
    else:
        found = parse(Selection((piece_of(bare, first),)), flags)
    starts = [statement.line for statement in found]
    for statement, before, after in zip(
        found, [-1, *starts], [*starts[1:], first + len(lines)], strict=False
    ):
        decorators = {m[1]: m[2].split() for n, m in notes.items() if before < n < statement.line}
        statement = replace(
            statement,
            want="",
            traceback=None,
            may_raise="okexcept" in decorators,
            may_warn="okwarning" in decorators,
            why_skipped="@verbatim" if "verbatim" in decorators else "",
        )
        if "doctest" in decorators or cell.is_compared:
            own = lines[statement.line - first : after - first]
            statement = _with_result(statement, own, decorators.get("doctest", []))
        yield statement


def _with_usual_prompt(line: str, prompts: Sequence[str]) -> str:
    """Return a line with IPython's prompt in the place of the site's own."""
    for pattern, usual in zip(prompts, ("In [1]: ", "Out[1]: "), strict=False):
        if (found := re.match(pattern, line)) and found.re.groups >= 2:
            return usual + (found[2] or "")
    return line


def _with_result(statement: Statement, lines: Sequence[str], arguments: list[str]) -> Statement:
    """Return the statement with its ``Out[1]:``, which is all that ``@doctest`` compares."""
    result = takewhile(str.strip, dropwhile(lambda line: not _OUTPUT.match(line), lines))
    want = "".join(_OUTPUT.sub("", line) + "\n" for line in result).lstrip("\n")
    flags = statement.flags.after("# doctest: +FLOAT_CMP") if arguments else statement.flags
    # `@doctest float` has the tolerances of that flag, and no flag has any others.
    return replace(statement, want=want, flags=flags, uncompared=arguments not in ([], ["float"]))
