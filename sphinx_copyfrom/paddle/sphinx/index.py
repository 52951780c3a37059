"""Expand the macro rows of the site's mapping index, and give each row its outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.transforms.post_transforms import SphinxPostTransform

from ...model.findings import Place
from ...porting.index.model import IndexItem, IndexRequest, IndexResult
from ...porting.model.labels import word
from ...porting.sphinx.index_table import CATEGORY, category_of, link_to
from ...sphinx import records
from ...sphinx.nodes import BOX_CLASS, PLACE, code, paragraph, table, table_row, walk
from ...sphinx.state import builds
from ..index_page import COLUMNS, MACRO, MISSING, is_checked_row, read_rows
from ..missing import MissingApi
from .text import lines_as_written

#: The node attribute that holds a row's requests.
_REQUESTS = "copyfrom_row"


def read(app: Sphinx, doctree: nodes.document) -> None:
    """Record the requests of the index rows, and attach each request to its row's node."""
    env = app.env
    path = str(env.doc2path(env.docname))
    if not path.lower().endswith(".md"):
        return
    rows = read_rows(Place(env.docname, path, 1), lines_as_written(env))
    for request in (request for row in rows for request in row):
        records.ask(env, request)
    if not rows:
        return
    for raw in [node for node in doctree.findall(nodes.raw) if node.astext().startswith("<table")]:
        if MACRO.search(raw.astext()) or MISSING in raw.astext():
            raw.replace_self(_from_html(raw.astext()))
    shown = [row for row in doctree.findall(nodes.row) if is_checked_row([c.astext() for c in row])]
    # A parser without tables leaves the rows as text. The rows are checked all the same.
    if len(shown) != len(rows):
        return
    for row, requests in zip(shown, rows, strict=True):
        row[_REQUESTS], row[PLACE] = requests, requests[0].place
        whole = row.parent.parent.parent
        whole["classes"] = list(dict.fromkeys([*whole["classes"], "copyfrom-index"]))


def _from_html(html: str) -> nodes.Node:
    """Convert an HTML table from sphinx_markdown_tables to nodes, whose rows can be filled."""
    from bs4 import BeautifulSoup, Tag

    def inline(part: Any) -> nodes.Node:
        if not isinstance(part, Tag):
            return nodes.Text(str(part))
        if part.name == "a":
            return nodes.reference("", "", *map(inline, part.children), refuri=part.get("href", ""))
        return code(part.get_text()) if part.name == "code" else nodes.Text(part.get_text())

    soup = BeautifulSoup(html, "html.parser")
    headings = [node.get_text() for node in soup.select("th")]
    rows = (
        table_row([paragraph(*map(inline, cell.children))] for cell in row.select("td"))
        for row in soup.select("tbody tr")
    )
    return table(headings, [1] + [3] * (len(headings) - 1), rows)


class ExpandRows(SphinxPostTransform):
    """Replaces each macro row with the rows that it stands for, and adds the outcomes."""

    default_priority = 6  # Before the placeholders of directives.

    def run(self, **kwargs: Any) -> None:
        build = builds.get(self.env)
        if build is None:
            return
        for body in [node for node in walk(self.document) if isinstance(node, nodes.tbody)]:
            rows: list[nodes.Node] = []
            for row in body.children:
                assert isinstance(row, nodes.row)
                made = [row]
                for request in row.attributes.pop(_REQUESTS, ()):
                    build.written.note(request.place.page)
                    result: Any = build.report.results.of.get(request)
                    if isinstance(request, IndexRequest | IndexItem):
                        found = enumerate(_rows(request, result, build.builder), len(rows) + 1)
                        made = [_numbered(number, cells) for number, cells in found]
                    elif isinstance(request, MissingApi) and result.remark:
                        remark = paragraph(result.remark, classes=["copyfrom-checked"])
                        cast(nodes.entry, made[0][-1]).insert(0, remark)
                rows += _with_boxes(made, row)
            # LaTeX cannot write a table with no rows.
            body[:] = rows or [table_row([] for _ in range(COLUMNS))]


def _with_boxes(made: list[nodes.row], macro: nodes.row) -> list[nodes.row]:
    """Return the rows made from a macro. The first takes over the boxes of the macro's findings."""
    boxes = [node for node in macro.findall(nodes.admonition) if BOX_CLASS in node["classes"]]
    if not boxes or made == [macro]:
        return made
    if not made:
        return [macro]
    cast(nodes.entry, made[0][-1]).extend(boxes)
    return made


_Cell = list[nodes.Node | str]


def _numbered(number: int, rest: list[_Cell]) -> nodes.row:
    texts = [paragraph(str(number)), *(paragraph(*cell) for cell in rest)]
    texts[3]["classes"].append(CATEGORY)
    return table_row([text] for text in texts)


def _api(name: str, url: str) -> _Cell:
    if re.match("https?://", url):
        return [nodes.reference("", "", code(name), refuri=url)]
    return [code(name)]


def _rows(
    request: IndexRequest | IndexItem, result: IndexResult, builder: Builder
) -> Iterator[list[_Cell]]:
    if isinstance(request, IndexItem) and not result.listed:
        yield [_api(request.name, request.url), [], [request.label], [request.remark]]
    for listed in result.listed:
        mapping, name = listed.mapping, listed.mapping.source
        remark: _Cell = [link_to(builder, request.place.page, mapping, word("details", "zh"))]
        if isinstance(request, IndexItem):
            name, remark = request.name, [code(name), " 别名，", *remark]
        # The page's own table has five columns, so the outcome shares the last one.
        outcome = listed.outcome.chinese
        remark[:0] = [nodes.inline(outcome, outcome, classes=["copyfrom-checked"]), "，"]
        target = _api(mapping.target, mapping.url(1)) if mapping.target else []
        for side in mapping.further:
            target += [" + ", code(side)]
        yield [_api(name, mapping.url(0)), target, [category_of(listed, "zh")], remark]
