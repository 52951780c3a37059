"""Read the tables of a doctree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...model.tables import Table, TableCell
from ..nodes import walk
from . import sources


def tables_in(env: BuildEnvironment, elements: Sequence[nodes.Element]) -> Iterator[Table]:
    """Yield each table that has no merged cells. Those would put text under a wrong heading."""
    for group in (node for node in elements if isinstance(node, nodes.tgroup)):
        parts = (part for part in group.children if isinstance(part, nodes.thead | nodes.tbody))
        rows = [row for part in parts for row in part.children]
        if len({len(row.children) for row in rows}) == 1:
            cells = (tuple(_cell(env, entry) for entry in row.children) for row in rows)
            yield Table(tuple(cells), sources.context_of(group.parent, None).skip)


def _cell(env: BuildEnvironment, entry: nodes.Node) -> TableCell:
    assert isinstance(entry, nodes.Element)
    inside = walk(entry)
    located = next((node for node in (*inside, *sources.ancestry(entry)) if node.line), entry)
    code = (
        node.parent["reftarget"] if _is_python_reference(node.parent) else node.astext()
        for node in inside
        if isinstance(node, nodes.literal | nodes.title_reference)
    )
    place = sources.place_of(env, located.source, located.line)
    return TableCell(place, entry.astext(), tuple(code))


def _is_python_reference(node: nodes.Element) -> bool:
    return isinstance(node, addnodes.pending_xref) and node.get("refdomain") == "py"
