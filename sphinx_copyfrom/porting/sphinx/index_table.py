"""Render an index as ordinary docutils nodes."""

from __future__ import annotations

from itertools import zip_longest

from docutils import nodes
from sphinx.builders import Builder
from sphinx.errors import NoUri
from sphinx.util.nodes import make_refnode

from ...sphinx.nodes import NOTHING, paragraph, table, table_row
from ..index.model import IndexRequest, IndexResult, Listed
from ..model.labels import category_label, word
from ..model.mapping import MappingRequest
from .mapping_table import side_link

#: Tells the script that filters an index where the category is.
CATEGORY = "copyfrom-category"


def link_to(builder: Builder, page: str, mapping: MappingRequest, text: str) -> nodes.Node:
    """Return a link from a page to a mapping, or plain text if the builder cannot link."""
    try:
        label = nodes.inline(text, text)
        return make_refnode(builder, page, mapping.place.page, mapping.anchor or None, label)
    except NoUri:  # The builder has no links, or leaves that page out.
        return nodes.Text(text)


def category_of(listed: Listed, language: str) -> str:
    """Return the page's label for a mapping's category, or else the derived one."""
    names = listed.mapping.sides[:2]
    derived = category_label(listed.category, language, *names) if listed.category else ""
    return listed.mapping.label or derived


def index_nodes(request: IndexRequest, result: IndexResult, builder: Builder) -> list[nodes.Node]:
    """Return the table of an index, after a line on coverage if that was asked for."""
    page, language = request.place.page, builder.config.language

    def row(listed: Listed) -> nodes.row:
        mapping = listed.mapping
        sides = zip_longest(mapping.sides, listed.releases[: len(mapping.sides)], fillvalue="")
        links = [[paragraph(side_link(side, release, page))] for side, release in sides]
        targets = [line for link in links[1:] for line in link] or [paragraph(NOTHING)]
        details = link_to(builder, page, mapping, word("details", language))
        category = paragraph(category_of(listed, language) or NOTHING, classes=[CATEGORY])
        outcome = paragraph(listed.outcome.in_language(language))
        return table_row([links[0], targets, [category], [paragraph(details)], [outcome]])

    rows = [row(listed) for listed in result.listed]
    for name in result.unmapped:
        cells = (side_link(name, result.release, page), NOTHING, word("unmapped", language), "", "")
        texts = [paragraph(cell) for cell in cells]
        texts[2]["classes"].append(CATEGORY)
        rows.append(table_row([text] for text in texts))
    parts: list[nodes.Node] = []
    if result.release and result.unmapped:
        text = word("unmapped-changes", language).format(count=len(result.unmapped))
        parts.append(paragraph(text))
    elif result.public:
        mapped = result.public - len(result.unmapped)
        share = round(100 * mapped / result.public)
        text = word("covered", language).format(mapped=mapped, public=result.public, share=share)
        parts.append(paragraph(text))
    if not rows:
        return [*parts, paragraph(word("empty", language))]
    headings = [word(key, language) for key in ("source", "target", "category", "link", "outcome")]
    return [*parts, table(headings, (27, 27, 19, 10, 17), rows)]
