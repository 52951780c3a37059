"""A mapping as ordinary docutils nodes."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes
from sphinx.builders import Builder

from ...core.findings import Status
from ...core.names import top_level
from ...pages.nodes import NOTHING, Cell, api_link, code, paragraph, table, table_row
from .labels import category_label, word
from .model import MappingRequest, MappingResult, TableRow


def mapping_nodes(
    request: MappingRequest, result: MappingResult, notes: Sequence[nodes.Node], builder: Builder
) -> list[nodes.Node]:
    language = builder.config.language
    names = [side.name for side in (request.source, request.target) if side]
    parts: list[nodes.Node] = []
    for name, shown in zip(names, result.matched.shown, strict=False):
        line = paragraph(api_link(name, request.place.page), classes=["copyfrom-signature"])
        if shown:  # The text builder puts each literal in quotes.
            line += (
                nodes.Text(shown) if builder.name == "text" else code(shown, "copyfrom-parameters")
            )
        parts.append(line)
    label = category_label(result.category, language, *names) if result.category else NOTHING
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
        parts.append(table(headings, (30, 30, 40), rows))
    return parts


def _mapping_row(row: TableRow, notes: Sequence[nodes.Node], language: str) -> nodes.row:
    def side(parameters: tuple[tuple[str, str | None], ...]) -> Cell:
        if not parameters:
            nothing = "?" if row.is_open else NOTHING
            return [paragraph(word("returns", language) if row.returns else nothing)]
        return [
            paragraph(code(name if default is None else f"{name}={default}"))
            for name, default in parameters
        ]

    note = [notes[row.written]] if row.written is not None and row.note else []
    if row.defaults_differ and not note:
        note = [paragraph(word("defaults", language))]
    value = [paragraph(code(f"= {row.expression}"))] if row.expression else []
    return table_row([side(row.source), [*side(row.target), *value], note])
