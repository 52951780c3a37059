"""The default that an entry states, where it states one plainly."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..worker.protocol.signatures import ValueKind
from .descriptions import Described, Descriptions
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
#: It opens a sentence or a bracket and ends it, so that no other words qualify it.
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
#: As in "{'left' (default), 'right'}".
_MARKED = re.compile(rf"(?<![\w.]){_VALUE}\s+\(default\)")
_WORDS = {"true": "True", "false": "False"}
#: A default that stands for a value which is worked out later, as None does.
_STAND_INS = ("auto", "default", "infer", "warn", "deprecated", "legacy", "unset")


@dataclass(frozen=True)
class StatedDefault:
    text: str
    span: slice
    is_in_type: bool
    #: One of several choices is marked, so other words in its place would lose that choice.
    is_choice: bool


def claims(text: Descriptions, entry: Described) -> Iterator[StatedDefault]:
    kind, body = entry.type_span, entry.text_span
    for pattern, span in ((_IN_TYPE, kind), (_MARKED, kind), (_IN_TEXT, body), (_IN_CHINESE, body)):
        part = text.text[span]
        for match in pattern.finditer(part) if "efault" in part or "默认" in part else ():
            start, stop = (span.start + at for at in match.span("value"))
            if span is kind or not _is_nested(text, entry, text.line_at(start)):
                yield StatedDefault(
                    match["value"], slice(start, stop), span is kind, pattern is _MARKED
                )


def _is_nested(text: Descriptions, entry: Described, index: int) -> bool:
    """In a note, or in a list of choices or keys, which have defaults of their own."""
    above = text.lines[entry.line + 1 : index + 1]
    if index in text.quoted or not above:
        return index in text.quoted
    margins = [len(line) - len(line.lstrip()) for line in above if line.strip()]
    paragraph = "\n".join(above).rpartition("\n\n")[2]
    return margins[-1] > min(margins) or bool(
        re.search(r"(?m)^\s*(?:[-*] |\.\. |\S+ :)", paragraph)
    )


def denied(
    text: Descriptions, entry: Described, parameters: Sequence[Parameter]
) -> StatedDefault | None:
    """The default that the entry states, if it is certain to be that of none of these."""
    stated = list(claims(text, entry))
    # Beside the type it is the parameter's own. Prose may also speak of other things.
    stated = [each for each in stated if each.is_in_type] or stated
    answers = {agreement(claim, each) for claim in stated for each in parameters}
    return stated[0] if answers == {Agreement.DIFFERENT} else None


def agreement(claim: StatedDefault, parameter: Parameter) -> Agreement:
    written = _WORDS.get(claim.text.lower(), claim.text)
    if parameter.is_required:
        return Agreement.DIFFERENT if is_constant(written) else Agreement.UNKNOWN
    if parameter.value and parameter.value.kind is ValueKind.MEMBER and not is_constant(written):
        return compare_written(Parameter("", default=written), parameter)
    if not parameter.has_literal_default or not is_constant(literal := _literal(parameter)):
        return Agreement.UNKNOWN
    said, actual = constant(written), constant(literal)
    if said == actual or written.strip("'\"").lower() == str(actual).lower():
        return Agreement.SAME
    if not is_constant(written) or _may_stand_for(actual, said, written):
        return Agreement.UNKNOWN
    return Agreement.DIFFERENT


def _may_stand_for(actual: object, said: object, written: str) -> bool:
    """Whether the text may give the value in effect, or the same one in looser words."""
    if actual is None or isinstance(actual, bytes):
        return True
    if isinstance(actual, list | dict | frozenset):  # 1 for (1, 1), and None for ().
        return type(said) is not type(actual) and (said is not None or not actual)
    if isinstance(actual, str):
        is_stand_in = actual in _STAND_INS[3:] or (
            actual in _STAND_INS and not isinstance(said, str)
        )
        if len(actual) == 1 and len(str(said)) > 2 and actual.lower() in str(said).lower():
            return isinstance(said, str)  # "E" for "end".
        # The docstring's own escapes have changed such characters.
        return is_stand_in or not actual or not actual.isprintable() or "\\" in actual + written
    if isinstance(actual, float) and isinstance(said, float):
        digits = len(re.split("[eE]", written)[0].lstrip("-0.").replace(".", ""))
        return len(repr(actual)) > 12 and float(f"{actual:.{digits}g}") == said
    return isinstance(said, list)


def _literal(parameter: Parameter) -> str:
    return (parameter.value.text if parameter.value else parameter.default) or ""


def corrected(claim: StatedDefault, parameters: Sequence[Parameter]) -> str:
    """The true default, in the claim's own quotes or letter case, if it is a literal."""
    first = parameters[0]
    if (
        claim.is_choice
        or not first.has_literal_default
        or len({each.default for each in parameters}) > 1
    ):
        return ""
    new = first.default if first.default and is_constant(first.default) else _literal(first)
    if claim.text.startswith('"') and re.fullmatch(r"'[^'\"]*'", new):
        return f'"{new[1:-1]}"'
    return new.lower() if claim.text in _WORDS and new.lower() in _WORDS else new
