"""Take out the conversions that a fixed page no longer needs, and add the two stock ones."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...library.description import ObjectKind
from ...porting.mappings.fix.plan import FixPlan, RowChange
from ...porting.model.mapping import Category
from ...porting.model.pairing import Matched
from .lines import AmbiguousFixError, PageLines

_WORD = re.compile(r"[A-Za-z_][A-Za-z_0-9]*")
_RULE = re.compile(r"\s*-{3,}\s*")
_CALL_LINES = 10
_ONE_TENSOR = re.compile(r"(?:Optional\[)?Tensor\]?(?: \| None)?")
FENCE = "```python\n# PyTorch 写法\n{}\n\n# Paddle 写法\n{}\n```"


def _settled(plan: FixPlan) -> set[str]:
    """Return the source's parameters that no longer need a conversion."""
    changes = {RowChange.GAINED, RowChange.DROPPED}
    fixes = [fix for fix in plan.rows if fix.changes & changes and not fix.old.target]
    return {name for fix in fixes for name in (*fix.old.source, *fix.new.source)}


def drop_obsolete(plan: FixPlan, page: PageLines) -> None:
    """Remove the workarounds for parameters that the target now has."""
    settled = _settled(plan)
    section = next((heading for heading in page.headings if "转写示例" in heading.text), None)
    # A page on a renamed API shows a single call, which its new table makes redundant.
    was_call = page.layout.is_filed and plan.category and not page.layout.table[0]
    was_call = was_call and all(
        page.fences[n] - n <= _CALL_LINES for n in page.fences if section and n > section.line
    )
    if not (section and (settled or was_call)):
        return
    rules = [n for n in page.lines if n not in page.in_code and _RULE.fullmatch(page[n])]
    peers = [heading.line for heading in page.headings if heading.level <= section.level]
    end = min(n for n in (*rules, *peers, page.lines.stop) if n > section.line)
    parts = [heading for heading in page.headings if section.line < heading.line < end]
    for part, stop in zip(parts, [*(later.line for later in parts[1:]), end], strict=False):
        subject = re.split("[:：]", part.text)[0]
        names = set(_WORD.findall(subject))
        if names and names <= settled and not _WORD.sub("", subject).strip(" `*,，、和参数"):
            page.remove(range(part.line, stop))
    body = range(section.line + 1, end)
    # The rule book has no conversions from 仅参数名不一致 to 参数默认值不一致.
    needs_none = plan.final.strength < Category.SOURCE_EXTRA.strength
    fences = [range(first, last) for first, last in page.fences.items() if first in body]
    is_obsolete = not parts and all(mentions(page.text(f), settled) for f in fences)
    if (needs_none and fences and (is_obsolete or was_call)) or (
        parts and not page.text(body).strip()
    ):
        page.remove(range(section.line, end))


def mentions(text: str, names: Collection[str]) -> bool:
    """Return whether any of the names is a word of the text."""
    return any(word in names for word in _WORD.findall(text))


def add_call(plan: FixPlan, page: PageLines) -> None:
    """Add one call for both sides, which is all that a page on a renamed API has to show."""
    _add(plan, page, call_conversion(plan.after.matched))


def add_out(plan: FixPlan, page: PageLines) -> None:
    """Add the stock conversion of the ``out`` parameter to ``paddle.assign``."""
    _add(plan, page, out_conversion(plan.after.matched))


def call_conversion(matched: Matched) -> str:
    """Return a fence that uses both sides alike, or an empty string if none can be written."""
    uses = _uses(matched)
    return FENCE.format(*(f"result = {use}" for use in uses)) if uses else ""


def out_conversion(matched: Matched) -> str:
    """Return the conversion of ``out``, or an empty string unless that takes a single tensor."""
    source, uses = matched.pairing.source, _uses(matched)
    out = source.by_name.get("out") if source else None
    if not (uses and out and _ONE_TENSOR.fullmatch(out.annotation.strip("'\""))):
        return ""
    left, right = uses
    name = "out" if mentions(left, {"y"}) else "y"
    separator = "" if left.endswith("()") else ", "
    given = f"{left[:-1]}{separator}out={name})"
    return "#### out：指定输出\n" + FENCE.format(given, f"paddle.assign({right}, {name})")


def _uses(matched: Matched) -> list[str]:
    """Return each side's call with the source's required arguments, or nothing if unsure."""
    signature, receivers = matched.pairing.source, matched.pairing.receivers
    required = [p for p in signature.parameters if p.is_required] if signature else []
    if not (signature and all(parameter.is_positional for parameter in required)):
        return []
    sides = (matched.source.description, matched.target.description)
    names = [parameter.name for parameter in required if parameter.name != receivers[0]]
    receiver = "self" if "x" in names else "x"
    uses = []
    for side, receiver_parameter in zip(sides, receivers, strict=True):
        is_member = side.kind is ObjectKind.METHOD or side.is_property
        head = f"{receiver}.{side.name.rpartition('.')[2]}" if is_member else side.name
        arguments = [receiver, *names] if receiver_parameter else names
        if side.kind in (ObjectKind.FUNCTION, ObjectKind.METHOD, ObjectKind.CLASS):
            uses.append(f"{head}({', '.join(arguments)})")
        elif side.kind is ObjectKind.VALUE and not arguments:
            uses.append(head)
        else:
            return []
    return uses


def _add(plan: FixPlan, page: PageLines, text: str) -> None:
    reasons = {reason.category for reason in plan.after.derivation.reasons}
    if not text or page.layout.is_shared or Category.USAGE_DIFFERS in reasons:
        raise AmbiguousFixError
    has_section = any("转写示例" in page[heading.line] for heading in page.headings)
    page.append(text if has_section else f"### 转写示例\n{text}")
