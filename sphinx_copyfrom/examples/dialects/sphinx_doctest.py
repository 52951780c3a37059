"""The rules of ``sphinx.ext.doctest``: doctest's parser and comparison, in an empty namespace."""

from __future__ import annotations

import doctest
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.pysource import Lexer
from ...model.findings import MalformedError
from ...model.settings import LibrarySettings
from ...worker.protocol.run import Run
from ..compare.tracebacks import split_traceback
from ..flags import Flags
from ..session import Example, SourceMap
from ..statements import Statement
from . import data_files
from .default import Dialect

#: Doctest's parser refuses unknown flags, so flags that follow code are hidden from it.
_FLAGS = re.compile(r"^(?![ \t]*>>>[ \t]*#)(.*#\s*doctest):", re.MULTILINE)
_HIDDEN = "\0"
_ADVICE = {
    "NameError": "Define the name in its group, in a testsetup, or in doctest_global_setup.",
    "ModuleNotFoundError": "Install it, or give the directive a :skipif:.",
    "FileNotFoundError": "Examples run in a scratch folder. It has a copy of each file that the "
    "code names in full, from the build's folder or that of conf.py down.",
}


@dataclass(frozen=True)
class SphinxDoctest(Dialect):
    """Runs examples as Sphinx's doctest builder does."""

    #: ``doctest_default_flags`` and ``doctest_path``, and the folder of ``conf.py``.
    flags: tuple[str, ...]
    path: tuple[str, ...]
    confdir: str

    setup_setting = "doctest_global_setup"

    def settings(self, configured: LibrarySettings) -> LibrarySettings:
        compare = "none" if configured.compare == "none" else "exact"
        return replace(
            configured, compare=compare, flags=(*self.flags, *configured.flags), namespace="empty"
        )

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        texts = (statement.source for statement in task.statements)
        files = data_files.named_in(texts, os.curdir, self.confdir)
        return replace(task, is_bare=True, path=self.path, files=files)

    def advice(self, exception: str) -> str:
        return _ADVICE.get(exception) or super().advice(exception)


@dataclass(frozen=True, kw_only=True)
class _Directive(Example):
    """An example written as a directive of ``sphinx.ext.doctest``."""

    #: The name of its group, which tracebacks show.
    group: str
    options: tuple[tuple[str, bool], ...] = ()

    @property
    def _text(self) -> str:
        return self.selection.shown[0].padded or self.selection.shown[0].code

    @property
    def _first_line(self) -> int:
        return self.selection.shown[0].code_start

    def _flags(self, start: Flags) -> Flags:
        signed = ", ".join(("+" if on else "-") + name for name, on in self.options)
        return start.after(f"# doctest: {signed}")


@dataclass(frozen=True, kw_only=True)
class DoctestBlock(_Directive):
    """A ``doctest`` directive, or a bare block with prompts."""

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        try:
            found = doctest.DocTestParser().get_examples(_FLAGS.sub(rf"\1{_HIDDEN}", self._text))
        except ValueError as error:
            line = re.match(r"line (\d+)", str(error))
            why = re.sub(r"^line \d+ of the doc\w+ for .*? (?=ha|lacks)", "", str(error))
            message = f"doctest cannot read it. The line {why}\nFix it: none of the block is run."
            raise MalformedError(
                message, self._first_line + int(line[1] if line else 1) - 1
            ) from None
        flags, written = self._flags(start), self._text.split("\n")
        return [self._statement(example, n, flags, written) for n, example in enumerate(found)]

    def _statement(
        self, found: doctest.Example, number: int, flags: Flags, written: list[str]
    ) -> Statement:
        code, want = (text.replace(_HIDDEN, ":") for text in (found.source, found.want))
        lexer = Lexer()
        first = self._first_line + found.lineno
        lines = code.split("\n")[:-1]
        for line, text in enumerate(lines, first):
            flags = flags.after(text[lexer.feed(text) :], line)
        return Statement(
            code.removesuffix("\n"),
            first,
            want,
            flags,
            traceback=("", found.exc_msg.replace(_HIDDEN, ":")) if found.exc_msg else None,
            shows_all=True,
            file=f"<doctest {self.group}[{number}]>",
            last_written=written[found.lineno + len(lines) - 1].strip(),
            want_line=first + len(lines),
        )

    def detail_at(self, line: int) -> str:
        lines = self._text.split("\n")
        return lines[min(line - self._first_line, len(lines) - 1)].strip().removeprefix(">>>")


@dataclass(frozen=True, kw_only=True)
class DoctestScript(_Directive):
    """Code without prompts, which must print its ``testoutput``, or else nothing."""

    output: str = ""
    output_at: SourceMap | None = None

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        want = self.output.removesuffix("\n") + "\n" if self.output else ""
        flags = self._flags(start).after("# doctest: +DONT_ACCEPT_BLANKLINE")
        traceback = split_traceback(want)
        statement = Statement(
            self._text,
            self._first_line,
            want,
            flags,
            traceback=traceback if traceback and not traceback[0] else None,
            shows_all=True,
            is_script=True,
            is_whole=True,
            file=f"<doctest {self.group}[0]>",
        )
        return [statement] if self._text else []

    @property
    def output_origin(self) -> SourceMap:
        return self.output_at or replace(self.origin, path="")
