"""Read PaddlePaddle's page formats in a Sphinx build."""

from __future__ import annotations

from docutils import nodes
from sphinx.addnodes import desc_signature
from sphinx.application import Sphinx

from ...model.findings import Place
from ...porting.model.mapping import MappingRequest
from ...sphinx import records
from ..aliases import read_aliases
from ..mapping_page import read_page
from . import index
from .text import keep_text, lines_as_written


def setup(app: Sphinx) -> None:
    app.connect("source-read", keep_text, priority=1)
    app.connect("doctree-read", _read_mapping, priority=400)
    app.connect("doctree-read", _read_aliases)
    app.connect("doctree-read", index.read)
    app.add_post_transform(index.ExpandRows)


def _read_mapping(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    requests = read_page(env.docname, str(env.doc2path(env.docname)), lines_as_written(env))
    outcomes = []
    for request in requests:
        if isinstance(request, MappingRequest):
            outcomes.append(nodes.container("", **{records.REQUEST: request}))
        else:
            records.ask(env, request)
    if outcomes:
        title = doctree.next_node(nodes.title)
        holder, index = (title.parent, 1) if title else (doctree, 0)
        holder.insert(index, outcomes)
        # The page's fences are signatures and conversions, which other checks must not take for
        # code.
        for block in list(doctree.findall(nodes.literal_block)):
            side = nodes.container(classes=["copyfrom-side"])
            block.parent.replace(block, side)
            side += block
            block[records.TAKEN] = True


def _read_aliases(app: Sphinx, doctree: nodes.document) -> None:
    env, lines = app.env, lines_as_written(app.env)
    if app.config.copyfrom_check_signatures:
        top = Place(env.docname, str(env.doc2path(env.docname)), 1)
        # A copyfrom-skip before a signature covers what the page says of its parameters.
        signatures = {node.get("fullname"): node for node in doctree.findall(desc_signature)}
        for request in read_aliases(top, lines):
            records.ask(env, request, signatures.get(request.keyword.api))
