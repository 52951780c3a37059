"""Swap placeholders for what the check step found, just before a page is written."""

from __future__ import annotations

from typing import Any

from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..model.findings import Finding
from .nodes import OPTIONAL, PLACE, remove, walk
from .records import REQUEST
from .state import builds


class FillPlaceholders(SphinxPostTransform):
    """Has each placeholder filled by the renderer of its request."""

    # Run before references are resolved, since tables and notes hold some.
    default_priority = 7

    def run(self, **kwargs: Any) -> None:
        build = builds.get(self.env)
        if build is None:
            return
        for node in walk(self.document):
            node.attributes.pop(PLACE, None)
            if REQUEST not in node.attributes:
                continue
            request = node.attributes.pop(REQUEST)
            build.written.note(request.place.page)
            if isinstance(request, Finding):
                remove(node)
            elif renderer := build.renderers.get(type(request)):
                renderer.fill(node, request, build.report.results.of[request], build.builder)


def allow_unresolved(app: Sphinx, domain: object, node: addnodes.pending_xref) -> bool | None:
    """Silence Sphinx's warning about an unresolved link that is marked as optional."""
    return True if node.get(OPTIONAL) else None
