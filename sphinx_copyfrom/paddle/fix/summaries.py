"""Keep the sentence above a page's table true. Only the site's stock phrases are reworded."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...porting.model.mapping import Category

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
    "called": r"调用方式不一致",
    "defaults": r"参数默认值不一致",
}
_CLAIM = re.compile(
    "|".join(f"(?P<{name.replace('-', '_')}>{text})" for name, text in _CLAIMS.items()),
    re.IGNORECASE,
)
#: What joins the claims in a stock sentence.
_FILLER = re.compile(
    rf"[\s，,。；：:]|此外|其中|同时|并且|且|但是?|[两二]者的?"
    rf"|(?:{_TORCH} [和与] {_PADDLE} )?功能[一相][致同]"
    r"|具体(?:差异)?如下",
    re.IGNORECASE,
)
#: In a sentence that is not a stock one, these words may be a claim about the parameters.
_OTHER_CLAIM = re.compile(r"更多|多余|仅参数|无参数|子集|参数[^，,。不]*一致|无此")
USUAL = {
    Category.NO_PARAMETERS: "两者功能一致，均无参数",
    Category.IDENTICAL: "两者功能一致，参数完全一致",
    Category.RENAMED: "两者功能一致且参数用法一致，仅参数名不一致",
    Category.TARGET_EXTRA: "其中 Paddle 相比 {source} 支持更多其他参数",
    Category.DEFAULTS_DIFFER: "两者功能一致，参数默认值不一致",
    Category.SOURCE_EXTRA: "{source} 相比 Paddle 支持更多其他参数",
    Category.USAGE_DIFFERS: "两者功能一致但参数用法不一致",
}
CALLED_OTHERWISE = "两者功能一致，但调用方式不一致，具体如下："


def _holds(claim: str, category: Category, reasons: Collection[Category]) -> bool:
    """Return whether a stock claim is true of a mapping with this category and these reasons."""
    slight = {Category.IDENTICAL, Category.RENAMED}
    return {
        "source_extra": Category.SOURCE_EXTRA in reasons,
        "target_extra": Category.TARGET_EXTRA in reasons,
        "only_names": category is Category.RENAMED
        or (not category.is_derived and Category.RENAMED in reasons and {*reasons} <= slight),
        "names": Category.RENAMED in reasons,
        "identical": category.strength <= Category.IDENTICAL.strength
        or (not category.is_derived and {*reasons} <= {Category.IDENTICAL}),
        "none": not reasons,
        "same_usage": category is not Category.USAGE_DIFFERS,
        "called": True,
        "defaults": Category.DEFAULTS_DIFFER in reasons,
    }[claim]


def reword(
    text: str, category: Category, reasons: Collection[Category], source: str, is_new: bool
) -> str | None:
    """Return the sentence without false claims, or None if the author's wording may hold one."""
    rest = _CLAIM.sub("，", text)
    is_true = all(_holds(c.lastgroup or "", category, reasons) for c in _CLAIM.finditer(text))
    if is_true and not (is_new or _OTHER_CLAIM.search(rest)):
        return text
    if category in USUAL and not _FILLER.sub("", rest):
        ending = "，具体如下：" if text.rstrip().endswith((":", "：")) else "。"
        return USUAL[category].format(source=source) + ending
    # The author's wording may stay if it says that something differs.
    is_apt = is_true and not _OTHER_CLAIM.search(rest) and re.search("不一致|不同|更多", text)
    return text if is_apt and category.strength > Category.RENAMED.strength else None
