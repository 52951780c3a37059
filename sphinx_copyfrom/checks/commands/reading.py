"""Make a request of each command in a document's shell blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...core.names import is_dotted_name
from ...model import guesses
from ...model.document import NO_LANGUAGE, CodeBlock, Document
from ...model.guesses import Excuse
from ...model.history import heading_excuse, history_excuse
from . import shell
from .model import Command

#: In these languages a block without prompts is a list of commands.
_SCRIPTS = {"sh", "bash", "shell", "zsh", "fish", "powershell", "pwsh", "ps1", "bat", "batch"}
#: In these, only a line with a prompt is a command.
_SESSIONS = {
    *("console", "shell-session", "sh-session", "shellsession", "terminal", "doscon"),
    *("ps1con", "pwsh-session", "text", "txt", "none", "guess", NO_LANGUAGE),
}
_RUNNERS = {"uv", "poetry", "pdm", "pipenv", "hatch", "pixi", "rye"}
_WRAPPERS = re.compile(r"sudo|env|time|exec|nohup|\w+=.*")
_PYTHON = re.compile(r"py|python[\d.]*|pypy[\d.]*")


def commands_in(document: Document, history: tuple[str, ...]) -> Iterator[Command]:
    for block in document.blocks:
        if not block.is_code or (block.label and block.language not in _SCRIPTS | _SESSIONS):
            continue
        skip, lines = block.context.skip, block.text.split("\n")
        for line in shell.typed_lines(lines, block.language in _SCRIPTS):
            for each in shell.split(line.text):
                if named := _program(each.words):
                    yield Command(
                        block.place_at(line.index),
                        *named,
                        each.is_whole,
                        Excuse(skip) if skip else history_excuse(document, block.context, history),
                        _excuse(block, line, lines[: line.index], history),
                    )


def _program(words: Sequence[str]) -> tuple[str, bool, tuple[str, ...]] | None:
    """Return the program, whether it is a module, and its arguments."""
    while words and _WRAPPERS.fullmatch(words[0]):
        words = words[1:]
    if words[1:] and words[0] in _RUNNERS and words[1] == "run":
        words = words[2:]
    if not words:
        return None
    if not _PYTHON.fullmatch(words[0]):
        return (words[0], False, tuple(words[1:])) if re.fullmatch(r"\w[\w.-]*", words[0]) else None
    index = 1
    while index < len(words) and words[index].startswith("-") and words[index] not in ("-m", "-c"):
        index += 2 if words[index] in ("-X", "-W") else 1
    rest = words[index:]
    if rest[1:] and rest[0] == "-m" and is_dotted_name(rest[1]):
        return rest[1], True, tuple(rest[2:])
    return None


def _excuse(
    block: CodeBlock, line: shell.Line, above: Sequence[str], history: tuple[str, ...]
) -> Excuse | None:
    """Return why a command need not work, or None."""
    nearest = next((text.strip() for text in above[::-1] if text.lstrip().startswith("#")), "")
    comments = nearest, shell.comment_of(line.text)
    if any(map(guesses.COMMAND_SHOWN_TO_FAIL.pattern.search, (*comments, line.output))):
        return guesses.COMMAND_SHOWN_TO_FAIL.excuse("the page may show that it fails")
    if any(map(guesses.COMMENT_SAYS_OLD.pattern.fullmatch, comments)):
        return guesses.COMMENT_SAYS_OLD.excuse("a comment says that it is old or wrong")
    return heading_excuse(block.context.headings, history)
