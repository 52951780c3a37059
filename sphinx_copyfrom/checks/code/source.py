"""A block's text as Python, line for line, and what the block says about its own lines."""

from __future__ import annotations

import ast
import contextlib
import re
import textwrap
from dataclasses import dataclass

from ...core.pysource import Lexer, parse
from ...model import guesses
from ...readers.pieces import has_prompts
from .model import Release

_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.)(?: |$)")
_ERROR = r"\b(?:TypeError|AttributeError|ImportError|ModuleNotFoundError)\b"
_RAISES = re.compile(rf"{_ERROR}|^\s*Traceback \(")
_NEW = re.compile(r"# *(?:after|new|now|right|good|correct|yes|do|use|instead)\b.*", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)+|\d+(?=\.x))")
_BINDS = re.compile(r"\s*(?:(?:async +)?def|class|for) +(\w+)|\s*(\w+) *=(?!=)")

#: The release of code that a comment calls old, with no number.
OLD = Release("old", guesses.COMMENT_SAYS_OLD.name)


@dataclass(frozen=True)
class Source:
    lines: list[str]
    tree: ast.Module
    #: If it does not parse, the tree has only what can be told of the names that the block binds.
    error: SyntaxError | None
    #: Lines, from 1, that a traceback shows to fail, and lines of which a comment says so.
    failing: set[int]
    said_to_fail: set[int]
    #: For each line, from 0, the release that the last such comment above it names.
    releases: list[Release | None]
    #: Lines, from 1, with a flag that keeps their statement from being run.
    not_run: set[int]


def read(text: str) -> Source:
    """Parse a block, which may have prompts."""
    lines, failing = textwrap.dedent(text).split("\n"), set[int]()
    if has_prompts(text) and not _is_script(lines):
        lines, failing = _without_prompts(lines)
    lexer, last_code, said_to_fail = Lexer(), 0, set[int]()
    releases: list[Release | None] = []
    release = None
    for number, line in enumerate(lines, 1):
        at = lexer.feed(line)
        has_code, comment = bool(line[:at].strip()), line[at:].rstrip()
        last_code = number if has_code else last_code
        if comment and not has_code and _speaks_of_a_release(comment):
            release = _release_in(comment)
        elif comment and guesses.COMMENT_SAYS_FAILS.pattern.search(comment):
            # On a line of its own, it may be about the code above it or below it.
            said_to_fail.update((number,) if has_code else (last_code, number + 1))
        releases.append(release)
    not_run = {number for number, line in enumerate(lines, 1) if "+SKIP" in line}
    try:
        tree, fault = parse("\n".join(lines)), None
    except SyntaxError as error:
        tree, fault = _bindings_only(lines), error
    return Source(lines, tree, fault, failing, said_to_fail, releases, not_run)


def _is_script(lines: list[str]) -> bool:
    """Return whether its prompts are inside strings."""
    with contextlib.suppress(SyntaxError):
        return bool(parse("\n".join(lines)))
    return False


def _speaks_of_a_release(comment: str) -> bool:
    is_old = guesses.COMMENT_SAYS_OLD.pattern.fullmatch(comment)
    return bool(is_old or _numbered_release(comment) or _NEW.fullmatch(comment))


def _numbered_release(comment: str) -> re.Match[str] | None:
    """Return the comparison, the number and the ending in a comment such as ``# mylib < 2.x``."""
    match = guesses.COMMENT_NAMES_RELEASE.pattern.fullmatch(comment)
    return match if match and ("." in match[2] or match[1] or match[3]) else None


def _release_in(comment: str) -> Release | None:
    """Return the release that a comment names, or None if the code below it is up to date."""
    if guesses.COMMENT_SAYS_OLD.pattern.fullmatch(comment):
        return OLD
    match, guess = _numbered_release(comment), guesses.COMMENT_NAMES_RELEASE.name
    if match and (match[1] or "").startswith("<"):
        return Release(OLD.number, guess)
    return Release(match[2], guess) if match and not match[1] and match[3] != "+" else None


def release_in_title(title: str) -> str:
    """Return the ``2.0`` of "Upgrading to 2.0", whose code is not meant for any other release."""
    number = _NUMBER.search(title)
    return number[1] if number and guesses.HEADING_NAMES_RELEASE.pattern.search(title) else ""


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
