"""Indexes of a site's mappings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...engine.check import Check, Context
from ...library.description import Detail
from ..model.mapping import MappingRequest
from .model import IndexItem, IndexRequest, IndexResult

_Request = IndexRequest | IndexItem


class Indexes(Check[_Request, IndexResult]):
    """The check that fills each index from the results of the site's mappings."""

    request_types = (IndexRequest, IndexItem)
    order = 900

    def needs_the_whole_site(self, request: _Request) -> bool:
        return True

    def asks(self, request: _Request) -> Iterator[tuple[str, Detail]]:
        if isinstance(request, IndexRequest) and request.unmapped:
            yield request.prefix, Detail.MEMBERS
        elif isinstance(request, IndexItem) and request.alias_of:
            yield request.name, Detail.EXISTENCE

    def judge(
        self, requests: Sequence[_Request], context: Context
    ) -> Mapping[_Request, IndexResult]:
        if not requests:
            return {}
        from .listing import build_indexes

        mappings = {
            request: context.results[request] for request in context.requests_of(MappingRequest)
        }
        return build_indexes(requests, mappings, context)

    def shown(self, request: _Request, result: IndexResult) -> Iterator[object]:
        yield result.unmapped, result.public
        for listed in result.listed:
            mapping = listed.mapping
            sides = [(side, mapping.url(n)) for n, side in enumerate(mapping.sides)]
            yield sides, mapping.label, listed.category, listed.outcome
            yield mapping.place.page, mapping.anchor
