"""Swap placeholders for what the check step found, just before a page is written."""

from __future__ import annotations

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..examples.model import ExampleRequest, ExampleResult
from ..findings import Finding
from ..mappings.model import IndexRequest, MappingRequest
from . import tables
from .pages import REQUEST
from .state import Build, current_build


class FillPlaceholders(SphinxPostTransform):
    # Before references are resolved, since tables and notes hold some.
    default_priority = 7

    def run(self, **kwargs: Any) -> None:
        build = current_build(self.env)
        if build is None:
            return
        for node in [n for n in self.document.findall(nodes.Element) if REQUEST in n.attributes]:
            request = node.attributes.pop(REQUEST)
            build.written.note(request.place.page)
            self._fill(node, request, build)

    def _fill(self, node: nodes.Element, request: object, build: Build) -> None:
        results, builder = build.results, build.builder
        if isinstance(request, ExampleRequest):
            _fill_example(node, results.examples[request])
        elif isinstance(request, MappingRequest):
            notes = node.pop(0).children
            node[:0] = tables.mapping_nodes(request, results.mappings[request], notes, builder)
        elif isinstance(request, IndexRequest):
            node += tables.index_nodes(request, results.indexes[request], builder)
        elif isinstance(request, Finding):
            _remove(node)


def _fill_example(block: nodes.Element, result: ExampleResult) -> None:
    ranges = block.attributes.pop("copyfrom_emphasized", [])
    if result.code is None:
        _remove(block.parent if block.parent.get("literal_block") else block)
        return
    # Sphinx highlights a block only if its text equals its raw source.
    block.rawsource, block[:] = result.code, [nodes.Text(result.code)]
    block["language"] = result.language if _can_highlight(result.language) else "text"
    length = result.code.count("\n") + 1
    lines = [n for first, last in ranges for n in range(first, min(last or length, length) + 1)]
    if lines:
        block["highlight_args"]["hl_lines"] = lines


def _can_highlight(language: str) -> bool:
    """A docstring's choice of language must not become a warning about the page."""
    from pygments.lexers import find_lexer_class_by_name
    from pygments.util import ClassNotFound

    try:
        return language in ("python", "pycon") or bool(find_lexer_class_by_name(language))
    except ClassNotFound:
        return False


def _remove(node: nodes.Element) -> None:
    """Leave nothing to see, but keep what links point at."""
    node.parent.replace(node, [nodes.target(ids=node["ids"])] if node["ids"] else [])


def allow_unresolved(app: Sphinx, domain: object, node: addnodes.pending_xref) -> bool | None:
    return True if node.get(tables.OPTIONAL) else None
