"""Read the site's mapping index, expand its macro rows, and give each row its outcome."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..core.names import is_dotted_name
from ..engine.check import Request
from ..model.findings import Finding, MalformedError, Place, Problem, shorten
from ..model.kinds import SYNTAX
from ..porting.index.model import IndexItem, IndexRequest, IndexResult
from ..porting.model.labels import word
from ..porting.sphinx.index_table import CATEGORY, category_of, link_to
from ..sphinx import records
from ..sphinx.nodes import code, paragraph, table, table_row, walk
from ..sphinx.state import current_build
from .formats import api_name
from .markdown import Markdown, cells, lines_as_written
from .missing import MissingApi

_FORMS = {
    "REFERENCE-MAPPING-TABLE": "(`prefix`) or (`prefix`, max_depth=N)",
    "ALIAS-REFERENCE-ITEM": "(`alias`, `api`)",
    "NOT-IMPLEMENTED-ITEM": "(`api`, url, remark)",
    "IN-DEVELOPMENT-PATTERN": "(`api`, url)",
}
_MACRO = re.compile("|".join(_FORMS), re.IGNORECASE)
_IN_DEVELOPMENT = "映射关系开发中"
_MISSING = "功能缺失"
_COLUMNS = 5
#: The attribute in which a row carries what it asked for.
_REQUESTS = "copyfrom_row"


def read(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    path = str(env.doc2path(env.docname))
    if not path.lower().endswith(".md"):
        return
    rows = read_rows(Place(env.docname, path, 1), lines_as_written(env))
    for request in (request for row in rows for request in row):
        records.ask(env, request)
    if not rows:
        return
    for raw in [each for each in doctree.findall(nodes.raw) if each.astext().startswith("<table")]:
        if _MACRO.search(raw.astext()) or _MISSING in raw.astext():
            raw.replace_self(_from_html(raw.astext()))
    shown = [row for row in doctree.findall(nodes.row) if _is_ours([c.astext() for c in row])]
    # A parser that makes no tables of them leaves the rows as text. They are checked all the same.
    for row, requests in zip(shown, rows, strict=True) if len(shown) == len(rows) else ():
        row[_REQUESTS] = requests
        whole = row.parent.parent.parent
        whole["classes"] = list(dict.fromkeys([*whole["classes"], "copyfrom-index"]))


def _is_ours(texts: Sequence[str]) -> bool:
    is_missing = len(texts) == _COLUMNS and texts[3].strip() == _MISSING
    return is_missing or bool(texts and _MACRO.match(texts[0]))


def read_rows(top: Place, lines: Sequence[str]) -> list[list[Request]]:
    """What each row asks for that is a macro, or that says that Paddle lacks an API."""
    if not any(_MISSING in line or _MACRO.search(line) for line in lines):
        return []
    page, rows = Markdown(lines), []
    for header, last in page.tables.items():
        for number in range(header + 2, last + 1):
            if _is_ours(texts := cells(page.line(number))):
                place, columns = replace(top, line=number), len(cells(page.line(header)))
                rows.append(list(_requests(texts, columns, place)))
    return rows


def _requests(texts: list[str], columns: int, place: Place) -> Iterator[Request]:
    is_macro = bool(_MACRO.match(texts[0]))
    try:
        if columns != _COLUMNS:
            raise MalformedError(f"Expected this row in a table of {_COLUMNS} columns.")
        if is_macro:
            yield (request := _request(texts[0], place))
            if isinstance(request, IndexItem) and request.label == _MISSING:
                yield MissingApi(place, request.name)
        elif is_dotted_name(name := api_name(re.sub(r"^\[|\]\(.*", "", texts[1]))):
            yield MissingApi(place, name)
        else:
            raise MalformedError(f"'{shorten(name, 100)}' is no API.\nExpected [dotted.name](url).")
    except MalformedError as error:
        yield Finding(place, "", Problem(SYNTAX, str(error), shorten(texts[not is_macro], 120)))


def _from_html(html: str) -> nodes.Node:
    """sphinx_markdown_tables hands a table over as HTML, whose rows could not be filled."""
    from bs4 import BeautifulSoup, Tag

    def inline(part: Any) -> nodes.Node:
        if not isinstance(part, Tag):
            return nodes.Text(str(part))
        if part.name == "a":
            return nodes.reference("", "", *map(inline, part.children), refuri=part.get("href", ""))
        return code(part.get_text()) if part.name == "code" else nodes.Text(part.get_text())

    soup = BeautifulSoup(html, "html.parser")
    headings = [each.get_text() for each in soup.select("th")]
    rows = (
        table_row([paragraph(*map(inline, cell.children))] for cell in row.select("td"))
        for row in soup.select("tbody tr")
    )
    return table(headings, [1] + [3] * (len(headings) - 1), rows)


def _request(text: str, place: Place) -> IndexRequest | IndexItem:
    call = re.fullmatch(rf"({_MACRO.pattern}) ?[(（](.*)[)）]", text, re.IGNORECASE)
    macro = next(name for name in _FORMS if text.upper().startswith(name))
    parts = [part.strip() for part in re.split("[,，]", call[2], maxsplit=2)] if call else [""]
    name, rest = parts[0].strip("`"), parts[1:]
    if is_dotted_name(name.removesuffix(".")):
        depth = re.fullmatch(r"max_depth ?= ?([0-9]{1,4})", rest[0]) if len(rest) == 1 else None
        if macro == "REFERENCE-MAPPING-TABLE" and (depth or not rest):
            # The column of targets is headed "Paddle", so a mapping onto numpy has no row.
            dots = int(depth[1]) if depth else None
            return IndexRequest(place, name, dots, exclusive=True, onto="paddle")
        if macro == "ALIAS-REFERENCE-ITEM" and len(rest) == 1:
            return IndexItem(place, name, alias_of=rest[0].strip("`"))
        if macro == "NOT-IMPLEMENTED-ITEM" and rest:
            return IndexItem(place, name, url=rest[0], label=_MISSING, remark="".join(rest[1:]))
        if macro == "IN-DEVELOPMENT-PATTERN" and len(rest) == 1:
            return IndexItem(place, name, url=rest[0], label=_IN_DEVELOPMENT)
    raise MalformedError(
        f"'{shorten(text, 100)}' cannot be read.\nExpected {macro}{_FORMS[macro]}."
    )


class ExpandRows(SphinxPostTransform):
    default_priority = 6  # Before the placeholders of directives.

    def run(self, **kwargs: Any) -> None:
        build = current_build(self.env)
        if build is None:
            return
        for body in [node for node in walk(self.document) if isinstance(node, nodes.tbody)]:
            rows: list[nodes.Node] = []
            for row in body.children:
                assert isinstance(row, nodes.row)
                made = [row]
                for request in row.attributes.pop(_REQUESTS, ()):
                    build.written.note(request.place.page)
                    result: Any = build.results.of.get(request)
                    if isinstance(request, IndexRequest | IndexItem):
                        found = enumerate(_rows(request, result, build.builder), len(rows) + 1)
                        made = [_numbered(number, each) for number, each in found]
                    elif isinstance(request, MissingApi) and result.said:
                        said = paragraph(result.said, classes=["copyfrom-checked"])
                        cast(nodes.entry, made[0][-1]).insert(0, said)
                rows += made
            # LaTeX cannot write a table with no rows.
            body[:] = rows or [table_row([] for _ in range(_COLUMNS))]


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
