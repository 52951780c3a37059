"""Split the text of a shell block into its commands, as far as their words are certain."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

#: As in "$ ", "(venv) $ ", "me@host:~/app$ ", "C:\> " and "PS> ".
_PROMPT = re.compile(
    r"\s*(?:\([\w .-]+\) ?)?(?:(?:\S+@\S+|~\S*)? ?[$%❯]|(?:PS ?)?[A-Z]:\\[^>]*>|PS>) +"
)
#: This is a prompt only in a block that has no other. Elsewhere it continues a command.
_WEAK_PROMPT = re.compile(r"\s*(?:\([\w .-]+\) ?)?> +")
_CONTINUED = re.compile(r"(?:\\| [`^])\s*$")
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? *["']?(\w+)""")
_TOKEN = re.compile(
    r"""(?P<comment>\#.*)|(?P<operator>[|&;]+)|(?P<redirection>\d?>|<(?![^<>]*>))"""
    r"""|(?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\([^)]*\)|<[^<>]*>|[^\s|&;<>'"\\])+)|\S"""
)
#: What the shell or the reader replaces by something else, perhaps by several words.
_REPLACED = re.compile(r"[$`*?<>\[\]{}()…^]|\.\.\.|%\w+%|[^\x00-\x7f]")
_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")


@dataclass(frozen=True, slots=True)
class Line:
    """What is typed at one prompt, and the output below it."""

    #: The index of its first line in the block.
    index: int
    text: str
    output: str


@dataclass(frozen=True, slots=True)
class Words:
    """The words of one command, up to the first that is not certain."""

    words: tuple[str, ...]
    is_whole: bool


def typed_lines(lines: Sequence[str], is_script: bool) -> Iterator[Line]:
    """Yield what is typed in a block. In a script without prompts, that is every line."""
    prompt = next((each for each in (_PROMPT, _WEAK_PROMPT) if any(map(each.match, lines))), None)
    index = 0
    while index < len(lines) and (prompt or is_script):
        first, found = index, prompt.match(lines[index]) if prompt else None
        text, index = lines[index][found.end() if found else 0 :], index + 1
        if prompt and not found:
            continue
        while index < len(lines) and (_CONTINUED.search(text) or _has_open_quote(text)):
            more = re.sub(r"^\s*> ", " ", lines[index])
            text, index = _CONTINUED.sub("", text) + " " + more, index + 1
        if here := _HERE_DOCUMENT.search(text):
            ends = (n for n in range(index, len(lines)) if lines[n].strip("> \t") == here[1])
            index = next(ends, len(lines)) + 1
        end = index
        while prompt and end < len(lines) and not prompt.match(lines[end]):
            end += 1
        yield Line(first, text, "\n".join(lines[index:end]))


def _has_open_quote(text: str) -> bool:
    return any(token[0] in ("'", '"') for token in _TOKEN.finditer(text))


def comment_of(text: str) -> str:
    """Return the comment at the end of a line, or ""."""
    return next((token[0] for token in _TOKEN.finditer(text) if token["comment"]), "")


def split(text: str) -> Iterator[Words]:
    """Yield each command of a pipeline or a list."""
    words: list[str] = []
    is_whole = is_open = True
    for token in _TOKEN.finditer(text):
        if token["operator"]:
            yield Words(tuple(words), is_whole)
            words, is_whole, is_open = [], True, True
            if token[0] == "|" and not text[token.start() - 1 : token.start()].isspace():
                return  # It may separate alternatives, as in "--color=on|off".
        elif token["comment"] or token["redirection"]:
            is_open = False
        elif is_open and token["word"] and not _is_replaced(token[0], words):
            words.append(_unquoted(token[0]))
        elif is_open:
            is_whole = is_open = False
    yield Words(tuple(words), is_whole)


def _is_replaced(word: str, before: Sequence[str]) -> bool:
    is_assignment = all("=" in each for each in (*before, word))
    return not is_assignment and bool(_REPLACED.search(_QUOTED.sub("", word)))


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
