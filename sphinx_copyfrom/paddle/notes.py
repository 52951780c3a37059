"""Read and reword the notes in the site's tables. Every row has one, and most only describe."""

from __future__ import annotations

import re

from ..porting.mappings.notes import as_text

ONLY_THE_NAME = "仅参数名不一致"
NEEDS_CONVERSION, NO_CONVERSION = "需要转写", "暂无转写方式"

#: Stock phrases that leave a reader sure that the two APIs agree.
_NEUTRAL = re.compile(
    r"仅?(?:参数名称?|名称)(?:不一致|不同|大小写的区别)"
    r"|(?:pytorch|torch|paddle(?:paddle)?) ?中?(?:无此参数|没有此参数|无对应参数|已弃用|已废弃)"
    r"|(?:paddle(?:paddle)? ?)?(?:保持|使用)默认值?即可"
    r"|(?:无需|不需要?)(?:转写|设置)"
)
#: Remarks on defaults. They explain no call that passes a value, and the signatures already cover a
#: call that passes none.
_DEFAULTS = re.compile(
    r"(?:两者)?参数默认值不(?:一致|同)"
    r"|(?:pytorch|torch|paddle(?:paddle)?) ?[中的]?(?:[有无]默认值|默认值?[为:] ?[!-+\--~]*)"
)
_ASKS_OR_TELLS = re.compile(
    r"转写|改写|不一致|不同$|相反|取反|不支持|[需应须]要? ?(?:将.*)?(?:设置|设为|保持与)"
)
_LIBRARY = re.compile(r"(?<![a-z_.])(?:pytorch|torch|paddle|paddlepaddle)(?![a-z_.])")
_SAMENESS = re.compile(r"(?:功能|行为|用法|参数|完全|均)(?:一致|相同)$")
#: A note that the APIs agree under a condition implies that they differ otherwise.
_SAME_IF = re.compile(r"(?:当|如果|若)[^。;]{0,60}(?:torch|paddle)[^。;]{0,30}(?:一致|相同)")


def asked_to_set(prose: str) -> set[str]:
    """Return the names in the sentences that tell the reader to set something."""
    sentences = (
        sentence for sentence in re.split("[。\n]", prose) if re.search("设置|设为", sentence)
    )
    return {name for sentence in sentences for name in re.findall(r"\w+", sentence, re.ASCII)}


def explains(note: str) -> bool:
    """Return whether a note asks for a change or describes a difference."""
    text = _NEUTRAL.sub("", _DEFAULTS.sub("", as_text(note)))
    clauses = (clause.strip() for clause in re.split("[,。;]", text))
    if _SAME_IF.search(text):
        return True
    # A clause that singles out one library says what the other does not do.
    return any(
        _ASKS_OR_TELLS.search(clause) or (_LIBRARY.search(clause) and not _SAMENESS.search(clause))
        for clause in clauses
    )


_CLAUSE = re.compile(r"[^，,。；]*[，,。；]?")
_LACK = re.compile(
    r"(?:(?:pytorch|torch|paddle(?:paddle)?) ?中?)?(?:无此参数|没有此参数|无对应参数|暂不支持)"
    r"|需要?(?:进行)?转写|暂无转写方式|.*对(?:网络)?(?:训练结果)?(?:无影响|影响不大)"
    r"|可?直接删除(?:即可)?|(?:paddle ?)?(?:保持|使用)默认值?即可"
)
_WORKAROUND = re.compile(r"paddle ?(?:应|需|可通过)")
_SAME = re.compile(r"(?:两者)?(?:参数(?:名|名和(?:参数)?默认值|和用法)?)?(?:完全|均)?(?:一致|相同)")
_ONLY_NAMES = re.compile(r"仅?(?:参数名称?|名称)(?:不一致|不同)")


def tells_of_defaults(note: str) -> bool:
    """Return whether a note mentions the defaults, or describes any other difference."""
    return bool(_DEFAULTS.search(as_text(note))) or explains(note)


def _clauses(note: str) -> list[tuple[str, str]]:
    """Return each clause as written, and as plain text without its punctuation."""
    return [
        (clause, as_text(clause).strip(" ,。;"))
        for clause in _CLAUSE.findall(note)
        if clause.strip()
    ]


def _sentence(description: str, addition: str) -> str:
    return "，".join(filter(None, (description.strip(" \xa0，,。；"), addition))) + "。"


def with_full_stop(note: str) -> str:
    """Return the note with 。 in place of any other punctuation at its end."""
    return note.rstrip(" .，,；;。") + "。"


def without_missing_claim(note: str) -> str | None:
    """Return the note without its claim that one side lacks the parameter.

    Return None if more of the note than that claim may be false.
    """
    clauses = _clauses(note)
    cut = next((n for n, (_, text) in enumerate(clauses) if _LACK.fullmatch(text)), len(clauses))
    head, tail = clauses[:cut], clauses[cut:]
    if any(not (_LACK.fullmatch(text) or _WORKAROUND.match(text)) for _, text in tail):
        return None
    kept = "".join(written for written, _ in head)
    if explains(kept) or re.search("无此|没有此|删除", kept):
        return None
    return _sentence(kept, "") if tail and kept else kept


def with_claim(note: str, claim: str, same_names: bool) -> str:
    """Return the note with ``claim`` in place of any claim that nothing but the name differs."""
    kept = (
        written
        for written, text in _clauses(note)
        if not (_ONLY_NAMES.fullmatch(text) or _SAME.fullmatch(text))
    )
    description = "".join(kept)
    if not same_names and claim != ONLY_THE_NAME and "无此参数" not in claim:
        claim = f"参数名不一致，{claim}"
    return _sentence(description, claim)
