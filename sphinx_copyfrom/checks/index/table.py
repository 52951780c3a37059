"""An index as ordinary docutils nodes."""

from __future__ import annotations

from docutils import nodes
from sphinx.builders import Builder
from sphinx.errors import NoUri
from sphinx.util.nodes import make_refnode

from ...pages.nodes import NOTHING, api_link, paragraph, table, table_row
from ..mappings.labels import category_label, word
from ..mappings.model import MappingRequest
from .model import IndexRequest, IndexResult, Listed


def link_to(builder: Builder, page: str, mapping: MappingRequest, text: str) -> nodes.Node:
    try:
        label = nodes.inline(text, text)
        return make_refnode(builder, page, mapping.place.page, mapping.anchor or None, label)
    except NoUri:  # The builder has no links, or leaves that page out.
        return nodes.Text(text)


def index_nodes(request: IndexRequest, result: IndexResult, builder: Builder) -> list[nodes.Node]:
    page, language = request.place.page, builder.config.language

    def row(listed: Listed) -> nodes.row:
        mapping = listed.mapping
        names = [side.name for side in (mapping.source, mapping.target) if side]
        label = category_label(listed.category, language, *names) if listed.category else NOTHING
        target = api_link(mapping.target.name, page) if mapping.target else NOTHING
        link = link_to(builder, page, mapping, word("details", language))
        cells = (api_link(names[0], page), target, mapping.label or label, link)
        return table_row([paragraph(cell)] for cell in cells)

    rows = [row(listed) for listed in result.listed]
    for name in result.unmapped:
        cells = (api_link(name, page), NOTHING, word("unmapped", language), "")
        rows.append(table_row([paragraph(cell)] for cell in cells))
    parts: list[nodes.Node] = []
    if result.public:
        mapped = result.public - len(result.unmapped)
        share = round(100 * mapped / result.public)
        text = word("covered", language).format(mapped=mapped, public=result.public, share=share)
        parts.append(paragraph(text))
    if not rows:
        return [*parts, paragraph(word("empty", language))]
    headings = [word(key, language) for key in ("source", "target", "category", "link")]
    return [*parts, table(headings, (32, 32, 24, 12), rows)]
