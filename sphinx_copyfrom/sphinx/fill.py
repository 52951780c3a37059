"""Swap placeholders for what the check step found, just before a page is written."""

from __future__ import annotations

from typing import Any

from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..model.findings import Finding
from .nodes import OPTIONAL, remove, walk
from .records import REQUEST
from .state import current_build


class FillPlaceholders(SphinxPostTransform):
    # Before references are resolved, since tables and notes hold some.
    default_priority = 7

    def run(self, **kwargs: Any) -> None:
        build = current_build(self.env)
        if build is None:
            return
        for node in [n for n in walk(self.document) if REQUEST in n.attributes]:
            request = node.attributes.pop(REQUEST)
            build.written.note(request.place.page)
            if isinstance(request, Finding):
                remove(node)
            else:
                check = build.results.checks.of(request)
                check.fill(node, request, build.results.of[request], build.builder)


def allow_unresolved(app: Sphinx, domain: object, node: addnodes.pending_xref) -> bool | None:
    return True if node.get(OPTIONAL) else None
