"""The directives of a porting guide, and how their results are drawn into a page."""

from __future__ import annotations

from collections.abc import Iterable

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder

from ...sphinx.extension import add_renderer
from ...sphinx.state import Renderer
from ..index.model import IndexRequest, IndexResult
from ..model.conversion import ConversionRequest, ConversionResult
from ..model.labels import with_release
from ..model.mapping import MappingRequest
from ..model.result import MappingResult
from .conversion import ApiConversion
from .index import ApiMappingIndex
from .mapping import ApiMapping


def setup(app: Sphinx) -> None:
    app.add_directive("api-mapping", ApiMapping)
    app.add_directive("api-conversion", ApiConversion)
    app.add_directive("api-mapping-index", ApiMappingIndex)
    for renderer in (_MappingRenderer(), _ConversionRenderer(), _IndexRenderer()):
        add_renderer(app, renderer)


class _MappingRenderer(Renderer):
    request_types = (MappingRequest,)

    def fill(
        self, node: nodes.Element, request: MappingRequest, result: MappingResult, builder: Builder
    ) -> None:
        from .mapping_table import mapping_nodes, outcome_line

        if request.handwritten:
            line = outcome_line(request, result, request.handwritten.language)
            if not request.is_first:
                line.insert(0, nodes.Text(f"{request.ref}: "))
            node += line
        else:
            node[:0] = mapping_nodes(request, result, node.pop(0).children, builder)

    def assets(self, request: MappingRequest) -> Iterable[str]:
        return ("copyfrom.css",)


class _ConversionRenderer(Renderer):
    request_types = (ConversionRequest,)

    def fill(
        self,
        node: nodes.Element,
        request: ConversionRequest,
        result: ConversionResult,
        builder: Builder,
    ) -> None:
        releases = dict(zip(request.libraries, result.releases, strict=False))
        for heading in node.findall(nodes.strong):
            if release := releases.get(heading.astext()):
                heading[:] = [nodes.Text(with_release(heading.astext(), release))]

    def assets(self, request: ConversionRequest) -> Iterable[str]:
        return ("copyfrom.css",)


class _IndexRenderer(Renderer):
    request_types = (IndexRequest,)

    def fill(
        self, node: nodes.Element, request: IndexRequest, result: IndexResult, builder: Builder
    ) -> None:
        from .index_table import index_nodes

        node += index_nodes(request, result, builder)

    def assets(self, request: IndexRequest) -> Iterable[str]:
        return ("copyfrom.css", "copyfrom.js")
