"""Tell a reader what came of a mapping: the outcome first, then how far it was tried."""

from __future__ import annotations

import re

from ...core.text import Phrase
from ...model.findings import Status
from .labels import category_label, word
from .mapping import MappingRequest
from .result import Behavior, MappingResult, TableRow

_FORM = Phrase("{} ({})", "{}（{}）")
_DIFFERENCE = Phrase("{}; {}", "{}；{}")
#: Text in a result may be the build machine's own, such as a path or a token.
_WITH_TEXT = re.compile(r": .*\((?:str|bytes)\).*")
#: Findings word a difference in English. These patterns translate its parts, longer ones first.
_IN_CHINESE = {
    r"after the call, (\w+) is not the same: ": r"调用后 \1 的",
    r"the values differ": "数值不同",
    r"the shapes differ": "形状不同",
    r"the kinds differ": "类型不同",
    r"the lengths differ": "长度不同",
    r"the (?:keys|columns) differ": "键不同",
    r"(?<=不同) at (\S+?)(?=: |$)": r"，位于 \1",
    r", in an example's call with (.*)": r"，调用条件：\1",
    r"its numbers spread from (\S+) to (\S+)": r"输入取值于 \1 至 \2",
    r"an array for (\w+)": r"传入 \1",
    r"(\w+) left out": r"不传 \1",
    r"arrays of shape": "输入形状为",
    r"NaN in its input": "输入含 NaN",
    r"infinities in its input": "输入含无穷大",
    r"integers as its input": "输入为整数",
    r"empty input": "输入为空",
    r"\ba sequence": "序列",
    r"\ba (?:dict|table)": "字典",
    r" against ": " 对 ",
    r": ": "：",
}


def outcome_of(request: MappingRequest, result: MappingResult) -> Phrase:
    """Return the line that tells a reader how a mapping's check came out."""
    if result.is_contradicted:
        key = "contradicted"
    elif result.status is Status.VERIFIED:
        key = "verified"
    else:
        key = "unverified"
    english = chinese = _WITH_TEXT.sub("", result.difference)
    if english:
        for pattern, words in _IN_CHINESE.items():
            chinese = re.sub(pattern, words, chinese)

    def phrase(language: str, difference: str) -> str:
        extent = word(_how_far(request, result), language)
        extent = (
            _DIFFERENCE.in_language(language).format(extent, difference) if difference else extent
        )
        return _FORM.in_language(language).format(word(key, language), extent)

    return Phrase(phrase("en", english), phrase("zh", chinese))


def _how_far(request: MappingRequest, result: MappingResult) -> str:
    """Return the key of the phrase that says how thoroughly the mapping was checked."""
    matched = result.matched
    if result.behavior in (Behavior.AGREES, Behavior.SHAPE):
        # That some calls agree must not read as if a faulty mapping did.
        is_faulty = result.is_contradicted or result.status is Status.FAILED
        return "run" if is_faulty else result.behavior.value
    if result.behavior is Behavior.DIFFERS:
        return "differs"
    if matched.is_known:
        return "signatures"
    lives = (matched.source, *(matched.targets or [matched.target]))[: len(request.sides)]
    is_seen = result.is_contradicted or all(live.description.exists for live in lives)
    return "names" if is_seen else "unchecked"


def mapping_text(request: MappingRequest, result: MappingResult) -> str:
    """Return what a table takes from the libraries, with a line for each fact, for a diff."""

    def side(parameters: tuple[tuple[str, str | None], ...], row: TableRow) -> str:
        return ", ".join(with_default(*parameter) for parameter in parameters) or row.blank("none")

    shown = zip(request.sides, result.matched.shown, strict=False)
    lines = [name + (signature or "") for name, signature in shown]
    if result.category:
        lines.append(f"Category: {category_label(result.category, 'en', *request.sides[:2])}")
    lines.append(outcome_of(request, result).english)
    lines += [f"- {side(row.source, row)} -> {side(row.target, row)}" for row in result.rows]
    return "\n".join(lines)


def with_default(name: str, default: str | None) -> str:
    return name if default is None else f"{name}={default}"
