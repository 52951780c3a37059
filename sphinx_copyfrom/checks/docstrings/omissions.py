"""Whether a parameter with no entry was forgotten, and is not dealt with in some other way."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...signatures.descriptions import Descriptions
from ...signatures.model import Parameter
from ...signatures.sections import block_under

#: In the place of an entry: "(lu, piv)", "x1, ..., xn", "*_kws : dict", a template, an include.
_NOTATION = re.compile(r"\s*(?:[(\[{%$<:]|\.\.\.|\.\. include|[^\n:]{1,40} :)")
_MANY = r"(?:parameters|arguments|args|options|keywords|kwargs)"
_SENDS_ELSEWHERE = re.compile(
    rf"\b(?:other|remaining|rest of the|all|same|additional) (?:\w+ )?{_MANY}\b"
    r"[^.\n]*\s[^.]{0,60}?\b(?:see|same|(?:as|like) (?:in|for)|of :"
    r"|documented|described|identical)\b"
    r"|\b(?:see|refer to)\b[^\n]{1,80}\sfor\s[^.]{0,50}\b(?:other|remaining|further|more)"
    rf"\s{_MANY}|\bsame (?:\w+ )?{_MANY} (?:as|that)\b"
    rf"|\bfor\s[^.]{{0,60}}\s{_MANY},?\s+(?:see|refer to)\b|kwargs\b.*\n\s*See\s",
    re.IGNORECASE,
)
_NOT_PUBLIC = re.compile(
    r"deprecat|internal|private|unused|not used|no longer|compatib", re.IGNORECASE
)
#: What a decorator is given if it is written without brackets.
_DECORATED = re.compile(r"maybe_(?:cls|class|func|function|fn)|wrapped")
_RESULTS = ("return", "yield", "example", "see also")


def is_left_out(parameter: Parameter, docstrings: Sequence[Descriptions], is_class: bool) -> bool:
    name = parameter.name
    if name.startswith("_") or name in ("self", "cls") or _NOT_PUBLIC.search(str(parameter)):
        return False
    if parameter.default == "None" and _DECORATED.fullmatch(name):
        return False
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    # A line that opens with the name describes it, in whatever style.
    opens = re.compile(
        rf"\s*(?:[-*] |:\w+ (?:\S+ )?|\.\. attribute:: )?(?:\w+, ?)*[`*]*{re.escape(name)}[`*]*"
        r"(?:, ?\w+)* *(?::|\(.*\) *(?::|$)|--? |$)"
    )
    for text in docstrings:
        if _SENDS_ELSEWHERE.search(text.text):
            return False
        if any(_NOTATION.match(each) or word.search(each) for each in text.unread):
            return False
        if any(map(opens.match, _about_parameters(text, is_class))):
            return False
        for index, line in enumerate(text.lines):
            if _NOT_PUBLIC.search(line):
                is_note = line.lstrip().startswith("..")
                stop = (
                    block_under(text.lines, index, len(text.lines)).stop if is_note else index + 1
                )
                if any(map(word.search, text.lines[index:stop])):
                    return False
    return True


def _about_parameters(text: Descriptions, is_class: bool) -> Iterator[str]:
    others = _RESULTS if is_class else (*_RESULTS, "attributes")
    apart = {n for each in text.sections if each.title.startswith(others) for n in each.body}
    return (line for index, line in enumerate(text.lines) if index not in apart)
