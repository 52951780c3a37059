"""Word the outcome of a mapping for its readers."""

from __future__ import annotations

import re

from ...core.text import Phrase
from ...model.findings import Status
from .labels import category_label, word
from .mapping import MappingRequest
from .result import Behavior, MappingResult, Outcome, TableRow

_FORM = Phrase("{} ({})", "{}（{}）")
#: Text in a result may be the build machine's own, such as a path or a token.
_WITH_TEXT = re.compile(r": .*\((?:str|bytes)\).*")
#: Findings word a difference in English. These patterns translate its parts, longer ones first.
_IN_CHINESE = {
    r"after the call, (\w+) is not the same: ": r"调用后 \1 的",
    r"the values of (\S+) vary from call to call, while those of (\S+) do not": (
        r"\1 的结果每次不同，而 \2 的不变"
    ),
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
    r"zero in its input": "输入含零",
    r"empty input": "输入为空",
    r"\ba sequence": "序列",
    r"\ba (?:dict|table)": "字典",
    r" against ": " 对 ",
    r": ": "：",
}


def outcome_of(request: MappingRequest, result: MappingResult) -> Phrase:
    """Return the line that tells a reader the outcome of a mapping, and what it rests on."""
    english = chinese = _WITH_TEXT.sub("", result.difference)
    if not english:
        return labelled(result.outcome, _detail(request, result))
    for pattern, words in _IN_CHINESE.items():
        chinese = re.sub(pattern, words, chinese)
    return Phrase(
        _FORM.english.format(word(result.outcome, "en"), english),
        _FORM.chinese.format(word(result.outcome, "zh"), chinese),
    )


def labelled(outcome: Outcome, detail: str, **names: str) -> Phrase:
    """Return an outcome's label, followed by the phrase with the key ``detail`` if there is one."""

    def text(language: str) -> str:
        label = word(outcome, language)
        if not detail:
            return label
        return _FORM.in_language(language).format(label, word(detail, language).format(**names))

    return Phrase(text("en"), text("zh"))


def _detail(request: MappingRequest, result: MappingResult) -> str:
    """Return the key of the phrase that says what the outcome rests on, or an empty string."""
    if result.behavior is Behavior.DIFFERS:
        return "differs"
    if result.is_contradicted:  # That some calls agree must not soften the outcome.
        return ""
    if result.has_syntax_error:
        return "malformed"
    if result.behavior is Behavior.AGREES:
        if result.status is Status.FAILED:
            return ""
        return "agrees" if result.outcome is Outcome.VERIFIED else "open"
    if result.behavior is Behavior.SHAPE:
        return "shape"
    lives = result.lives[: len(request.sides)]
    return "uncalled" if all(live.description.exists for live in lives) else "unchecked"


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
