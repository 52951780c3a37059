"""A block's text as Python, line for line, and what the block says about its own lines."""

from __future__ import annotations

import ast
import contextlib
import re
import textwrap
from dataclasses import dataclass

from ...core.pysource import Lexer, parse
from ...readers.pieces import has_prompts

_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.)(?: |$)")
_ERROR = r"\b(?:TypeError|AttributeError|ImportError|ModuleNotFoundError)\b"
_RAISES = re.compile(rf"{_ERROR}|^\s*Traceback \(")
_SAYS_IT_FAILS = re.compile(rf"{_ERROR}|^# *(?:error|fails|wrong|bad|no!?$)", re.IGNORECASE)
_OLD = re.compile(
    r"# *(?:before|old|previously|formerly|deprecated|instead of|wrong|bad|incorrect|no|don't)"
    r"(?: (?:api|way|style|code|usage|behaviou?r|do this|this))?\W*(?:\(.*\)\W*)?",
    re.IGNORECASE,
)
_NEW = re.compile(r"# *(?:after|new|now|right|good|correct|yes|do|use|instead)\b.*", re.IGNORECASE)
_RELEASE = re.compile(r"# *(?:[\w-]+ ){0,2}(<=?|>=?)? ?v?(\d+(?:\.\d+)*)(\.x|\+)?\W*")
_HISTORY = re.compile(
    r"^\W*v?\d+\.\d+\.\d|\b(?:upgrad|migrat|porting|what.s new|change|release|version)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)+|\d+(?=\.x))")
_BINDS = re.compile(r"\s*(?:(?:async +)?def|class|for) +(\w+)|\s*(\w+) *=(?!=)")

#: The release of code that a comment calls old, with no number.
OLD = "old"


@dataclass(frozen=True)
class Source:
    lines: list[str]
    tree: ast.Module
    #: If it does not parse, the tree has only what can be told of the names that the block binds.
    error: SyntaxError | None
    #: Lines, from 1, that the block shows to fail.
    failing: set[int]
    #: For each line, from 0, the release that the last such comment above it names.
    releases: list[str]


def read(text: str) -> Source:
    lines, failing = textwrap.dedent(text).split("\n"), set[int]()
    if has_prompts(text) and not _is_script(lines):
        lines, failing = _without_prompts(lines)
    lexer, releases, release, last_code = Lexer(), [], "", 0
    for number, line in enumerate(lines, 1):
        at = lexer.feed(line)
        has_code, comment = bool(line[:at].strip()), line[at:].rstrip()
        last_code = number if has_code else last_code
        if not has_code and (named := _release_in(comment)) is not None:
            release = named
        elif _SAYS_IT_FAILS.search(comment):
            # On a line of its own, it may be about the code above it or below it.
            failing.update((number,) if has_code else (last_code, number + 1))
        releases.append(release)
    try:
        return Source(lines, parse("\n".join(lines)), None, failing, releases)
    except SyntaxError as error:
        return Source(lines, _bindings_only(lines), error, failing, releases)


def _is_script(lines: list[str]) -> bool:
    """Whether its prompts are inside strings."""
    with contextlib.suppress(SyntaxError):
        return bool(parse("\n".join(lines)))
    return False


def _release_in(comment: str) -> str | None:
    if _OLD.fullmatch(comment):
        return OLD
    if (match := _RELEASE.fullmatch(comment)) and ("." in match[2] or match[1] or match[3]):
        if match[1] or match[3] == "+":
            return OLD if (match[1] or "").startswith("<") else ""
        return match[2]
    return "" if _NEW.fullmatch(comment) else None


def release_in_title(title: str) -> str:
    """The ``2.0`` of "Upgrading to 2.0", whose code is not meant for any other release."""
    number = _NUMBER.search(title)
    return number[1] if number and _HISTORY.search(title) else ""


def _without_prompts(lines: list[str]) -> tuple[list[str], set[int]]:
    code, failing, last, in_statement = [], set(), 0, False
    for number, line in enumerate(lines, 1):
        prompt = _PROMPT.match(line)
        in_statement = bool(prompt and (in_statement or ">>>" in prompt[0]))
        code.append(line[prompt.end() :] if prompt and in_statement else "")
        last = number if code[-1].strip() else last
        if not in_statement and _RAISES.search(line):
            failing.add(last)
    return code, failing


def _bindings_only(lines: list[str]) -> ast.Module:
    body: list[ast.stmt] = []
    for line in lines:
        with contextlib.suppress(SyntaxError):
            if line.startswith(("import ", "from ")):
                body += parse(line).body
            elif match := _BINDS.match(line):
                body += parse(f"{match[1] or match[2]} = None").body
    return ast.Module(body, [])
