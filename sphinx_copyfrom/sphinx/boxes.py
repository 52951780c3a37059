"""Draw a box for each finding at its place in a preview."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from docutils import nodes
from jinja2 import TemplateSyntaxError
from sphinx import addnodes
from sphinx.builders import Builder
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..core import mirror
from ..core.text import printable
from ..engine import installed
from ..model.edits import TextFiles
from ..model.findings import Finding
from ..report import fixable
from .nodes import BOX_CLASS, PLACE, code, paragraph, preformatted
from .read.docstrings import is_source, name_of
from .read.sources import ancestry
from .records import REQUEST
from .state import Box, builds

#: The nodes whose children are blocks, so that a box can stand among them.
_FLOWS = (
    *(nodes.section, nodes.document, nodes.list_item, nodes.block_quote, addnodes.desc_content),
    *(nodes.entry, nodes.definition, nodes.field_body, nodes.Admonition, nodes.footnote),
)


class _Anchor(NamedTuple):
    """A node that a box may follow."""

    path: str
    #: The node's first and last line.
    line: int
    last: int
    node: nodes.Element
    #: Whether the node stands for a marker or directive that has no text of its own yet.
    is_placeholder: bool = False


class DrawBoxes(SphinxPostTransform):
    """Inserts the boxes into a page that is about to be written."""

    # Run before placeholders are filled, which removes the placeholder of a missing example.
    default_priority = 5

    def run(self, **kwargs: Any) -> None:
        build = builds.get(self.env)
        if not build or not build.boxes:
            return
        for page, tree in pages_in(self.document, self.env.docname).items():
            anchors = (
                list(_anchors(tree, build.report.files.project)) if page in build.boxes else []
            )
            entries = {name_of(node): node.parent for node in tree.findall(addnodes.desc_signature)}
            # In reverse, since each box goes right after its anchor.
            for box in reversed(build.boxes.get(page, [])):
                anchor = _anchor(box.finding, anchors, entries)
                marker = _marker(box.finding, anchor, build.report.files)
                node = _shown(anchor.node, build.builder) if anchor else None
                _insert(_drawn(box, marker), node, tree)


def pages_in(doctree: nodes.document, docname: str) -> dict[str, nodes.Element]:
    """Return the tree of each page in a doctree. In singlehtml one doctree holds all pages."""
    inlined = {tree["docname"]: tree for tree in doctree.findall(addnodes.start_of_file)}
    return {docname: doctree, **inlined}


def _anchors(tree: nodes.Element, project: Path | None) -> Iterator[_Anchor]:
    """Yield the nodes whose file and line are known."""

    @cache
    def source(path: str) -> str:
        """Return a path as the place of a finding gives it."""
        return installed.source_of(mirror.original(os.path.abspath(path)), project)

    for node in tree.findall(nodes.Element):
        request = node.get(REQUEST)
        if place := request.place if request else node.get(PLACE):
            is_placeholder = bool(request) and not node.astext()
            yield _Anchor(
                source(place.path), place.line, place.last or place.line, node, is_placeholder
            )
        elif isinstance(node.parent, _FLOWS) and not isinstance(node, nodes.section):
            located = node[0] if isinstance(node, addnodes.desc) else node
            if located.source and located.line and not is_source(located.source):
                yield _Anchor(source(located.source), located.line, located.line, node)


def _anchor(
    finding: Finding, anchors: list[_Anchor], entries: Mapping[str, nodes.Element]
) -> _Anchor | None:
    """Return the node that holds a finding's line, or its object's entry, or the node above."""
    place = finding.place
    above = [
        anchor for anchor in anchors if anchor.path == place.path and anchor.line <= place.line
    ]
    holding = [anchor for anchor in above if place.line <= anchor.last]
    entry = entries.get(finding.ref) if place.path.endswith((".py", ".pyi")) else None
    if entry:  # Several entries may show one docstring.
        holding = [anchor for anchor in holding if entry in ancestry(anchor.node)]
        if not holding:
            return _Anchor(place.path, place.line, place.line, entry)
    # Of the nodes that start at one line, the last is the innermost.
    return max(reversed(holding or above), key=lambda anchor: anchor.line, default=None)


def _shown(node: nodes.Element, builder: Builder) -> nodes.Element:
    """Return the node, or else its outermost ancestor that this builder may leave out."""
    for ancestor in reversed(list(ancestry(node))):
        if ancestor.tagname == "ifconfig":
            return ancestor
        with contextlib.suppress(ValueError, TemplateSyntaxError):  # Sphinx warns of a wrong one.
            if isinstance(ancestor, addnodes.only) and not builder.tags.eval_condition(
                ancestor["expr"]
            ):
                return ancestor
    return node


def _marker(finding: Finding, anchor: _Anchor | None, files: TextFiles) -> str:
    """Return the marker's line as the author wrote it, if the page does not show it, or ""."""
    place = finding.place
    is_hidden = anchor and anchor.is_placeholder and anchor.line == place.line
    file = files.get(place.path) if is_hidden else None
    return "".join(file.lines[place.line - 1 : place.line]).strip() if file else ""


def _insert(box: nodes.Node, anchor: nodes.Element | None, tree: nodes.Element) -> None:
    """Put a box into the entry or the row of its anchor, or else after the anchor's block."""
    for node in ancestry(anchor) if anchor is not None else ():
        if isinstance(node, addnodes.desc | nodes.definition_list_item):
            cast(nodes.Element, node[-1]).insert(0, box)
        elif isinstance(node, nodes.row):
            cast(nodes.Element, node[-1]).append(box)
        elif isinstance(node.parent, _FLOWS) and not isinstance(node.parent, addnodes.desc):
            holder = cast(nodes.Element, node.parent)
            holder.insert(holder.index(node) + 1, box)
        else:
            continue
        return
    tree.insert(0, box)


def _drawn(box: Box, marker: str) -> nodes.admonition:
    finding = box.finding
    title = f"copyfrom.{finding.kind}" + ("" if box.status == "new" else f" ({box.status})")
    parts: list[nodes.Node] = [nodes.title(title, title), preformatted(printable(finding.message))]
    if marker:
        parts.insert(1, paragraph(code(printable(marker))))
    if box.advice:
        advice = printable(box.advice).replace("`", "")
        edits = "\n…\n".join(map(fixable.as_diff, finding.edits))
        parts += [paragraph(advice), preformatted(printable(edits), "diff")]
    classes = ["error" if box.status == "new" else "warning", BOX_CLASS]
    return nodes.admonition("", *parts, classes=classes, ids=[box.id])
