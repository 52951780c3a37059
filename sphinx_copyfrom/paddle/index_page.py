"""Expand the macro rows of the site's mapping index."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..core.findings import Finding, MalformedError, Place, Problem, shorten
from ..core.kinds import SYNTAX
from ..core.names import is_dotted_name
from ..pages import records
from ..pages.nodes import code, paragraph, table_row, walk
from ..porting.index.model import IndexItem, IndexRequest, IndexResult
from ..porting.index.table import CATEGORY, category_of, link_to
from ..porting.model.labels import category_label, word
from ..porting.model.mapping import Category
from ..sphinxext.state import current_build

_FORMS = {
    "REFERENCE-MAPPING-TABLE": "(`prefix`) or (`prefix`, max_depth=N)",
    "ALIAS-REFERENCE-ITEM": "(`alias`, `api`)",
    "NOT-IMPLEMENTED-ITEM": "(`api`, url, remark)",
    "IN-DEVELOPMENT-PATTERN": "(`api`, url)",
}
_MACRO = re.compile("|".join(_FORMS), re.IGNORECASE)
_IN_DEVELOPMENT = "映射关系开发中"
_COLUMNS = 5


def read(app: Sphinx, doctree: nodes.document) -> None:
    source = records.source_text(app.env).upper()
    if not any(macro in source for macro in _FORMS):
        return
    for table in doctree.findall(nodes.table):
        rows = list(table.findall(nodes.row))
        for offset, row in enumerate(rows[1:], 2):
            cell = row.next_node(nodes.paragraph)
            if cell is None or not _MACRO.match(cell.rawsource):
                continue
            place = records.place_of(app.env, table.source, (table.line or 0) + offset)
            try:
                if len(row) != _COLUMNS:
                    raise MalformedError(f"Expected this row in a table of {_COLUMNS} columns.")
                row[records.REQUEST] = _request(cell.rawsource.strip(), place)
            except MalformedError as error:
                problem = Problem(SYNTAX, str(error), shorten(cell.rawsource, 120))
                records.ask(app.env, Finding(place, "", problem))
            table["classes"] = list(dict.fromkeys([*table["classes"], "copyfrom-index"]))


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
            label = category_label(Category.MISSING, "zh", name)
            return IndexItem(place, name, url=rest[0], label=label, remark="".join(rest[1:]))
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
                if isinstance(request := row.get(records.REQUEST), IndexRequest | IndexItem):
                    build.written.note(request.place.page)
                    for cells in _rows(request, build.results.of[request], build.builder):
                        cells.insert(0, [str(len(rows) + 1)])
                        texts = [paragraph(*cell) for cell in cells]
                        texts[3]["classes"].append(CATEGORY)
                        rows.append(table_row([text] for text in texts))
                else:
                    rows.append(row)
            # LaTeX cannot write a table with no rows.
            body[:] = rows or [table_row([] for _ in range(_COLUMNS))]


_Cell = list[nodes.Node | str]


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
        # The page's own table has five columns, so this shares the last one.
        checked = f"（{word(listed.checked, 'zh')}）"
        remark.append(nodes.inline(checked, checked, classes=["copyfrom-checked"]))
        target = _api(mapping.target, mapping.url(1)) if mapping.target else []
        for side in mapping.further:
            target += [" + ", code(side)]
        yield [_api(name, mapping.url(0)), target, [category_of(listed, "zh")], remark]
