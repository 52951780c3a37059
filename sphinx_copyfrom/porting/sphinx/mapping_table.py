"""Render a mapping as ordinary docutils nodes."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes
from sphinx.builders import Builder

from ...core.names import label_of, top_level, without_label
from ...sphinx.nodes import NOTHING, Cell, api_link, code, paragraph, table, table_row
from ..model.labels import category_label, with_release, word
from ..model.mapping import MappingRequest
from ..model.outcome import outcome_of, with_default
from ..model.result import MappingResult, TableRow


def outcome_line(request: MappingRequest, result: MappingResult, language: str) -> nodes.paragraph:
    """Return the paragraph that tells how a mapping's check came out."""
    return paragraph(
        outcome_of(request, result).in_language(language), classes=["copyfrom-checked"]
    )


def side_link(name: str, release: str, page: str) -> nodes.Node:
    """Return a link to a side. A name of another release has its version, and no link."""
    if not label_of(name):
        return api_link(name, page)
    return nodes.inline("", "", code(without_label(name)), nodes.Text(release and f" ({release})"))


def mapping_nodes(
    request: MappingRequest, result: MappingResult, notes: Sequence[nodes.Node], builder: Builder
) -> list[nodes.Node]:
    """Return a mapping's outcome, signatures, category and table."""
    language = builder.config.language
    names = request.sides
    parts: list[nodes.Element] = [outcome_line(request, result, language)]
    for name, release, shown in zip(names, result.releases, result.matched.shown, strict=False):
        line = paragraph(side_link(name, "", request.place.page), classes=["copyfrom-signature"])
        if shown:  # The text builder puts each literal in quotes.
            line += (
                nodes.Text(shown) if builder.name == "text" else code(shown, "copyfrom-parameters")
            )
        if release:
            line += nodes.Text(f" ({release})")
        parts.append(line)
    if result.category:
        label = category_label(result.category, language, *names[:2])
        parts.append(paragraph(f"{word('category', language)}: ", nodes.strong(label, label)))
    if result.rows:
        headings = list(map(with_release, map(top_level, names[:2]), result.releases))
        if headings[0] == headings[1]:
            headings = [names[0], " + ".join(names[1:])]
        rows = (_mapping_row(row, notes, language) for row in result.rows)
        return [*parts, table([*headings, word("notes", language)], (30, 30, 40), rows)]
    return [*parts]


def _mapping_row(row: TableRow, notes: Sequence[nodes.Node], language: str) -> nodes.row:
    def side(parameters: tuple[tuple[str, str | None], ...]) -> Cell:
        if not parameters:
            return [paragraph(row.blank(NOTHING, word("returns", language)))]
        return [paragraph(code(with_default(*parameter))) for parameter in parameters]

    note = [notes[row.written]] if row.written is not None and row.note else []
    if row.defaults_differ and not note:
        note = [paragraph(word("defaults", language))]
    target = side(row.target)
    if row.expression:  # The value is always given, so the default is beside the point.
        target = [
            paragraph(code(f"{', '.join(name for name, _ in row.target)} = {row.expression}"))
        ]
    return table_row([side(row.source), target, note])
