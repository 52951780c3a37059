"""In a preview, a box for each finding at its place."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import docutils
from docutils import nodes
from sphinx import addnodes
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..core import mirror
from ..core.text import printable
from ..engine import installed
from ..model.edits import TextFiles
from ..model.findings import Finding
from ..report import fixable
from .nodes import PLACE, code, paragraph, preformatted
from .records import REQUEST
from .state import Box, current_build

_FLOWS = (nodes.section, nodes.document, nodes.list_item, nodes.block_quote, addnodes.desc_content)


class _Anchor(NamedTuple):
    """A block that a box may follow."""

    path: str
    line: int
    node: nodes.Element
    #: Whether it stands for a marker or directive that has no text of its own yet.
    is_placeholder: bool = False


class DrawBoxes(SphinxPostTransform):
    # Before placeholders are filled, since that of a missing example is then removed.
    default_priority = 5

    def run(self, **kwargs: Any) -> None:
        build = current_build(self.env)
        if not build or not build.boxes:
            return
        for page, tree in pages_in(self.document, self.env.docname).items():
            anchors = list(_anchors(tree, build.files.project)) if page in build.boxes else []
            # In reverse, since each box goes right after its anchor.
            for box in reversed(build.boxes.get(page, [])):
                anchor = _anchor(box.finding, anchors)
                marker = _marker(box.finding, anchor, build.files)
                _insert(_drawn(box, marker), anchor.node if anchor else None, tree)


def pages_in(doctree: nodes.document, docname: str) -> dict[str, nodes.Element]:
    """In singlehtml one tree holds all the pages."""
    inlined = {tree["docname"]: tree for tree in doctree.findall(addnodes.start_of_file)}
    return {docname: doctree, **inlined}


def _anchors(tree: nodes.Element, project: Path | None) -> Iterator[_Anchor]:
    @cache
    def source(path: str) -> str:
        """As in a finding's place."""
        return installed.source_of(mirror.original(os.path.abspath(path)), project)

    for node in tree.findall(nodes.Element):
        request = None if isinstance(node, nodes.row) else node.get(REQUEST)
        if place := request.place if request else node.get(PLACE):
            block = node.parent if node.parent.get("literal_block") else node
            yield _Anchor(source(place.path), place.line, block, not node.astext())
        elif isinstance(node.parent, _FLOWS) and not isinstance(node, nodes.section):
            located = node[0] if isinstance(node, addnodes.desc) else node
            if located.source and (line := located.line):
                if isinstance(node, nodes.doctest_block) and docutils.__version_info__ < (0, 22):
                    line -= node.astext().count("\n")  # It gave the last line.
                yield _Anchor(source(located.source), line, node)


def _anchor(finding: Finding, anchors: list[_Anchor]) -> _Anchor | None:
    place = finding.place
    above = [each for each in anchors if each.path == place.path and each.line <= place.line]
    return max(reversed(above), key=lambda anchor: anchor.line, default=None)


def _marker(finding: Finding, anchor: _Anchor | None, files: TextFiles) -> str:
    """The line that the author wrote, where the page shows something else for it, or nothing."""
    place = finding.place
    is_hidden = anchor and anchor.is_placeholder and anchor.line == place.line
    file = files.get(place.path) if is_hidden else None
    return "".join(file.lines[place.line - 1 : place.line]).strip() if file else ""


def _insert(box: nodes.Node, anchor: nodes.Node | None, tree: nodes.Element) -> None:
    if isinstance(anchor, addnodes.desc_signature):
        anchor = anchor.parent
    if isinstance(anchor, addnodes.desc):
        content = anchor[-1]
        assert isinstance(content, addnodes.desc_content)
        content.insert(0, box)
    elif anchor:
        anchor.parent.insert(anchor.parent.index(anchor) + 1, box)
    else:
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
    classes = ["error" if box.status == "new" else "warning", "copyfrom-finding"]
    return nodes.admonition("", *parts, classes=classes, ids=[box.id])
