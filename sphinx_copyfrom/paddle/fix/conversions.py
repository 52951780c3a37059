"""Take out the conversions that a fixed page no longer needs, and add the two stock ones."""

from __future__ import annotations

import re
from collections.abc import Collection

from ...library.description import ObjectKind
from ...porting.mappings.fix.plan import FixPlan, RowChange
from ...porting.model.mapping import Category
from .lines import AmbiguousFixError, PageLines

_WORD = re.compile(r"[A-Za-z_][A-Za-z_0-9]*")
_RULE = re.compile(r"\s*-{3,}\s*")
_CALL_LINES = 10
_FENCE = "```python\n# PyTorch 写法\n{}\n\n# Paddle 写法\n{}\n```"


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
    _add(page, _FENCE.format(*(f"result = {call})" for call in _calls(plan))))


def add_out(plan: FixPlan, page: PageLines) -> None:
    """Add the stock conversion of the ``out`` parameter to ``paddle.assign``."""
    source = plan.after.matched.pairing.source
    out = source.by_name.get("out") if source else None
    if not out or not re.fullmatch(
        r"(?:Optional\[)?Tensor\]?(?: \| None)?", out.annotation.strip("'\"")
    ):
        raise AmbiguousFixError  # Several results are assigned one by one.
    left, right = _calls(plan)
    name = "out" if mentions(left, {"y"}) else "y"
    separator = "" if left.endswith("(") else ", "
    given = f"{left}{separator}out={name})"
    _add(page, "#### out：指定输出\n" + _FENCE.format(given, f"paddle.assign({right}), {name})"))


def _calls(plan: FixPlan) -> tuple[str, str]:
    """Return each side's call with the source's required arguments, and no closing bracket."""
    matched = plan.after.matched
    signature, receivers = matched.pairing.source, matched.pairing.receivers
    reasons = {reason.category for reason in plan.after.derivation.reasons}
    if not signature or Category.USAGE_DIFFERS in reasons:
        raise AmbiguousFixError
    required = [parameter for parameter in signature.parameters if parameter.is_required]
    if not all(parameter.is_positional for parameter in required):
        raise AmbiguousFixError
    sides = (matched.source.description, matched.target.description)
    names = [parameter.name for parameter in required if parameter.name != receivers[0]]
    receiver = "self" if "x" in names else "x"
    calls = []
    for description, receiver_parameter in zip(sides, receivers, strict=True):
        if description.kind not in (ObjectKind.FUNCTION, ObjectKind.METHOD, ObjectKind.CLASS):
            raise AmbiguousFixError
        is_method = description.kind is ObjectKind.METHOD
        head = (
            f"{receiver}.{description.name.rpartition('.')[2]}" if is_method else description.name
        )
        arguments = [receiver, *names] if receiver_parameter else names
        calls.append(f"{head}({', '.join(arguments)}")
    return calls[0], calls[1]


def _add(page: PageLines, text: str) -> None:
    if page.layout.is_shared:
        raise AmbiguousFixError
    has_section = any("转写示例" in page[heading.line] for heading in page.headings)
    page.append(text if has_section else f"### 转写示例\n{text}")
