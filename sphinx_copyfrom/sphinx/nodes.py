"""Make and walk ordinary docutils nodes, which every builder and theme can show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from docutils import nodes
from sphinx import addnodes

#: Marks a cross-reference that may stay unresolved without a warning.
OPTIONAL = "copyfrom_optional"
#: Gives the ``Place`` of a node that carries no request, so that a preview's box can follow it.
PLACE = "copyfrom_place"
#: The class of such a box.
BOX_CLASS = "copyfrom-finding"
NOTHING = "—"

Cell = Sequence[nodes.Node]


def code(text: str, *classes: str) -> nodes.literal:
    return nodes.literal(text, text, classes=list(classes))


def preformatted(text: str, language: str = "text") -> nodes.literal_block:
    return nodes.literal_block(text, text, language=language, force=True)


def paragraph(*children: nodes.Node | str, classes: Sequence[str] = ()) -> nodes.paragraph:
    inline = (nodes.Text(c) if isinstance(c, str) else c for c in children)
    return nodes.paragraph("", "", *inline, classes=list(classes))


def table_row(cells: Iterable[Cell]) -> nodes.row:
    return nodes.row("", *(nodes.entry("", *cell) for cell in cells))


def api_link(name: str, page: str) -> addnodes.pending_xref:
    """Return a link to a Python object, which stays plain code if no page describes the object."""
    options = {"refdomain": "py", "reftype": "obj", "reftarget": name, "refdoc": page}
    return addnodes.pending_xref("", code(name), **options, refexplicit=True, **{OPTIONAL: True})


def table(headings: Sequence[str], widths: Sequence[int], rows: Iterable[nodes.row]) -> nodes.Node:
    group = nodes.tgroup("", *(nodes.colspec(colwidth=w) for w in widths), cols=len(widths))
    group += nodes.thead("", table_row([paragraph(text)] for text in headings))
    group += nodes.tbody("", *rows)
    # LaTeX needs both classes to wrap cells and to break a long table across pages.
    whole = nodes.table("", group, classes=["colwidths-given", "longtable"])
    return nodes.container("", whole, classes=["copyfrom-table"])


def remove(node: nodes.Element) -> None:
    """Remove a node, but keep its ids so that links to it still work."""
    node.parent.replace(node, [nodes.target(ids=node["ids"])] if node["ids"] else [])


def walk(root: nodes.Element) -> list[nodes.Element]:
    """Return all elements in document order.

    This is faster than ``findall``, which passes each node through a generator for every ancestor.
    """
    found, element = [], nodes.Element
    stack: list[nodes.Node] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, element):
            found.append(node)
            stack += node.children[::-1]
    return found
