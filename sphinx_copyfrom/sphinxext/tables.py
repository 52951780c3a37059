"""Mappings, conversions and indexes as ordinary docutils nodes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docutils import nodes
from sphinx import addnodes
from sphinx.builders import Builder
from sphinx.errors import NoUri
from sphinx.util.nodes import make_refnode

from ..findings import Status
from ..mappings.labels import category_label, word
from ..mappings.model import (
    ConversionRequest,
    IndexRequest,
    IndexResult,
    Listed,
    MappingRequest,
    MappingResult,
    TableRow,
)
from ..names import top_level

#: Marks a cross-reference that may stay unresolved without a warning.
OPTIONAL = "copyfrom_optional"
_NONE = "—"

Cell = Sequence[nodes.Node]


def code(text: str, *classes: str) -> nodes.literal:
    return nodes.literal(text, text, classes=list(classes))


def paragraph(*children: nodes.Node | str, classes: Sequence[str] = ()) -> nodes.paragraph:
    inline = (nodes.Text(c) if isinstance(c, str) else c for c in children)
    return nodes.paragraph("", "", *inline, classes=list(classes))


def table_row(cells: Iterable[Cell]) -> nodes.row:
    return nodes.row("", *(nodes.entry("", *cell) for cell in cells))


def link_to(builder: Builder, page: str, mapping: MappingRequest, text: str) -> nodes.Node:
    try:
        label = nodes.inline(text, text)
        return make_refnode(builder, page, mapping.place.page, mapping.anchor or None, label)
    except NoUri:  # The builder has no links, or leaves that page out.
        return nodes.Text(text)


def _name(name: str, page: str) -> addnodes.pending_xref:
    options = {"refdomain": "py", "reftype": "obj", "reftarget": name, "refdoc": page}
    return addnodes.pending_xref("", code(name), **options, refexplicit=True, **{OPTIONAL: True})


def _table(headings: Sequence[str], widths: Sequence[int], rows: Iterable[nodes.row]) -> nodes.Node:
    group = nodes.tgroup("", *(nodes.colspec(colwidth=w) for w in widths), cols=len(widths))
    group += nodes.thead("", table_row([paragraph(text)] for text in headings))
    group += nodes.tbody("", *rows)
    # LaTeX needs both classes to wrap cells and to break a long table across pages.
    table = nodes.table("", group, classes=["colwidths-given", "longtable"])
    return nodes.container("", table, classes=["copyfrom-table"])


def mapping_nodes(
    request: MappingRequest, result: MappingResult, notes: Sequence[nodes.Node], builder: Builder
) -> list[nodes.Node]:
    language = builder.config.language
    names = [side.name for side in (request.source, request.target) if side]
    parts: list[nodes.Node] = []
    for name, shown in zip(names, (result.source_signature, result.target_signature), strict=False):
        line = paragraph(_name(name, request.place.page), classes=["copyfrom-signature"])
        if shown:  # The text builder puts each literal in quotes.
            line += (
                nodes.Text(shown) if builder.name == "text" else code(shown, "copyfrom-parameters")
            )
        parts.append(line)
    label = category_label(result.category, language, *names) if result.category else _NONE
    verdict = paragraph(f"{word('category', language)}: ", nodes.strong(label, label))
    if result.status is Status.UNVERIFIED:
        verdict += nodes.Text(f" ({word('unverified', language)})")
    parts.append(verdict)
    if result.rows:
        libraries = [top_level(name) for name in names]
        headings = [
            *(names if libraries[0] == libraries[1] else libraries),
            word("notes", language),
        ]
        rows = (_mapping_row(row, notes, language) for row in result.rows)
        parts.append(_table(headings, (30, 30, 40), rows))
    return parts


def _mapping_row(row: TableRow, notes: Sequence[nodes.Node], language: str) -> nodes.row:
    def side(parameters: tuple[tuple[str, str | None], ...]) -> Cell:
        if not parameters:
            nothing = "?" if row.is_open else _NONE
            return [paragraph(word("returns", language) if row.returns else nothing)]
        return [
            paragraph(code(name if default is None else f"{name}={default}"))
            for name, default in parameters
        ]

    note = [notes[row.written]] if row.written is not None and row.note else []
    if row.defaults_differ and not note:
        note = [paragraph(word("defaults", language))]
    return table_row([side(row.source), side(row.target), note])


def conversion_nodes(request: ConversionRequest, language: str) -> nodes.container:
    container = nodes.container(classes=["copyfrom-conversion"])
    titles = (word("given", language), *request.libraries)
    for index, (title, text) in enumerate(zip(titles, (request.given, *request.code), strict=True)):
        if text:
            block = nodes.literal_block(text, text, language="python", force=True)
            heading = paragraph(nodes.strong(title, title))
            role = "copyfrom-side" if index else "copyfrom-given"
            container += nodes.container("", heading, block, classes=[role])
    return container


def index_nodes(request: IndexRequest, result: IndexResult, builder: Builder) -> list[nodes.Node]:
    page, language = request.place.page, builder.config.language

    def row(listed: Listed) -> nodes.row:
        mapping = listed.mapping
        names = [side.name for side in (mapping.source, mapping.target) if side]
        label = category_label(listed.category, language, *names) if listed.category else _NONE
        target = _name(mapping.target.name, page) if mapping.target else _NONE
        link = link_to(builder, page, mapping, word("details", language))
        cells = (_name(names[0], page), target, mapping.label or label, link)
        return table_row([paragraph(cell)] for cell in cells)

    rows = [row(listed) for listed in result.listed]
    for name in result.unmapped:
        cells = (_name(name, page), _NONE, word("unmapped", language), "")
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
    return [*parts, _table(headings, (32, 32, 24, 12), rows)]
