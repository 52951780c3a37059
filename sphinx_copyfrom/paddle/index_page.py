"""Read the site's mapping index: its macros, its written rows and its empty tables."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from ..core.names import is_dotted_name, top_level
from ..model.document import Request
from ..model.findings import Finding, MalformedError, Place, Problem, shorten
from ..model.kinds import SYNTAX
from ..porting.index.model import IndexItem, IndexRequest
from . import formats
from .index_tables import IndexTable, WrittenRow
from .markdown import Markdown, cells
from .missing import MissingApi
from .rules.model import BrokenRule

_FORMS = {
    "REFERENCE-MAPPING-TABLE": "(`prefix`) or (`prefix`, max_depth=N)",
    "ALIAS-REFERENCE-ITEM": "(`alias`, `api`)",
    "NOT-IMPLEMENTED-ITEM": "(`api`, url, remark)",
    "IN-DEVELOPMENT-PATTERN": "(`api`, url)",
}
_MACRO = re.compile("|".join(_FORMS), re.IGNORECASE)
_IN_DEVELOPMENT = "映射关系开发中"
COLUMNS = 5
#: Today's index has a table for each category, and this heading above the column of categories.
_CATEGORY_COLUMN = "映射分类"
_NUMBERED = re.compile(r"([0-9]+)\. *(.*)")
_ALIAS_OF = re.compile(r"`+([^`]+)`+ *别名")


@dataclass
class Index:
    """The requests of a page's index tables."""

    #: Those of each row that is checked, and of each table that has no rows.
    rows: list[list[Request]] = field(default_factory=list)
    empty_tables: list[list[Request]] = field(default_factory=list)
    others: list[Request] = field(default_factory=list)

    @property
    def requests(self) -> list[Request]:
        return [
            request for part in (*self.rows, *self.empty_tables, self.others) for request in part
        ]


def may_be_index(text: str) -> bool:
    """Return whether some text has one of the words by which an index is known."""
    return formats.MISSING in text or _CATEGORY_COLUMN in text or bool(_MACRO.search(text))


def is_of_a_category(header: Sequence[str]) -> bool:
    """Return whether a header is that of the table of one category."""
    return len(header) == COLUMNS and header[3].strip() == _CATEGORY_COLUMN


def is_checked_row(header: Sequence[str], texts: Sequence[str]) -> bool:
    """Return whether a row holds a macro, says that Paddle lacks an API, or is of a category."""
    is_missing = len(texts) == COLUMNS and texts[3].strip() == formats.MISSING
    is_written = is_of_a_category(header) and any(text.strip() for text in texts)
    return is_missing or is_written or bool(texts and is_macro(texts[0]))


def read_index(top: Place, lines: Sequence[str]) -> Index:
    """Return the requests of a page's index tables. Most pages have none."""
    index = Index()
    if not any(map(may_be_index, lines)):
        return index
    page = Markdown(lines)
    for first, last in page.tables.items():
        header, place = cells(page.line(first)), replace(top, line=first)
        label = _label_above(page, first) if is_of_a_category(header) else ""
        rows = [
            list(_requests(texts, len(header), label, replace(top, line=number)))
            for number in range(first + 2, last + 1)
            if is_checked_row(header, texts := cells(page.line(number)))
        ]
        index.rows += rows
        made = [request for row in rows for request in row]
        if is_of_a_category(header) and not rows:
            category = formats.category_of_folder(formats.folder_of_label(label))
            made = [IndexRequest(place, "", category=category)] if category else []
            index.empty_tables.append(made)
        fills = tuple(request for request in made if isinstance(request, IndexRequest))
        if is_of_a_category(header) or (fills and len(fills) == last - first - 1):
            index.others.append(IndexTable(place, label, fills, has_rows=len(made) > len(fills)))
    index.others += _contents(top, page)
    return index


def _label_above(page: Markdown, line: int) -> str:
    """Return the text of the heading above a line, without its number."""
    above = [heading.text for heading in page.headings if heading.line < line]
    return re.sub(r"^[0-9]+\. *", "", above[-1]).strip() if above else ""


def _contents(top: Place, page: Markdown) -> Iterator[BrokenRule]:
    """Yield the first category that the opening table and the headings do not give alike."""
    tables = [(first, cells(page.line(first))) for first in page.tables]
    first = next((first for first, header in tables if header[:2] == ["序号", "类别"]), 0)
    if not (first and any(is_of_a_category(header) for _, header in tables)):
        return
    rows = range(first + 2, page.tables[first] + 1)
    listed = [(line, ". ".join(cells(page.line(line))[:2])) for line in rows]
    headed = [(h.line, h.text) for h in page.headings if h.level == 3 and _NUMBERED.match(h.text)]
    for (row, a), (heading, b) in zip_longest(listed, headed, fillvalue=(0, "nothing more")):
        if a != b:
            message = (
                f"The table of categories has '{a}', where the headings have '{b}'.\n"
                "Give each category the same number and name in both."
            )
            yield BrokenRule(replace(top, line=heading or row), "", message, "contents")
            return


def _requests(texts: list[str], columns: int, label: str, place: Place) -> Iterator[Request]:
    """Yield the requests of a row. ``label`` is its table's category, if the table has one."""
    has_macro = is_macro(texts[0])
    try:
        if columns != COLUMNS:
            raise MalformedError(f"Expected this row in a table of {COLUMNS} columns.")
        if has_macro:
            request = _expanded(texts[0], place)
            yield request
            if isinstance(request, IndexItem) and request.label == formats.MISSING:
                yield MissingApi(place, request.name)
        elif len(texts) != COLUMNS:
            raise MalformedError(f"The row has {len(texts)} cells.\nExpected {COLUMNS}.")
        else:
            yield from _written(texts, label, place)
    except MalformedError as error:
        cell = texts[0] if has_macro else "".join(texts[1:2])
        yield Finding(place, "", Problem(SYNTAX, str(error), shorten(cell, 120)))


def _written(texts: list[str], table_label: str, place: Place) -> Iterator[Request]:
    name, target = (formats.api_name(re.sub(r"^\[|\]\(.*", "", text)) for text in texts[1:3])
    if not is_dotted_name(name):
        raise MalformedError(f"'{shorten(name, 100)}' is no API.\nExpected [dotted.name](url).")
    label, original = texts[3], _ALIAS_OF.match(texts[4])
    if table_label and formats.folded(label) != formats.folded(table_label):
        message = (
            f"The row of {name} says {label}, but its table is for {table_label}.\n"
            "Correct the category, or move the row."
        )
        yield BrokenRule(place, name, message, "table")
    is_alias = formats.folded(label) == formats.folded(formats.ALIAS)
    if is_alias and not original:
        raise MalformedError(f"The row does not say whose alias {name} is.\nExpected ``api`` 别名.")
    alias_of = formats.api_name(original[1]) if is_alias and original else ""
    yield IndexItem(place, name, alias_of, optional=top_level(name) != "torch")
    if label == formats.MISSING:
        yield MissingApi(place, name)
    elif not is_alias:
        yield WrittenRow(place, name, target if is_dotted_name(target) else "", label)


def _expanded(text: str, place: Place) -> IndexRequest | IndexItem:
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
            is_optional = top_level(name) != "torch"
            return IndexItem(place, name, alias_of=rest[0].strip("`"), optional=is_optional)
        if macro == "NOT-IMPLEMENTED-ITEM" and rest:
            remark = "".join(rest[1:])
            return IndexItem(place, name, url=rest[0], label=formats.MISSING, remark=remark)
        if macro == "IN-DEVELOPMENT-PATTERN" and len(rest) == 1:
            return IndexItem(place, name, url=rest[0], label=_IN_DEVELOPMENT)
    raise MalformedError(
        f"'{shorten(text, 100)}' cannot be read.\nExpected {macro}{_FORMS[macro]}."
    )


def is_macro(text: str) -> bool:
    """Return whether the first cell of a row holds a macro."""
    return bool(_MACRO.match(text))
