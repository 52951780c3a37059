"""Fill the macro rows and the empty tables of the site's index, and give each row its outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.transforms.post_transforms import SphinxPostTransform

from ...model.document import Request
from ...model.findings import Place
from ...porting.index.model import IndexItem, IndexRequest, IndexResult
from ...porting.model.labels import word
from ...porting.sphinx.index_table import CATEGORY, category_of, link_to
from ...sphinx import records
from ...sphinx.nodes import BOX_CLASS, PLACE, code, paragraph, table, table_row, walk
from ...sphinx.state import builds
from ..index_page import (
    COLUMNS,
    is_checked_row,
    is_macro,
    is_of_a_category,
    may_be_index,
    read_index,
)
from ..index_tables import WrittenRow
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
    index = read_index(Place(env.docname, path, 1), lines_as_written(env))
    for request in index.requests:
        records.ask(env, request)
    if not index.requests:
        return
    for raw in [node for node in doctree.findall(nodes.raw) if node.astext().startswith("<table")]:
        if may_be_index(raw.astext()):
            raw.replace_self(_from_html(raw.astext()))
    shown, empty = [], []
    for group in doctree.findall(nodes.tgroup):
        header, *rows = group.findall(nodes.row)
        checked = [row for row in rows if is_checked_row(_texts(header), _texts(row))]
        shown += checked
        empty += [group] if is_of_a_category(_texts(header)) and not checked else []
    # A parser without tables leaves the rows as text. The rows are checked all the same.
    if (len(shown), len(empty)) != (len(index.rows), len(index.empty_tables)):
        return
    for group in empty:
        shown.append(table_row([paragraph("")] for _ in range(COLUMNS)))
        group[:] = [part for part in group.children if not isinstance(part, nodes.tbody)]
        group += nodes.tbody("", shown[-1])
    for row, requests in zip(shown, [*index.rows, *index.empty_tables], strict=True):
        if requests:
            row[_REQUESTS], row[PLACE] = requests, requests[0].place
        whole = row.parent.parent.parent
        whole["classes"] = list(dict.fromkeys([*whole["classes"], "copyfrom-index"]))


def _texts(row: nodes.row) -> list[str]:
    return [cell.astext() for cell in row.children]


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
                made, has_macro = [row], is_macro(row[0].astext())
                for request in row.attributes.pop(_REQUESTS, ()):
                    build.written.note(request.place.page)
                    result: Any = build.report.results.of.get(request)
                    if isinstance(request, IndexRequest) or (
                        isinstance(request, IndexItem) and has_macro
                    ):
                        found = enumerate(_rows(request, result, build.builder), len(rows) + 1)
                        made = [_numbered(number, cells) for number, cells in found]
                    elif outcome := _outcome(request, result):
                        remark = paragraph(outcome, classes=["copyfrom-checked"])
                        cast(nodes.entry, made[0][-1]).insert(0, remark)
                rows += _with_boxes(made, row)
            # LaTeX cannot write a table with no rows.
            body[:] = rows or [table_row([] for _ in range(COLUMNS))]


def _outcome(request: Request, result: Any) -> str:
    """Return the outcome to add to a row that stays as it is written, or an empty string."""
    if isinstance(request, IndexItem):
        return "".join(listed.outcome.chinese for listed in result.listed)
    if isinstance(request, MissingApi):
        return str(result.remark)
    return str(result) if isinstance(request, WrittenRow) else ""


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
