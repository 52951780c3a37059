"""Take out the conversions that a fixed page no longer needs, and add the two stock ones."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...library.description import ObjectKind
from ...porting.mappings.fix.plan import FixPlan, RowChange
from ...porting.model.mapping import Category
from .lines import PageLines, TwoReadingsError

_WORD = re.compile(r"[A-Za-z_][A-Za-z_0-9]*")
_RULE = re.compile(r"\s*-{3,}\s*")
_CALL_LINES = 10
_FENCE = "```python\n# PyTorch 写法\n{}\n\n# Paddle 写法\n{}\n```"


def _settled(plan: FixPlan) -> set[str]:
    """The source's parameters that need no conversion any more."""
    changes = {RowChange.GAINED, RowChange.DROPPED}
    fixes = [fix for fix in plan.rows if fix.changes & changes and not fix.old.target]
    return {name for fix in fixes for name in (*fix.old.source, *fix.new.source)}


def drop_spent(plan: FixPlan, page: PageLines) -> None:
    """Take out the ways round a parameter that the target has now."""
    settled = _settled(plan)
    top = next((each for each in page.headings if "转写示例" in each.text), None)
    # The one call of a page on another name says nothing that its new table does not.
    was_call = page.layout.is_filed and plan.category and not page.layout.table[0]
    was_call = was_call and all(
        page.fences[n] - n <= _CALL_LINES for n in page.fences if top and n > top.line
    )
    if not (top and (settled or was_call)):
        return
    rules = [n for n in page.lines if n not in page.in_code and _RULE.fullmatch(page[n])]
    peers = [each.line for each in page.headings if each.level <= top.level]
    end = min(n for n in (*rules, *peers, page.lines.stop) if n > top.line)
    parts = [each for each in page.headings if top.line < each.line < end]
    for part, stop in zip(parts, [*(each.line for each in parts[1:]), end], strict=False):
        subject = re.split("[:：]", part.text)[0]
        names = set(_WORD.findall(subject))
        if names and names <= settled and not _WORD.sub("", subject).strip(" `*,，、和参数"):
            page.remove(range(part.line, stop))
    body = range(top.line + 1, end)
    # The rule book has no conversions from 仅参数名不一致 to 参数默认值不一致.
    needs_none = plan.final.strength < Category.SOURCE_EXTRA.strength
    fences = [range(first, last) for first, last in page.fences.items() if first in body]
    is_spent = not parts and all(mentions(page.text(f), settled) for f in fences)
    if (needs_none and fences and (is_spent or was_call)) or (
        parts and not page.text(body).strip()
    ):
        page.remove(range(top.line, end))


def mentions(text: str, names: Collection[str]) -> bool:
    return any(word in names for word in _WORD.findall(text))


def add_call(plan: FixPlan, page: PageLines) -> None:
    """The one call on both sides, which is all that a page on another name has to show."""
    _add(page, _FENCE.format(*(f"result = {call})" for call in _calls(plan))))


def add_out(plan: FixPlan, page: PageLines) -> None:
    source = plan.after.matched.pairing.source
    out = source.by_name.get("out") if source else None
    if not out or not re.fullmatch(
        r"(?:Optional\[)?Tensor\]?(?: \| None)?", out.annotation.strip("'\"")
    ):
        raise TwoReadingsError  # Several results are assigned one by one.
    left, right = _calls(plan)
    name = "out" if mentions(left, {"y"}) else "y"
    given = f"{left}{', ' * (left[-1] != '(')}out={name})"
    _add(page, "#### out：指定输出\n" + _FENCE.format(given, f"paddle.assign({right}), {name})"))


def _calls(plan: FixPlan) -> tuple[str, str]:
    """With the source's required arguments, and without the closing bracket."""
    matched = plan.after.matched
    signature, receivers = matched.pairing.source, matched.pairing.receivers
    grounds = {ground.category for ground in plan.after.derivation.grounds}
    if not signature or Category.USAGE_DIFFERS in grounds:
        raise TwoReadingsError
    required = [each for each in signature.parameters if each.is_required]
    if not all(each.is_positional for each in required):
        raise TwoReadingsError
    sides = (matched.source.description, matched.target.description)
    names = [each.name for each in required if each.name != receivers[0]]
    receiver = "self" if "x" in names else "x"
    calls = []
    for found, own in zip(sides, receivers, strict=True):
        if found.kind not in (ObjectKind.FUNCTION, ObjectKind.METHOD, ObjectKind.CLASS):
            raise TwoReadingsError
        is_method = found.kind is ObjectKind.METHOD
        head = f"{receiver}.{found.name.rpartition('.')[2]}" if is_method else found.name
        calls.append(f"{head}({', '.join([receiver] * bool(own) + names)}")
    return calls[0], calls[1]


def _add(page: PageLines, text: str) -> None:
    if page.layout.is_shared:
        raise TwoReadingsError
    has_section = any("转写示例" in page[each.line] for each in page.headings)
    page.append(text if has_section else f"### 转写示例\n{text}")
