"""Decide which mappings each index lists."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from ...core.names import is_api_name, label_of
from ...engine.check import Context
from ...library.description import Detail
from ...model.findings import Place, Problem, did_you_mean
from ..model.mapping import MAPPING, MappingRequest
from ..model.outcome import outcome_of
from ..model.result import MappingResult
from ..releases.changes import changes_since
from ..releases.sameness import is_another_release
from .aliases import list_aliases
from .model import IndexItem, IndexRequest, IndexResult, Listed


def build_indexes(
    requests: Collection[IndexRequest | IndexItem],
    mappings: Mapping[MappingRequest, MappingResult],
    context: Context,
) -> dict[IndexRequest | IndexItem, IndexResult]:
    """Return the content of each index, and report duplicate rows and faulty aliases."""
    everything = rows_of(mappings)
    by_name = {listed.mapping.source: listed for listed in reversed(everything)}
    tables = [request for request in requests if isinstance(request, IndexRequest)]
    items = [request for request in requests if isinstance(request, IndexItem)]
    chosen = _choose(tables, everything)
    covered = {*by_name, *(item.name for item in items)}

    results: dict[IndexRequest | IndexItem, IndexResult] = {}
    # Where each API is first indexed on each page.
    indexed: dict[tuple[str, str], Place] = {}
    for table in tables:
        public = _public_names(table, context) if table.unmapped else []
        unmapped = tuple(name for name in public if name not in covered)
        release = context.libraries.of(table.prefix).release if label_of(table.prefix) else ""
        count = 0 if release else len(public)
        results[table] = IndexResult(tuple(chosen[table]), unmapped, count, release)
        for listed in chosen[table]:
            indexed.setdefault((table.place.page, listed.mapping.source), table.place)
    aliases = list_aliases([item for item in items if item.alias_of], by_name, context)
    for item in items:
        results[item] = IndexResult((aliases[item],) if item in aliases else ())
        first = indexed.setdefault((item.place.page, item.name), item.place)
        if first != item.place:
            context.reporter.add(item.place, item.name, _twice(item, first, by_name.get(item.name)))
        elif item.alias_of and (item.alias_of not in covered or item.alias_of == item.name):
            message = (
                f"{item.name} is given as an alias of {item.alias_of}, which has no mapping."
                f"{did_you_mean(item.alias_of, by_name)}\nAdd it, or correct the name."
            )
            context.reporter.add(item.place, item.name, Problem(MAPPING, message, "alias"))
    return results


def rows_of(mappings: Mapping[MappingRequest, MappingResult]) -> list[Listed]:
    """Return a row for each mapping. A handwritten page has one row, with its worst outcome."""
    by_page: dict[str, list[MappingRequest]] = defaultdict(list)
    for mapping in mappings:
        if mapping.handwritten:
            by_page[mapping.place.page].append(mapping)
    rows = []
    for mapping in (mapping for mapping in mappings if mapping.is_first):
        pairs = by_page[mapping.place.page] if mapping.handwritten else [mapping]
        worst = max(pairs, key=lambda pair: mappings[pair].outcome.severity)
        result, outcome = mappings[mapping], outcome_of(worst, mappings[worst])
        rows.append(Listed(mapping, result.category, outcome, result.releases))
    return sorted(rows, key=lambda listed: (listed.mapping.source, listed.mapping.place))


def _public_names(table: IndexRequest, context: Context) -> list[str]:
    """Return the public names under an index's prefix. Of an old release, only the changed ones."""
    stem, describe = _stem(table), context.libraries.describe
    owner = describe([stem], Detail.MEMBERS)[stem]
    if not context.reporter.require(table.place, stem, owner):
        return []
    if label_of(stem):
        is_comparable = is_another_release(stem, table.place, context)
        changes = changes_since(stem, context.libraries) if is_comparable else []
        return [change.name for change in changes]
    return [f"{stem}.{name}" for name in owner.members]


def _stem(table: IndexRequest) -> str:
    return table.prefix.rstrip(".")


def _choose(
    tables: list[IndexRequest], everything: list[Listed]
) -> dict[IndexRequest, list[Listed]]:
    """Return the mappings that each table lists."""
    by_stem: dict[str, list[IndexRequest]] = defaultdict(list)
    # Of two tables with one prefix, the one with a depth is the more particular.
    for table in sorted(tables, key=lambda table: (table.depth is None, table.depth)):
        by_stem[_stem(table)].append(table)
    chosen: dict[IndexRequest, list[Listed]] = defaultdict(list)
    for listed in everything:
        parts = listed.mapping.source.split(".")
        served: set[str] = set()
        for length in range(len(parts), -1, -1):
            for table in by_stem.get(".".join(parts[:length]), ()):
                is_itself = length == len(parts) and table.prefix.endswith(".")
                too_deep = table.depth is not None and len(parts) - 1 > table.depth
                is_served = table.exclusive and table.place.page in served
                if _belongs(listed.mapping, table) and not (is_itself or too_deep or is_served):
                    chosen[table].append(listed)
                    if table.exclusive:
                        served.add(table.place.page)
    return chosen


def _belongs(mapping: MappingRequest, table: IndexRequest) -> bool:
    """Return whether a mapping has the category and the target library that a table asks for."""
    target = mapping.target or ""
    leads_there = target.startswith(table.onto) or not is_api_name(target)
    return leads_there and table.category in (None, mapping.category)


def _twice(item: IndexItem, first: Place, listed: Listed | None) -> Problem:
    page = f", since it has the page {listed.mapping.place.page}" if listed else ""
    message = (
        f"{item.name} is indexed twice: here and at line {first.line}{page}.\n"
        "Remove the one that is out of date."
    )
    return Problem(MAPPING, message, "indexed-twice")
