"""Read IPython's ``In [1]:`` sessions, notebook cells and the ``ipython`` directive."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from ...core.pysource import parses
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
_DECORATOR = re.compile(r"\s*@(savefig|suppress|doctest|verbatim|okexcept|okwarning)\b")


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
    """A cell that another extension runs in each build, so that no output is compared."""

    may_raise: bool = False
    may_warn: bool = False
    #: The ``ipython`` directive goes on after a statement that raises, and a notebook does not.
    is_whole: bool = True

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        piece = self.selection.shown[0]
        if self.is_whole:
            found = [Statement(piece.code, piece.code_start, flags=start, is_whole=True)]
        else:
            found = list(_of_directive(piece.code, piece.code_start, start))
        return [
            replace(
                statement,
                want="",
                traceback=None,
                is_script=True,
                is_ipython=True,
                may_raise=statement.may_raise or self.may_raise,
                may_warn=statement.may_warn or self.may_warn,
            )
            for statement in found
            if statement.code
        ]


def _of_directive(text: str, first: int, flags: Flags) -> Iterator[Statement]:
    """Yield the statements of an ``ipython`` directive, with its ``@`` decorators applied."""
    lines = text.split("\n")
    notes = {n: m[1] for n, line in enumerate(lines, first) if (m := _DECORATOR.match(line))}
    bare = "\n".join("" if n in notes else line for n, line in enumerate(lines, first))
    if is_session(bare):
        found = list(_inputs(bare, first, flags))
    else:
        found = parse(Selection((piece_of(bare, first),)), flags)
    for before, statement in zip([-1, *(previous.line for previous in found)], found, strict=False):
        decorators = {note for line, note in notes.items() if before < line < statement.line}
        yield replace(
            statement,
            may_raise="okexcept" in decorators,
            may_warn="okwarning" in decorators,
            why_skipped="@verbatim" if "verbatim" in decorators else "",
        )
