"""Decide which mappings each index lists."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from ...core.names import is_dotted_name
from ...engine.reporter import Reporter
from ...library.description import Detail
from ...library.libraries import Libraries
from ...model.findings import Place, Problem, did_you_mean
from ..model.mapping import MAPPING, MappingRequest
from ..model.outcome import outcome_of
from ..model.result import MappingResult
from .model import IndexItem, IndexRequest, IndexResult, Listed


def build_indexes(
    requests: Collection[IndexRequest | IndexItem],
    mappings: Mapping[MappingRequest, MappingResult],
    libraries: Libraries,
    reporter: Reporter,
) -> dict[IndexRequest | IndexItem, IndexResult]:
    """Return the content of each index, and report duplicate rows and aliases of nothing."""
    everything = sorted(
        (
            Listed(m, result.category, outcome_of(m, result))
            for m, result in mappings.items()
            if m.is_first
        ),
        key=lambda listed: (listed.mapping.source, listed.mapping.place),
    )
    by_name = {listed.mapping.source: listed for listed in reversed(everything)}
    tables = [request for request in requests if isinstance(request, IndexRequest)]
    chosen = _choose(tables, everything)
    modules = libraries.describe([_stem(t) for t in tables if t.unmapped], Detail.MEMBERS)

    results: dict[IndexRequest | IndexItem, IndexResult] = {}
    # Where each API is first indexed on each page.
    indexed: dict[tuple[str, str], Place] = {}
    for table in tables:
        public: tuple[str, ...] = ()
        if table.unmapped and reporter.require(table.place, _stem(table), modules[_stem(table)]):
            public = tuple(f"{_stem(table)}.{name}" for name in modules[_stem(table)].members)
        unmapped = tuple(name for name in public if name not in by_name)
        results[table] = IndexResult(tuple(chosen[table]), unmapped, len(public))
        for listed in chosen[table]:
            indexed.setdefault((table.place.page, listed.mapping.source), table.place)
    for item in requests:
        if isinstance(item, IndexItem):
            original = by_name.get(item.alias_of)
            results[item] = IndexResult((original,) if original else ())
            first = indexed.setdefault((item.place.page, item.name), item.place)
            if first != item.place:
                reporter.add(item.place, item.name, _twice(item, first, by_name.get(item.name)))
            elif item.alias_of and not original:
                message = (
                    f"{item.name} is given as an alias of {item.alias_of}, which has no mapping."
                    f"{did_you_mean(item.alias_of, by_name)}\nAdd it, or correct the name."
                )
                reporter.add(item.place, item.name, Problem(MAPPING, message, "alias"))
    return results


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
                if _leads_to(listed.mapping, table.onto) and not (
                    is_itself or too_deep or is_served
                ):
                    chosen[table].append(listed)
                    if table.exclusive:
                        served.add(table.place.page)
    return chosen


def _leads_to(mapping: MappingRequest, library: str) -> bool:
    target = mapping.target or ""
    return target.startswith(library) or not is_dotted_name(target)


def _twice(item: IndexItem, first: Place, listed: Listed | None) -> Problem:
    page = f", since it has the page {listed.mapping.place.page}" if listed else ""
    message = (
        f"{item.name} is indexed twice: here and at line {first.line}{page}.\n"
        "Remove the one that is out of date."
    )
    return Problem(MAPPING, message, "indexed-twice")
