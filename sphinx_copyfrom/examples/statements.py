"""Split an example into statements, each with its expected output and its flags."""

from __future__ import annotations

import contextlib
import functools
import math
import re
from dataclasses import dataclass, field, replace

from ..core.text import indent_of
from ..model.findings import MalformedError
from ..readers.pieces import Piece
from .compare.tracebacks import split_traceback
from .flags import DIRECTIVE, Flags, is_flag_line, not_a_flag
from .lines import Line, read_lines
from .sources.selection import Selection

_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_VARIES = re.compile(r"#\s*(?:may vary|random)(?: \(.*\))?\.?", re.IGNORECASE)
_DEFAULT = Flags()
_OF_THE_CODE = ("code", "line", "flags", "unseen", "is_aside", "is_comment")


@dataclass(frozen=True)
class Statement:
    """One statement of an example, with its expected output and the rules for running it."""

    code: str
    #: The statement's first line in the docstring, from 0.
    line: int
    want: str = ""
    flags: Flags = field(default_factory=Flags)
    #: Text after a blank line in a block: the rest of the output, or else prose.
    more: str = ""
    #: Whether the output is marked as random, or is in an earlier paragraph that is not shown.
    uncompared: bool = False
    unseen: bool = False
    #: Whether the statement is in one of the selection's ``aside`` pieces, and so may raise.
    is_aside: bool = False
    #: Whether this is only a comment, kept for the output under it or for its unknown flags.
    is_comment: bool = False
    #: Whether the output stands under a later comment, where doctest takes it for prose.
    is_apart: bool = False
    #: The output including the lines that read as flags, if it has such lines.
    verbatim: str = ""
    #: The error message and the number of an output line that looks like flags but is invalid.
    bad_flag: tuple[str, int] | None = None
    #: The line of code that the output follows, as written, and the number of the next.
    last_written: str = ""
    want_line: int = 0
    #: If the output is a traceback: what is printed before it, and its exception.
    traceback: tuple[str, str] | None = None
    #: Whether it is wrong to print anything where no output is shown.
    shows_all: bool = False
    #: Whether the statement runs as in a script, where no value is displayed.
    is_script: bool = False
    #: Whether the statement is a whole block, so that an error is placed at a line inside it.
    is_whole: bool = False
    #: The file name that tracebacks show for the statement under the project's runner.
    file: str = ""
    is_ipython: bool = False
    #: Whether the page lets the statement raise any exception, and give any warning.
    may_raise: bool = False
    may_warn: bool = False
    #: Why the statement's notation, such as ``@verbatim``, keeps it from running.
    why_skipped: str = ""
    #: What stands before each line of its output in the page.
    output_prefix: str = ""
    #: For an output inside a compound statement: the code of that statement, and lines in it, as
    #: ``Code.printed_at`` has them. It is not run again, but gets what those lines have printed.
    within: str = ""
    printed_at: tuple[int, int, int] | None = None
    #: Whether the output is no claim if nothing is printed: under an assignment, or in a function.
    may_be_silent: bool = False
    #: Whether the output is written as a string, which may also be a remark.
    is_quoted: bool = False
    #: Whether the statement's block is a whole program, which sees no names of earlier blocks.
    is_alone: bool = False

    @property
    def expected_error(self) -> str | None:
        """The exception's type and message, if a traceback is expected. Empty if it names none."""
        return self.traceback[1] if self.traceback else None


@dataclass
class _Group:
    """The lines of one statement or lone comment, and the lines of text that follow it."""

    code: list[Line]
    text: list[Line] = field(default_factory=list)

    @property
    def is_comment(self) -> bool:
        return not any(line.code.strip() for line in self.code)


def parse(selection: Selection, start: Flags = _DEFAULT, exact: bool = False) -> list[Statement]:
    """Split a selection into statements. Raise ``MalformedError`` at a flag that cannot be read."""
    return list(_parsed(selection, start, exact))


# A docstring is planned when its run begins, again when it is judged, and under each of its names.
@functools.lru_cache(maxsize=4096)
def _parsed(selection: Selection, start: Flags, exact: bool) -> list[Statement]:
    statements: list[Statement] = []
    block_flags = start
    shown, aside = ({p.start for p in pieces} for pieces in (selection.shown, selection.aside))
    pieces = (*selection.unseen, *selection.shown)
    for piece in sorted((*selection.aside, *pieces), key=lambda p: p.start) if aside else pieces:
        if piece.start in aside:
            with contextlib.suppress(MalformedError):
                extra = parse(Selection((piece,)), block_flags, exact)
                statements += [
                    replace(s, uncompared=True, unseen=True, is_aside=True) for s in extra
                ]
            continue
        for group in _groups(piece):
            flags = block_flags
            for line in group.code:
                flags = flags.after(line.comment, line.number)
            if group.code:
                statement = _statement(group, flags, piece.start not in shown, exact)
                _add(statements, statement, exact, flags.foreign != block_flags.foreign)
            if group.is_comment:
                block_flags = flags
            end_of_output = _first_blank(group) if group.code else -1
            for line in () if exact else group.text:
                if is_flag_line(line.text):
                    block_flags = block_flags.after(line.text, line.number)
                elif line.number > end_of_output and (fault := _bad_flag([line])):
                    raise MalformedError(*fault)
    return statements


def _add(statements: list[Statement], new: Statement, exact: bool, has_new_flags: bool) -> None:
    """Append a statement, or give the output under a comment to the previous statement."""
    last = statements[-1] if statements else None
    if not new.is_comment:
        statements.append(new)
    elif new.want and last and not last.want and not exact and not has_new_flags:
        # A comment stands between a statement and its output, and governs the output.
        ignored = new.uncompared or last.uncompared or new.flags.ignores_output
        ignored |= "SKIP" in new.flags.on or new.flags.requires != last.flags.requires
        statements[-1] = replace(
            new,
            **{name: getattr(last, name) for name in _OF_THE_CODE},
            uncompared=ignored,
            is_apart=True,
        )
    elif new.want or new.more or has_new_flags:
        statements.append(replace(new, uncompared=True))


def _groups(piece: Piece) -> list[_Group]:
    """Return the piece's statements and lone comments, each with the text that follows it."""
    groups = [_Group([])]
    # Comments and blank lines belong to the statement before only if more of it follows.
    pending: list[Line] = []
    after_decorator = False
    for line in read_lines(piece):
        is_continuation = line.prompt == "..."
        if line.is_code and not (line.code.strip() or line.is_tied or is_continuation):
            pending.append(line)
            continue
        continues = (
            line.is_tied
            or after_decorator
            or line.text[:1].isspace()
            or _CLAUSE.match(line.text)
            or (is_continuation and not pending)
        )
        if line.is_code and continues and groups[-1].code and not groups[-1].text:
            groups[-1].code += [*pending, line]
        else:
            leading_comment = [pending.pop()] if pending and is_continuation else []
            groups += [_Group([comment]) for comment in pending]
            if line.is_code:
                groups.append(_Group([*leading_comment, line]))
            else:
                groups[-1].text.append(line)
        pending = []
        if not line.is_tied:
            after_decorator = line.is_code and line.text.lstrip().startswith("@")
    return groups + [_Group([comment]) for comment in pending]


def _first_blank(group: _Group) -> float:
    return next((line.number for line in group.text if not line.text), math.inf)


def _statement(group: _Group, flags: Flags, unseen: bool, exact: bool) -> Statement:
    """Return the statement of a group. Its output ends at the first blank line."""
    end = _first_blank(group)
    kept = [line for line in group.text if exact or not is_flag_line(line.text)]
    output = [line for line in kept if line.number < end]
    rest = [line.text for line in kept if line.number >= end]
    is_more = any(text.strip() and not text.lstrip().startswith("#") for text in rest)
    comments = [DIRECTIVE.split(line.comment)[0].strip() for line in group.code]
    comments += [line.text[line.text.rfind("#") :] for line in output if "#" in line.text]
    want, verbatim = (
        "".join(f"{line.text}{line.padding}\n" for line in lines if line.number < end)
        for lines in (output, group.text)
    )
    return Statement(
        _code(group.code),
        group.code[0].number,
        want,
        flags,
        more="\n".join(rest).rstrip() + "\n" if is_more else "",
        uncompared=unseen or (not exact and any(map(_VARIES.fullmatch, comments))),
        unseen=unseen,
        is_comment=group.is_comment,
        verbatim=verbatim if verbatim != want else "",
        bad_flag=None if exact else _bad_flag(output),
        last_written=group.code[-1].written.strip(),
        want_line=group.code[-1].number + 1,
        traceback=split_traceback(want),
        shows_all=exact and bool(group.code[0].prompt),
        is_script=not group.code[0].prompt,
    )


def _code(lines: list[Line]) -> str:
    # textwrap.dedent would empty a line of a string that holds only spaces.
    margin = min((indent_of(line.text) for line in lines if line.text.strip()), default=0)
    return "\n".join(line.text[margin:] for line in lines).rstrip()


def _bad_flag(output: list[Line]) -> tuple[str, int] | None:
    """Return the message and number of the first line that looks like flags but is invalid."""
    for line in output:
        if DIRECTIVE.match(line.text.lstrip()):
            try:
                return not_a_flag(Flags().after(line.text).foreign[0][0]), line.number
            except MalformedError as error:
                return str(error), line.number
    return None
