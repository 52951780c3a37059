"""Read the default that a parameter's entry states plainly, and compare it with the real one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..core.text import indent_of
from ..worker.protocol.signatures import ValueKind
from .docstring_entries import DocstringEntry, ParsedDocstring
from .expressions import constant, is_constant
from .model import Agreement, Parameter, compare_written

_VALUE = (
    r"""(?P<ticks>`{0,2})(?P<value>'[^'\n]*'|"[^"\n]*"|\([^()\n]*\)|\[[^][\n]*\]|\{\}"""
    r"|[-+]?\.?\w+(?:\.\w+|(?<=\d[eE])[-+]\d+|(?<=\d)\.[eE][-+]\d+)*)(?P=ticks)"
)
_SAYS = r"defaults?(?:\s+value)?(?:\s*[:=]\s*|\s+(?:is|to)\b:?\s*)"
_IN_TYPE = re.compile(
    rf"\b(?:{_SAYS}|default\s+)(?::\w+:)?{_VALUE}(?=[.,]?\s*(?:$|[)\]]|[,;]\s*optional))",
    re.IGNORECASE,
)
#: The statement must fill a whole sentence or bracket, so that no other words qualify it.
_IN_TEXT = re.compile(
    rf"(?:(?:^\s*|[.!?]\s+|\n\s*\n\s*|\n\s*(?=(?-i:[DT])))(?:(?:the|it|its)\s+)?{_SAYS}"
    rf"|[(\[](?:optional,\s+)?(?:{_SAYS}|default\s+)|,\sby\sdefault\s+)(?::\w+:)?{_VALUE}"
    r"(?=\.(?:\s|$)|[)\]]|\s*$| *\n\s*\n|,\s+(?:which|meaning|i\.e\.|in which))",
    re.IGNORECASE,
)
_IN_CHINESE = re.compile(
    rf"(?:^|[。，；（(,.\n])\s*默认值?\s*[为是]?\s*[：:]?\s*(?::\w+:)?(?a:{_VALUE})"
    r"(?=\s*(?:[。，；）)]|[.,](?!\d)|$))"
)
#: A choice that is marked as the default, as in "{'left' (default), 'right'}".
_MARKED = re.compile(rf"(?<![\w.]){_VALUE}\s+\(default\)")
_OPENS_ITEM = re.compile(r"^\s*(?:[-*] |\.\. |\S+ :)", re.MULTILINE)
_WORDS = {"true": "True", "false": "False"}
#: Defaults that stand for a value which is worked out later, as None does. An entry that states
#: another string contradicts the first group, but not the second.
_AUTOMATIC = ("auto", "default", "infer")
_PLACEHOLDERS = ("warn", "deprecated", "legacy", "unset")


@dataclass(frozen=True)
class StatedDefault:
    """A default as an entry words it."""

    text: str
    #: The place of ``text`` in the docstring or the prose that was read.
    span: slice
    is_in_type: bool
    #: Whether it marks one of several choices, which replacing the text would remove.
    is_choice: bool


def in_prose(text: str, offset: int = 0) -> list[StatedDefault]:
    """Return the defaults that the description of one parameter states.

    ``offset`` is added to their spans.
    """
    return [*_find(_IN_TEXT, text, offset), *_find(_IN_CHINESE, text, offset)]


def in_entry(docstring: ParsedDocstring, entry: DocstringEntry) -> list[StatedDefault]:
    """Return the defaults that a docstring's entry states, in its type and in its description."""
    type_text, type_start = docstring.text[entry.type_span], entry.type_span.start
    stated = [*_find(_IN_TYPE, type_text, type_start), *_find(_MARKED, type_text, type_start)]
    for claim in in_prose(docstring.text[entry.text_span], entry.text_span.start):
        if not _is_nested(docstring, entry, docstring.line_at(claim.span.start)):
            stated.append(claim)
    return stated


def _find(pattern: re.Pattern[str], text: str, offset: int) -> Iterator[StatedDefault]:
    if "efault" not in text and "默认" not in text:  # This is much quicker than the patterns.
        return
    for match in pattern.finditer(text):
        yield StatedDefault(
            match["value"],
            slice(offset + match.start("value"), offset + match.end("value")),
            is_in_type=pattern in (_IN_TYPE, _MARKED),
            is_choice=pattern is _MARKED,
        )


def _is_nested(docstring: ParsedDocstring, entry: DocstringEntry, index: int) -> bool:
    """Return whether a line is in a note or a list of choices or keys, which has other defaults."""
    if index in docstring.quoted_lines:
        return True
    lines = docstring.lines[entry.line + 1 : index + 1]
    if not lines:
        return False
    margins = [indent_of(line) for line in lines if line.strip()]
    paragraph = "\n".join(lines).rpartition("\n\n")[2]
    return margins[-1] > min(margins) or bool(_OPENS_ITEM.search(paragraph))


def contradicted(
    stated: Sequence[StatedDefault], parameters: Sequence[Parameter]
) -> StatedDefault | None:
    """Return the default that an entry states, if all the parameters certainly differ."""
    # A default beside the type is the parameter's, whereas prose may speak of other things.
    stated = [claim for claim in stated if claim.is_in_type] or stated
    answers = {agreement(claim, parameter) for claim in stated for parameter in parameters}
    return stated[0] if answers == {Agreement.DIFFERENT} else None


def agreement(claim: StatedDefault, parameter: Parameter) -> Agreement:
    """Compare a stated default with the parameter's."""
    written = _WORDS.get(claim.text.lower(), claim.text)
    if parameter.is_required:
        return Agreement.DIFFERENT if is_constant(written) else Agreement.UNKNOWN
    if parameter.value and parameter.value.kind is ValueKind.MEMBER and not is_constant(written):
        return compare_written(Parameter("", default=written), parameter)
    literal = _literal(parameter)
    if not parameter.has_literal_default or not is_constant(literal):
        return Agreement.UNKNOWN
    stated, actual = constant(written), constant(literal)
    if stated == actual or written.strip("'\"").lower() == str(actual).lower():
        return Agreement.SAME
    if not is_constant(written) or _may_stand_for(actual, stated, written):
        return Agreement.UNKNOWN
    return Agreement.DIFFERENT


def _may_stand_for(actual: object, stated: object, written: str) -> bool:
    """Return whether an entry may give the value in effect, or the default in looser words."""
    if actual is None or isinstance(actual, bytes):
        return True
    if isinstance(actual, list | dict | frozenset):  # Entries write 1 for (1, 1), and None for ().
        return type(stated) is not type(actual) and (stated is not None or not actual)
    if isinstance(actual, str):
        if len(actual) == 1 and len(str(stated)) > 2 and actual.lower() in str(stated).lower():
            return isinstance(stated, str)  # Entries write "end" for "E".
        if actual in _PLACEHOLDERS or (actual in _AUTOMATIC and not isinstance(stated, str)):
            return True
        # Python has already interpreted the escapes in the docstring, so they cannot be compared.
        return not actual or not actual.isprintable() or "\\" in actual + written
    if isinstance(actual, float) and isinstance(stated, float):  # Entries round long numbers.
        digits = len(re.split("[eE]", written)[0].lstrip("-0.").replace(".", ""))
        return len(repr(actual)) > 12 and float(f"{actual:.{digits}g}") == stated
    return isinstance(stated, list)


def _literal(parameter: Parameter) -> str:
    return (parameter.value.text if parameter.value else parameter.default) or ""


def corrected(claim: StatedDefault, parameters: Sequence[Parameter]) -> str:
    """Return the true default in the claim's quotes or letter case, or "" if it is no literal."""
    first = parameters[0]
    if (
        claim.is_choice
        or not first.has_literal_default
        or len({parameter.default for parameter in parameters}) > 1
    ):
        return ""
    new = first.default if first.default and is_constant(first.default) else _literal(first)
    if claim.text.startswith('"') and re.fullmatch(r"'[^'\"]*'", new):
        return f'"{new[1:-1]}"'
    return new.lower() if claim.text in _WORDS and new.lower() in _WORDS else new
