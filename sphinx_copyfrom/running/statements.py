"""Split an example into statements, each with its expected output and its flags."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass, field, replace

from ..core.blocks import Piece
from ..core.findings import MalformedError
from .flags import DIRECTIVE, Flags
from .lines import TRACEBACK, Line, read_lines
from .selection import Selection

_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b")
_VARIES = re.compile(r"#\s*(?:may vary|random)(?: \(.*\))?\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    code: str
    #: Counted from 0 in the docstring.
    line: int
    want: str = ""
    flags: Flags = field(default_factory=Flags)
    #: Text after a blank line in a block: the rest of the output, or else prose.
    more: str = ""
    #: Marked as random, or an earlier paragraph that the page does not show.
    uncompared: bool = False
    unseen: bool = False

    @property
    def expected_error(self) -> str | None:
        """The exception's type and message, if a traceback is expected."""
        lines = self.want.split("\n")
        start = next((n for n, line in enumerate(lines) if TRACEBACK.match(line.strip())), None)
        if start is None:
            return None
        rest = textwrap.dedent("\n".join(lines[start:])).split("\n")[1:]
        message = next((n for n, line in enumerate(rest) if re.match(r"\w", line)), len(rest))
        return "\n".join(rest[message:])


@dataclass
class _Group:
    code: list[Line]
    text: list[Line] = field(default_factory=list)

    @property
    def is_comment(self) -> bool:
        return not any(line.code.strip() for line in self.code)


def parse(selection: Selection) -> list[Statement]:
    """Raises ``MalformedError`` at the docstring's line of a flag that cannot be read."""
    statements: list[Statement] = []
    standing = Flags()
    for index, piece in enumerate((*selection.unseen, *selection.shown)):
        unseen = index < len(selection.unseen)
        for group in _groups(piece):
            flags = standing
            for line in group.code:
                flags = _after(flags, line, line.comment)
            if group.is_comment:
                standing = flags
            want, more, varies = _expected(group)
            if not group.is_comment:
                code = textwrap.dedent("\n".join(line.text for line in group.code)).rstrip()
                number = group.code[0].number
                statements.append(
                    Statement(code, number, want, flags, more, varies or unseen, unseen)
                )
            elif want and statements and not statements[-1].want:
                # A comment stands between a statement and its output, and governs the output.
                ignored = varies or unseen or bool({"SKIP", "IGNORE_WANT"} & flags.on)
                last = statements[-1]
                ignored |= last.uncompared or flags.requires != last.flags.requires
                statements[-1] = replace(last, want=want, more=more, uncompared=ignored)
            for line in group.text:
                if DIRECTIVE.match(line.text.lstrip()):
                    standing = _after(standing, line, line.text)
    return statements


def _after(flags: Flags, line: Line, comment: str) -> Flags:
    try:
        return flags.after(comment)
    except MalformedError as error:
        raise MalformedError(str(error), line.number) from None


def _groups(piece: Piece) -> list[_Group]:
    """Statements, and comments that stand alone, each with the text that follows it."""
    groups = [_Group([])]
    # Comments and blank lines belong to the statement before only if more of it follows.
    waiting: list[Line] = []
    after_decorator = False
    for line in read_lines(piece):
        is_continuation = line.prompt == "..."
        if line.is_code and not (line.code.strip() or line.is_tied or is_continuation):
            waiting.append(line)
            continue
        goes_on = (
            line.is_tied
            or after_decorator
            or line.text[:1].isspace()
            or _CLAUSE.match(line.text)
            or (is_continuation and not waiting)
        )
        if line.is_code and goes_on and groups[-1].code and not groups[-1].text:
            groups[-1].code += [*waiting, line]
        else:
            own_comment = [waiting.pop()] if waiting and is_continuation else []
            groups += [_Group([comment]) for comment in waiting]
            if line.is_code:
                groups.append(_Group([*own_comment, line]))
            else:
                groups[-1].text.append(line)
        waiting = []
        if not line.is_tied:
            after_decorator = line.is_code and line.text.lstrip().startswith("@")
    return groups + [_Group([comment]) for comment in waiting]


def _expected(group: _Group) -> tuple[str, str, bool]:
    """The output up to the first blank line, the text after it, and whether it may vary."""
    texts = [line.text for line in group.text if not DIRECTIVE.match(line.text.lstrip())]
    end = texts.index("") if "" in texts else len(texts)
    comments = [DIRECTIVE.split(line.comment)[0].strip() for line in group.code]
    comments += [text[text.rfind("#") :] for text in texts[:end] if "#" in text]
    is_more = any(text.strip() and not text.lstrip().startswith("#") for text in texts[end:])
    return (
        "".join(text + "\n" for text in texts[:end]),
        "\n".join(texts[end:]).rstrip() + "\n" if is_more else "",
        any(map(_VARIES.fullmatch, comments)),
    )
