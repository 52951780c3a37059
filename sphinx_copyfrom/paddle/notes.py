"""What the notes of the site's tables say. Every row has one, and most only describe."""

from __future__ import annotations

import re

from ..checks.mappings.notes import as_text

#: Stock phrases that leave a reader sure that the two APIs agree.
_NEUTRAL = re.compile(
    r"仅?(?:参数名称?|名称)(?:不一致|不同|大小写的区别)"
    r"|(?:pytorch|torch|paddle(?:paddle)?) ?中?(?:无此参数|没有此参数|无对应参数|已弃用|已废弃)"
    r"|(?:paddle(?:paddle)? ?)?(?:保持|使用)默认值?即可"
    r"|(?:无需|不需要?)(?:转写|设置)"
)
_ASKS_OR_TELLS = re.compile(
    r"转写|改写|不一致|不同$|相反|取反|不支持|[需应须]要? ?(?:将.*)?(?:设置|设为|保持与)"
)
_LIBRARY = re.compile(r"(?<![a-z_.])(?:pytorch|torch|paddle|paddlepaddle)(?![a-z_.])")
_SAMENESS = re.compile(r"(?:功能|行为|用法|参数|完全|均)(?:一致|相同)$")


def explains(note: str) -> bool:
    """Whether the note asks for a change or tells of a difference."""
    clauses = (each.strip() for each in re.split("[,。;]", _NEUTRAL.sub("", as_text(note))))
    # A clause that singles out one library says what the other does not do.
    return any(
        _ASKS_OR_TELLS.search(clause) or (_LIBRARY.search(clause) and not _SAMENESS.search(clause))
        for clause in clauses
    )
