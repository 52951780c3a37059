"""Give back a reST title that docutils took for text because a marker stood right above it."""

from __future__ import annotations

import linecache

from docutils import nodes

from ...core.text import UNDERLINE


def restore(document: nodes.document, paragraph: nodes.paragraph) -> None:
    """Restore a reST title that docutils took for text because a marker stood right above it."""
    text, _, underline = paragraph.rawsource.partition("\n")
    parent = paragraph.parent
    if not UNDERLINE.fullmatch(underline) or not isinstance(parent, nodes.section | nodes.document):
        return
    end = next(n for n, child in enumerate(paragraph.children) if child.astext() == "\n")
    title = nodes.title(text, "", *paragraph.children[:end])
    section = nodes.section("", title, names=[nodes.fully_normalize_name(title.astext())])
    section.source = title.source = paragraph.source
    section.line = title.line = (paragraph.line or 0) + 1
    document.note_implicit_target(section, section)

    # The new section follows the nearest one with the same underline. With none, it is a child.
    ancestors: list[nodes.Element] = [parent]
    while isinstance(ancestors[-1], nodes.section) and _style(ancestors[-1]) != underline[0]:
        ancestors.append(ancestors[-1].parent)
    if not isinstance(ancestors[-1], nodes.section):
        ancestors = []
    anchor: nodes.Element = paragraph
    for holder in ancestors or [parent]:
        start = holder.index(anchor) + 1
        rest = holder.children[start:]
        count = next((n for n, node in enumerate(rest) if _style(node) == underline[0]), len(rest))
        del holder[start : start + count]
        section.extend(rest[:count])
        anchor = holder if ancestors else paragraph
    anchor.parent.insert(anchor.parent.index(anchor) + 1, section)
    parent.remove(paragraph)


def _style(node: nodes.Node) -> str:
    """Return the character that underlines a section's title, or ""."""
    if not isinstance(node, nodes.section) or not node[0].source or not node[0].line:
        return ""
    linecache.checkcache(node[0].source)
    lines = (linecache.getline(node[0].source, node[0].line + n).strip() for n in (0, 1))
    return next((line[0] for line in lines if UNDERLINE.fullmatch(line)), "")
