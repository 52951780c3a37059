"""Check the tables of the index, and the rows that are written in them, against the pages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..core.names import top_level
from ..engine.check import Check, Context
from ..library.description import Description, Detail, ObjectKind
from ..model.findings import Place, Problem, shorten
from ..porting.index.model import IndexItem, IndexRequest, Listed
from ..porting.model.labels import word
from ..porting.model.mapping import MAPPING, MappingRequest
from ..porting.model.outcome import labelled
from ..porting.model.result import Outcome
from . import formats
from .rules.model import FORMAT

_SCRIPT = "generate_pytorch_api_mapping.py"


@dataclass(frozen=True, slots=True)
class IndexTable:
    """A table of the index. It must not be empty, and must list the pages of its category."""

    place: Place
    #: Its category, or "" for a table of macros.
    label: str
    #: The requests that fill it from the pages, and whether it has rows besides.
    fills: tuple[IndexRequest, ...]
    has_rows: bool


@dataclass(frozen=True, slots=True)
class WrittenRow:
    """A row that a person or the site's script has written. It is no alias and no missing API."""

    place: Place
    name: str
    target: str
    label: str


_Request = IndexTable | WrittenRow


class IndexTables(Check[_Request, str]):
    """The check of the index against the pages. A row's result is the outcome to show in it."""

    request_types = (IndexTable, WrittenRow)
    order = 920

    def needs_the_whole_site(self, request: _Request) -> bool:
        return True

    def asks(self, request: _Request) -> Iterator[tuple[str, Detail]]:
        if isinstance(request, WrittenRow) and not formats.folder_of_label(request.label):
            yield from ((name, Detail.EXISTENCE) for name in (request.name, request.target) if name)

    def judge(self, requests: Sequence[_Request], context: Context) -> Mapping[_Request, str]:
        if not requests:
            return {}
        from ..porting.index.listing import rows_of

        mappings = {m: context.results[m] for m in context.requests_of(MappingRequest)}
        pages = {row.mapping.source: row for row in rows_of(mappings) if row.mapping.handwritten}
        names = [name for request in requests for name, _ in self.asks(request)]
        described = context.libraries.describe(names, Detail.EXISTENCE)
        filled = {(r.place.page, r.category) for r in context.requests_of(IndexRequest)}
        results: dict[_Request, str] = dict.fromkeys(requests, "")
        for request in requests:
            if isinstance(request, IndexTable):
                _check_table(request, pages, context)
            elif page := pages.get(request.name):
                is_twice = (request.place.page, page.mapping.category) in filled
                results[request] = _against_page(request, page, is_twice, context)
            else:
                results[request] = _without_page(request, described, context)
        return results

    def shown(self, request: _Request, result: str) -> Iterator[object]:
        yield result


def _check_table(table: IndexTable, pages: Mapping[str, Listed], context: Context) -> None:
    ref = table.label or " ".join(fill.prefix for fill in table.fills)
    if not (table.has_rows or any(context.results[fill].listed for fill in table.fills)):
        if table.label in (formats.SAME, formats.ALIAS):
            advice = f"Its rows come from PaConvert, so run {_SCRIPT} before the build."
        else:
            advice = "No page belongs in it. Write its rows, or remove it."
        message = f"The table of {ref} would be published empty.\n{advice}"
        context.reporter.add(table.place, ref, Problem(FORMAT, message, "empty-table"))
    elif not table.fills:
        items = context.requests_of(IndexItem)
        written = {item.name for item in items if item.place.page == table.place.page}
        own = [name for name, page in pages.items() if _is_of(page, table.label)]
        if absent := [name for name in own if name not in written]:
            message = (
                f"The index has no row for {len(absent)} of the pages of {ref}: "
                f"{shorten(', '.join(absent))}.\n"
                "Add the rows, or delete all rows of the table to have it filled from the pages."
            )
            context.reporter.add(table.place, ref, Problem(FORMAT, message, "unlisted"))


def _is_of(page: Listed, label: str) -> bool:
    return formats.folded(page.mapping.label) == formats.folded(label)


def _against_page(row: WrittenRow, page: Listed, is_twice: bool, context: Context) -> str:
    """Return the outcome of a row whose API has a page."""
    if _is_of(page, row.label):
        return page.outcome.chinese
    if not is_twice:  # That has a finding of its own.
        message = (
            f"The index says {row.label} of {row.name}, but the page {page.mapping.place.page} "
            f"says {page.mapping.label}.\nCorrect the one that is out of date."
        )
        problem = Problem(MAPPING, message, "other-category", cause="index and page disagree")
        context.reporter.add(row.place, row.name, problem)
    return f"{word(Outcome.UNVERIFIED, 'zh')}（对比文档中为 {page.mapping.label}）"


def _without_page(row: WrittenRow, described: Mapping[str, Description], context: Context) -> str:
    """Return the outcome of a row whose API has no page."""
    if folder := formats.folder_of_label(row.label):
        message = (
            f"The index lists {row.name} under {row.label}, but it has no page.\n"
            f"Add {formats.ROOT}/{folder}/{row.name}.md, or remove the row."
        )
        context.reporter.add(row.place, row.name, Problem(FORMAT, message, "no-page"))
        return word(Outcome.UNVERIFIED, "zh")
    sides = [described[name] for name in (row.name, row.target) if name]
    is_optional = top_level(row.name) != "torch"
    if context.reporter.require(row.place, row.name, *sides, optional=is_optional):
        return word(Outcome.NAMES, "zh")
    if missing := [side.name for side in sides if side.kind is ObjectKind.MISSING]:
        return labelled(Outcome.CONTRADICTED, "no-such-name", name=missing[0]).chinese
    return word(Outcome.UNVERIFIED, "zh")
