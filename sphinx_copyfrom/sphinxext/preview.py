"""What a preview build adds to pages: a box for each finding, and a banner on changed pages."""

from __future__ import annotations

import os
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..core.findings import Finding
from ..core.text import printable
from ..core.words import Phrase
from ..pages.records import REQUEST
from .assets import writes_html
from .state import current_build

_PREVIEW = Phrase("Preview", "预览")
_BANNERS = {
    "added": Phrase("This page is new in this preview.", "本页是此预览中新增的页面。"),
    "source": Phrase("This page is edited in this preview.", "本页在此预览中有改动。"),
    "library": Phrase(
        "This page differs in this preview, because what it takes from the library has changed.",
        "本页在此预览中因库的变化而有改动。",
    ),
}
_FLOWS = (nodes.section, nodes.document, nodes.list_item, nodes.block_quote, addnodes.desc_content)


class DrawBoxes(SphinxPostTransform):
    # Before placeholders are filled, since that of a missing example is then removed.
    default_priority = 5

    def run(self, **kwargs: Any) -> None:
        build = current_build(self.env)
        if not build or not build.boxes:
            return
        for page, tree in _pages_in(self.document, self.env.docname).items():
            anchors = _anchors(tree) if page in build.boxes else []
            # In reverse, since each box goes right after its anchor.
            for finding in reversed(build.boxes.get(page, [])):
                _insert(_box(finding), _anchor(finding, anchors), tree)


def _pages_in(doctree: nodes.document, docname: str) -> dict[str, nodes.Element]:
    """In singlehtml one tree holds all the pages."""
    inlined = {tree["docname"]: tree for tree in doctree.findall(addnodes.start_of_file)}
    return {docname: doctree, **inlined}


def _anchors(tree: nodes.Element) -> list[tuple[str, int, nodes.Element]]:
    """The blocks that a box may follow, with their files and lines."""
    anchors = []
    for node in tree.findall(nodes.Element):
        if REQUEST in node.attributes and not isinstance(node, nodes.row):
            place = node[REQUEST].place
            block = node.parent if node.parent.get("literal_block") else node
            anchors.append((place.path, place.line, block))
        elif isinstance(node.parent, _FLOWS) and not isinstance(node, nodes.section):
            located = node[0] if isinstance(node, addnodes.desc) else node
            if located.source and located.line:
                anchors.append((os.path.abspath(located.source), located.line, node))
    return anchors


def _anchor(finding: Finding, anchors: list[tuple[str, int, nodes.Element]]) -> nodes.Node | None:
    place = finding.place
    above = [
        (line, node) for path, line, node in anchors if path == place.path and line <= place.line
    ]
    return max(reversed(above), key=lambda anchor: anchor[0])[1] if above else None


def _insert(box: nodes.Node, anchor: nodes.Node | None, tree: nodes.Element) -> None:
    if isinstance(anchor, addnodes.desc):
        content = anchor[-1]
        assert isinstance(content, addnodes.desc_content)
        content.insert(0, box)
    elif anchor:
        anchor.parent.insert(anchor.parent.index(anchor) + 1, box)
    else:
        tree.insert(0, box)


def _box(finding: Finding) -> nodes.admonition:
    title = f"copyfrom.{finding.kind}" + (" (known)" if finding.known else "")
    message = printable(finding.message)
    return nodes.admonition(
        "",
        nodes.title(title, title),
        nodes.literal_block(message, message, language="text"),
        classes=["warning" if finding.known else "error", "copyfrom-finding"],
    )


def add_banner(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    build = current_build(app.env)
    if not (build and build.settings.preview_url and build.changes and writes_html(app.builder)):
        return
    for page, tree in _pages_in(doctree, docname).items():
        if page in build.changes:
            title, text = (
                k.said_in(app.config.language) for k in (_PREVIEW, _BANNERS[build.changes[page]])
            )
            parts = nodes.title(title, title), nodes.paragraph(text, text)
            tree.insert(0, nodes.admonition("", *parts, classes=["note", "copyfrom-banner"]))
