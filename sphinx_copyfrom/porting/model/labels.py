"""The words that mappings are shown with, in English and Simplified Chinese."""

from __future__ import annotations

from ...core.names import label_of, top_level, without_label
from ...core.text import Phrase
from ...model.findings import MalformedError, did_you_mean, shorten
from .mapping import Category
from .result import Outcome

_WORDS = {
    Category.NO_PARAMETERS: ("No parameters", "无参数"),
    Category.IDENTICAL: ("Identical parameters", "参数完全一致"),
    Category.RENAMED: ("Only names differ", "仅参数名不一致"),
    Category.TARGET_EXTRA: ("{target} has more parameters", "{target} 参数更多"),
    Category.DEFAULTS_DIFFER: ("Defaults differ", "参数默认值不一致"),
    Category.SOURCE_EXTRA: ("{source} has more parameters", "{source} 参数更多"),
    Category.USAGE_DIFFERS: ("Usage differs", "输入参数用法不一致"),
    Category.TYPES_DIFFER: ("Types differ", "输入参数类型不一致"),
    Category.RETURNS_DIFFER: ("Results differ", "返回参数类型不一致"),
    Category.COMPOSITE: ("Composed of other calls", "组合替代实现"),
    Category.REMOVABLE: ("Can be removed", "可删除"),
    Category.MISSING: ("No counterpart", "功能缺失"),
    "category": ("Category", "映射关系分类"),
    "notes": ("Notes", "备注"),
    "returns": ("returns", "返回值"),
    "source": ("Source", "源 API"),
    "target": ("Target", "目标 API"),
    "link": ("Link", "链接"),
    "details": ("Details", "详细对比"),
    "outcome": ("Outcome", "检查结果"),
    Outcome.VERIFIED: ("Verified", "已验证"),
    Outcome.SIGNATURES: ("Signatures agree", "签名相符"),
    Outcome.NAMES: ("Names exist", "名称存在"),
    Outcome.DIFFERS: ("Differs as described", "差异如所述"),
    Outcome.UNVERIFIED: ("Not verified", "未验证"),
    Outcome.CONTRADICTED: ("Contradicted by the libraries", "与库不符"),
    "agrees": ("the results agree", "已运行：结果一致"),
    "shape": ("only the shapes of the results were compared", "已运行：仅对比形状"),
    "differs": ("the results differ", "已运行：结果不一致"),
    "uncalled": ("no results were compared", "未对比运行结果"),
    "open": ("the results agree, but the signatures leave a doubt", "已运行：结果一致，但签名存疑"),
    "malformed": ("a part of it cannot be read", "部分内容无法解析"),
    "unchecked": ("not checked", "未检查"),
    "other-object": ("another object than {original}", "与 {original} 不是同一对象"),
    "no-such-name": ("{name} does not exist", "{name} 不存在"),
    "defaults": ("The defaults differ.", "参数默认值不一致。"),
    "unmapped": ("Not mapped", "暂无映射"),
    "unmapped-changes": (
        "{count} names that are gone or whose calls may break have no mapping.",
        "有 {count} 个已删除或调用方式已改变的名称暂无映射。",
    ),
    "covered": (
        "{mapped} of {public} public names are mapped ({share}%).",
        "{public} 个公开名称中已映射 {mapped} 个（{share}%）。",
    ),
    "empty": ("There are no mappings here.", "暂无映射。"),
}


def word(key: str, language: str | None) -> str:
    """Return the text for a key in the given language."""
    return Phrase(*_WORDS[key]).in_language(language)


def with_release(name: str, release: str) -> str:
    """Return a name as readers see it, such as "numpy.in1d (1.26)" for ``numpy@1.in1d``."""
    return f"{without_label(name)} ({release})" if release else without_label(name)


def category_label(category: Category, language: str | None, source: str, target: str = "") -> str:
    """Return a category's label in the given language, with the names of the sides filled in."""
    libraries = [with_release(top_level(name), label_of(name)) for name in (source, target)]
    # Within one library, only the full names tell the sides apart.
    source, target = (source, target) if libraries[0] == libraries[1] else libraries
    return word(category, language).format(source=source, target=target)


def category_named(text: str, source: str, target: str = "") -> Category:
    """Read ``:category:``, given by its name or by its Chinese label."""
    allowed = [category for category in Category if target or category.needs_no_target]
    folded = "".join(text.lower().replace("_", "-").split())
    for category in allowed:
        if folded in (category, category_label(category, "zh", source, target).replace(" ", "")):
            return category
    if not target:
        raise MalformedError(
            f"A mapping with no target needs :category: {', '.join(allowed[:-1])} or "
            f"{allowed[-1]}.\nAdd that option, or name the target."
        )
    raise MalformedError(
        f"'{shorten(text, 60)}' is not a category.{did_you_mean(folded, allowed)}\n"
        f"Expected one of {', '.join(allowed)}."
    )
