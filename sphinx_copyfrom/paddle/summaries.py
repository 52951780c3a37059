"""Keep the sentence above a page's table true. Only the site's stock phrases are reworded."""

from __future__ import annotations

import re
from collections.abc import Collection

from ..porting.model.mapping import Category

_TORCH = r"(?:py)?(?:torch|torchvision|transformers|fairscale|flash_attn)"
_PADDLE = r"paddle(?:paddle)?"
#: Some pages have the look-alike radicals of 比 and 支.
_MORE = r"(?:(?:相?[比⽐] ?{other} ?)?还?[支⽀]持更多(?:其[他它]|的)?参数|参数更?多)"
_CLAIMS = {
    "source-extra": rf"{_TORCH} ?" + _MORE.format(other=_PADDLE),
    "target-extra": rf"{_PADDLE} ?" + _MORE.format(other=_TORCH),
    "only-names": rf"(?:{_PADDLE} 相比 {_TORCH} |{_TORCH} (?:相比|和) {_PADDLE} )?仅参数名不一致",
    "names": r"(?:部分)?参数名(?:不一致|不同)",
    "identical": rf"(?:{_PADDLE} 参数和 {_TORCH} )?参数(?:完全|均)?一致",
    "none": r"均?无参数",
    "same-usage": r"参数用法一致",
    "defaults": r"参数默认值不一致",
}
_CLAIM = re.compile(
    r"(?P<joint>(?:[，,。；] ?)?(?:此外， ?|其中，? ?|同时|并且|且|但)? ?(?:两者)?)(?:"
    + "|".join(f"(?P<{name.replace('-', '_')}>{text})" for name, text in _CLAIMS.items())
    + ")",
    re.IGNORECASE,
)
#: In a sentence that we cannot read, these may be a claim about the parameters.
_OTHER_CLAIM = re.compile(r"更多|多余|仅参数|无参数|子集|参数[^，,。不]*一致|无此")
_DIFFERS = re.compile("不一致|不同")
_PHRASES = {
    Category.NO_PARAMETERS: "无参数",
    Category.IDENTICAL: "参数完全一致",
    Category.RENAMED: "仅参数名不一致",
    Category.TARGET_EXTRA: "Paddle 相比 {source} 支持更多其他参数",
    Category.DEFAULTS_DIFFER: "参数默认值不一致",
    Category.SOURCE_EXTRA: "{source} 相比 Paddle 支持更多其他参数",
    Category.USAGE_DIFFERS: "参数用法不一致",
    Category.TYPES_DIFFER: "参数类型不一致",
    Category.RETURNS_DIFFER: "返回参数类型不一致",
    Category.COMPOSITE: "需要组合实现",
}


def _holds(claim: str, category: Category, grounds: Collection[Category]) -> bool:
    slight = {Category.IDENTICAL, Category.RENAMED}
    return {
        "source_extra": Category.SOURCE_EXTRA in grounds,
        "target_extra": Category.TARGET_EXTRA in grounds,
        "only_names": category is Category.RENAMED
        or (not category.is_derived and Category.RENAMED in grounds and {*grounds} <= slight),
        "names": Category.RENAMED in grounds,
        "identical": category.strength <= Category.IDENTICAL.strength
        or (not category.is_derived and {*grounds} <= {Category.IDENTICAL}),
        "none": not grounds,
        "same_usage": category is not Category.USAGE_DIFFERS,
        "defaults": Category.DEFAULTS_DIFFER in grounds,
    }[claim]


def reword(
    text: str, category: Category, grounds: Collection[Category], source: str, is_new: bool
) -> str | None:
    """The text with no false claim, or None if it may hold one in words of its own."""
    if category not in _PHRASES or _OTHER_CLAIM.search(_CLAIM.sub("，", text)):
        return None
    phrase = _PHRASES[category].format(source=source)
    claims = [claim.lastgroup or "" for claim in _CLAIM.finditer(text)]
    stock = _CLAIM.fullmatch(phrase)
    is_said = phrase in text or bool(stock and stock.lastgroup in claims)
    # What the author claims is said in the author's words.
    is_said |= category.strength > Category.USAGE_DIFFERS.strength and bool(_DIFFERS.search(text))

    def fix(claim: re.Match[str]) -> str:
        nonlocal is_said
        if _holds(claim.lastgroup or "", category, grounds):
            return claim[0]
        if is_said:
            return "。" if claim["joint"].startswith("。") else ""
        is_said = True
        return _joined(claim["joint"], phrase, text[: claim.start()])

    fixed = _CLAIM.sub(fix, text)
    if fixed != text:
        return re.sub(r"(^|。)[，,。] ?(?:同时)?", r"\1", fixed)
    if is_new and not is_said and not _DIFFERS.search(text):
        return re.sub(
            "[，,](?= ?具体如下)", lambda comma: f"，且{' ' * phrase[0].isascii()}{phrase}，", text
        )
    return text


def _joined(joint: str, phrase: str, before: str) -> str:
    if phrase[0].isascii():  # It names the two libraries itself.
        joint = joint.removesuffix("两者").rstrip()
        is_after_a_word = (before[-1:] + joint)[-1:].isalpha()
        return joint + " " * is_after_a_word + phrase
    if "一致" not in phrase or "不一致" in phrase:
        joint = joint.replace("且", "但")
    joint = re.sub("其中，? ?$", "", joint)
    starts = (before[-1:] + joint)[-1:] in ("", "。")
    return joint + "两者" * starts + phrase
