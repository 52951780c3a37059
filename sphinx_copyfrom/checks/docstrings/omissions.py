"""Decide whether a parameter with no entry was forgotten, or is dealt with in another way."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...core.text import block_under
from ...model import guesses
from ...model.guesses import Guess
from ...signatures.docstring_entries import ParsedDocstring
from ...signatures.model import Parameter

#: Notations that may cover any parameter: "(lu, piv)", "x1, ..., xn", "*_kws : dict", a template
#: or an include.
_NOTATION = re.compile(r"\s*(?:[(\[{%$<:]|\.\.\.|\.\. include|[^\n:]{1,40} :)")
_RESULTS = ("return", "yield", "example", "see also")


def needs_no_entry(
    parameter: Parameter, docstrings: Sequence[ParsedDocstring], is_class: bool
) -> bool:
    """Return whether a parameter is private, or is described in some other way than by an entry."""
    name = parameter.name
    if name.startswith("_") or name in ("self", "cls"):
        return True
    word = _word(name)
    # A line that opens with the name describes it, in whatever style.
    opens = re.compile(
        rf"\s*(?:[-*] |:\w+ (?:\S+ )?|\.\. attribute:: )?(?:\w+, ?)*[`*]*{re.escape(name)}[`*]*"
        r"(?:, ?\w+)* *(?::|\(.*\) *(?::|$)|--? |$)"
    )
    return any(
        any(_NOTATION.match(line) or word.search(line) for line in docstring.unread)
        or any(map(opens.match, _about_parameters(docstring, is_class)))
        for docstring in docstrings
    )


def guess_for(parameter: Parameter, docstrings: Sequence[ParsedDocstring]) -> Guess | None:
    """Return the guess by which a parameter without an entry was not forgotten."""
    if guesses.NOT_PUBLIC.pattern.search(str(parameter)):
        return guesses.NOT_PUBLIC
    if any(guesses.SEE_ELSEWHERE.pattern.search(docstring.text) for docstring in docstrings):
        return guesses.SEE_ELSEWHERE
    word = _word(parameter.name)
    lines = (
        line for docstring in docstrings for line in _about_what_is_not_public(docstring.lines)
    )
    return guesses.NOT_PUBLIC if any(map(word.search, lines)) else None


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def _about_what_is_not_public(lines: Sequence[str]) -> Iterator[str]:
    """Yield each line with a word such as "deprecated", and the content of such a directive."""
    for index, line in enumerate(lines):
        if guesses.NOT_PUBLIC.pattern.search(line):
            is_directive = line.lstrip().startswith("..")
            stop = block_under(lines, index).stop if is_directive else index + 1
            yield from lines[index:stop]


def _about_parameters(docstring: ParsedDocstring, is_class: bool) -> Iterator[str]:
    """Return the lines outside the sections that cannot describe a parameter."""
    titles = _RESULTS if is_class else (*_RESULTS, "attributes")
    sections = (section for section in docstring.sections if section.title.startswith(titles))
    excluded = {index for section in sections for index in section.body}
    return (line for index, line in enumerate(docstring.lines) if index not in excluded)
