"""Write the draft of an API page in the site's format, with the English text marked."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from ..checks.pages.draft import DraftWriter, paragraphs_about
from ..checks.pages.outline import DescribedParameter, Outline
from ..checks.signatures.headings import KEYWORD_PARAMETERS, PARAMETERS
from ..model.settings import Settings
from ..signatures import markup
from ..signatures.model import Passing
from .api_page import label_of, page_of

_WRITER = DraftWriter(is_translated=True)
_RULE_LENGTH = 31


def page(outline: Outline, settings: Settings) -> str:
    """Return the page of a function or a class."""
    heads = [outline.name + signature for signature in outline.signatures] or [outline.name]
    parts = [
        f".. _{label_of(page_of(outline.name))}:",
        _heading(outline.short_name, "-"),
        _WRITER.directive(f"py:{outline.directive}", heads),
        *_body(outline, ":"),
    ]
    if outline.members:
        parts.append(_heading("方法", ":"))
    for member in outline.members:
        parts.append(_heading(member.short_name + "".join(member.signatures[:1]), "'"))
        parts += _body(member, "")
    return "\n\n".join(parts) + "\n"


def _heading(text: str, rule: str) -> str:
    """Return a heading, or bold text if there is no character to underline it with."""
    title = text.replace("*", r"\*").replace("_", r"\_") if rule == "'" else text
    title = title.removesuffix("_") + r"\_" if rule == "-" and text.endswith("_") else title
    return f"{title}\n{rule * max(_RULE_LENGTH, 2 * len(title))}" if rule else f"**{text}**"


def _body(outline: Outline, rule: str) -> Iterator[str]:
    """Yield the description and the sections. Those of a method have bold titles."""
    yield from map(_WRITER.passage, outline.description)
    by_keyword = [p for p in outline.parameters if p.parameter.passing is Passing.KEYWORD_ONLY]
    others = [described for described in outline.parameters if described not in by_keyword]
    for title, parameters in ((PARAMETERS, others), (KEYWORD_PARAMETERS, by_keyword)):
        if parameters:
            yield from (_heading(title, rule), _list(parameters))
    if outline.returns:
        yield from (_heading("返回", rule), *map(_WRITER.text, outline.returns))
    if outline.examples:
        yield _heading("代码示例", rule)
        yield from (f"COPY-FROM: {reference}" for reference in outline.examples)


def _list(parameters: Sequence[DescribedParameter]) -> str:
    entries = []
    for described in parameters:
        parameter = described.parameter
        kind = markup.inline(described.type.removesuffix(", optional"), False)
        is_optional = not (parameter.is_required or parameter.is_variadic)
        in_brackets = "，".join(filter(None, (kind, "可选" if is_optional else "")))
        head = f"- **{parameter.name}** " + (f"({in_brackets}) " if in_brackets else "")
        entries.append(_WRITER.entry(f"{head}- ", paragraphs_about(described), "  "))
    return textwrap.indent("\n".join(entries), "    ")
