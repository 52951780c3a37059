"""``copyfrom-skip``: leave the next block, or the rest of the page, unchecked."""

from __future__ import annotations

from typing import Any, ClassVar

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from ...model.findings import Finding, MalformedError, Problem
from ...model.kinds import SYNTAX
from .. import records
from ..directive import Directive

_ASKED = "copyfrom_skip"
_BLOCKS = (nodes.literal_block, nodes.doctest_block, addnodes.desc)


class CopyfromSkip(Directive):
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
    """Runs before the checks look at the page, so that ``records.why_skipped`` can tell them."""
    if not app.env.current_document.get(_ASKED):
        return
    waiting, rest = None, ""
    for node in list(doctree.findall(nodes.Element)):
        if _ASKED in node.attributes:
            place, reason, is_rest = node[_ASKED]
            waiting, rest = (None, reason) if is_rest else ((place, reason), rest)
            node.parent.remove(node)
        elif waiting and _can_be_skipped(node):
            for inner in node.findall(nodes.Element):
                inner[records.SKIPPED] = waiting[1]
            waiting = None
        elif rest:
            node.setdefault(records.SKIPPED, rest)
    if waiting:
        message = "No block, signature or mapping follows this copyfrom-skip.\nRemove it."
        records.ask(app.env, Finding(waiting[0], waiting[1], Problem(SYNTAX, message, "skip")))


def _can_be_skipped(node: nodes.Element) -> bool:
    request = node.get(records.REQUEST)
    # sphinx.ext.doctest keeps its hidden blocks as comments.
    is_block = isinstance(node, _BLOCKS) or "testnodetype" in node.attributes
    return is_block or (request is not None and not isinstance(request, Finding))
