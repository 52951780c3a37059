"""The directive ``copyfrom-skip``: leave the next block, or the rest of the page, unchecked."""

from __future__ import annotations

from typing import Any, ClassVar, cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...model.findings import Finding, MalformedError, Place
from ...readers.markdown import html
from ...readers.markers import dangling_skip
from .. import records
from ..directive import BaseDirective, noted_directives
from . import markdown, sources

_ASKED = "copyfrom_skip"
_BLOCKS = (nodes.literal_block, nodes.doctest_block, addnodes.desc)


class CopyfromSkip(BaseDirective):
    """Leaves a mark in the doctree, from which ``mark_covered`` finds the skipped nodes."""

    readers: ClassVar[dict[str, Any]] = {"rest": str}

    def build(self) -> list[nodes.Node]:
        if any(line.strip() for line in self.content):
            self.fault(
                "copyfrom-skip takes no content: it covers the block that follows it.\n"
                "End the indentation of that block.",
                "content",
            )
            return self.parse_content_to_nodes()
        if not self.argument:
            raise MalformedError(
                "copyfrom-skip needs a reason, which the report shows.\n"
                "Expected '.. copyfrom-skip:: shows the 1.x API'."
            )
        mark = nodes.comment()
        mark[_ASKED] = (self.place, self.argument, "rest" in self.options)
        self.env.current_document[_ASKED] = True
        return [mark]


def mark_covered(app: Sphinx, doctree: nodes.document) -> None:
    """Give each covered node its reason, before the document is made."""
    env = app.env
    if not (
        env.current_document.get(_ASKED) or "copyfrom-skip" in sources.source_text(env).lower()
    ):
        return
    noted = {id(node) for _, node in noted_directives(env)}
    of_other_blocks = (
        markdown.reader_of(env).skips_unknown_to_myst if markdown.is_markdown(env) else ()
    )
    pending_skip, reason_for_rest = None, ""
    for node in list(doctree.findall(nodes.Element)):
        if asked := _asked_by(env, node):
            place, reason, is_rest = asked
            if place in of_other_blocks:
                pending_skip = None
                continue
            if is_rest:
                pending_skip, reason_for_rest = None, reason
            else:
                pending_skip = place, reason
        elif pending_skip and (_can_be_skipped(node) or id(node) in noted):
            for inner in node.findall(nodes.Element):
                inner[records.SKIPPED] = pending_skip[1]
            pending_skip = None
        elif reason_for_rest:
            node.setdefault(records.SKIPPED, reason_for_rest)
    if pending_skip:
        records.ask(env, dangling_skip(*pending_skip))


def _asked_by(env: BuildEnvironment, node: nodes.Element) -> tuple[Place, str, bool] | None:
    """Return the place, the reason and the reach of a directive or a comment that skips."""
    if _ASKED in node.attributes:
        node.parent.remove(node)
        return cast("tuple[Place, str, bool]", node[_ASKED])
    if (
        isinstance(node, nodes.raw)
        and not isinstance(node.parent, nodes.paragraph)
        and (comment := html.skip_comment(node.astext()))
    ):
        return sources.place_of(env, node.source, node.line), *comment
    return None


def _can_be_skipped(node: nodes.Element) -> bool:
    request = node.get(records.REQUEST)
    # sphinx.ext.doctest keeps its hidden blocks as comments.
    is_block = isinstance(node, _BLOCKS) or "testnodetype" in node.attributes
    return is_block or (request is not None and not isinstance(request, Finding))
