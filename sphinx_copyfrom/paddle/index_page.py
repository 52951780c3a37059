"""Read the rows of the site's mapping index: macros, and APIs that Paddle is said to lack."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.names import is_dotted_name
from ..model.document import Request
from ..model.findings import Finding, MalformedError, Place, Problem, shorten
from ..model.kinds import SYNTAX
from ..porting.index.model import IndexItem, IndexRequest
from .formats import api_name
from .markdown import Markdown, cells
from .missing import MissingApi

_FORMS = {
    "REFERENCE-MAPPING-TABLE": "(`prefix`) or (`prefix`, max_depth=N)",
    "ALIAS-REFERENCE-ITEM": "(`alias`, `api`)",
    "NOT-IMPLEMENTED-ITEM": "(`api`, url, remark)",
    "IN-DEVELOPMENT-PATTERN": "(`api`, url)",
}
MACRO = re.compile("|".join(_FORMS), re.IGNORECASE)
_IN_DEVELOPMENT = "映射关系开发中"
MISSING = "功能缺失"
COLUMNS = 5


def is_checked_row(texts: Sequence[str]) -> bool:
    """Return whether a row's cells hold a macro, or say that Paddle lacks an API."""
    is_missing = len(texts) == COLUMNS and texts[3].strip() == MISSING
    return is_missing or bool(texts and MACRO.match(texts[0]))


def read_rows(top: Place, lines: Sequence[str]) -> list[list[Request]]:
    """Return the requests of each row that is a macro or says that Paddle lacks an API."""
    if not any(MISSING in line or MACRO.search(line) for line in lines):
        return []
    page, rows = Markdown(lines), []
    for header, last in page.tables.items():
        for number in range(header + 2, last + 1):
            if is_checked_row(texts := cells(page.line(number))):
                place, columns = replace(top, line=number), len(cells(page.line(header)))
                rows.append(list(_requests(texts, columns, place)))
    return rows


def _requests(texts: list[str], columns: int, place: Place) -> Iterator[Request]:
    is_macro = bool(MACRO.match(texts[0]))
    try:
        if columns != COLUMNS:
            raise MalformedError(f"Expected this row in a table of {COLUMNS} columns.")
        if is_macro:
            request = _request(texts[0], place)
            yield request
            if isinstance(request, IndexItem) and request.label == MISSING:
                yield MissingApi(place, request.name)
        elif is_dotted_name(name := api_name(re.sub(r"^\[|\]\(.*", "", texts[1]))):
            yield MissingApi(place, name)
        else:
            raise MalformedError(f"'{shorten(name, 100)}' is no API.\nExpected [dotted.name](url).")
    except MalformedError as error:
        cell = texts[0] if is_macro else texts[1]
        yield Finding(place, "", Problem(SYNTAX, str(error), shorten(cell, 120)))


def _request(text: str, place: Place) -> IndexRequest | IndexItem:
    call = re.fullmatch(rf"({MACRO.pattern}) ?[(（](.*)[)）]", text, re.IGNORECASE)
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
            return IndexItem(place, name, url=rest[0], label=MISSING, remark="".join(rest[1:]))
        if macro == "IN-DEVELOPMENT-PATTERN" and len(rest) == 1:
            return IndexItem(place, name, url=rest[0], label=_IN_DEVELOPMENT)
    raise MalformedError(
        f"'{shorten(text, 100)}' cannot be read.\nExpected {macro}{_FORMS[macro]}."
    )
