"""Check mappings from one library's API to another's against both signatures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ...engine.check import Check, Context, Entry, Quote
from ...library.description import Detail
from ...model.findings import Place
from ..model.mapping import MAPPING, MappingRequest
from ..model.result import MappingResult


class Mappings(Check[MappingRequest, MappingResult]):
    """The check that a mapping's category, rows and notes agree with the live signatures."""

    request_types = (MappingRequest,)
    order = 200
    section = "mappings"
    nouns = ("mapping", "mappings")
    kinds = (MAPPING,)

    def asks(self, request: MappingRequest) -> Iterable[tuple[str, Detail]]:
        return ((side, Detail.SIGNATURE) for side in request.sides)

    def judge(
        self, requests: Sequence[MappingRequest], context: Context
    ) -> Mapping[MappingRequest, MappingResult]:
        if not requests:
            return {}
        from .site import check_mappings

        return check_mappings(requests, context)

    def entry(self, request: MappingRequest, result: MappingResult) -> Entry:
        keys = {
            "source": request.source,
            "target": request.target,
            "further": list(request.further),
            "category": result.category.value if result.category else None,
            "outcome": result.outcome.value,
            "behavior": result.behavior.value,
            "calls": [{**asdict(call), "behavior": call.behavior.value} for call in result.calls],
            "remark": result.remark,
        }
        return Entry(request.place, request.ref, result.status, result.reason, keys)

    def exports(
        self, results: Mapping[MappingRequest, MappingResult], file_of: Callable[[Place], str]
    ) -> dict[str, Any]:
        if not results:
            return {"mappings.json": []}
        from . import export

        return {"mappings.json": export.mappings(results, file_of)}

    def shown(self, request: MappingRequest, result: MappingResult) -> Iterator[object]:
        from ..model.outcome import mapping_text, outcome_of

        if request.handwritten:
            yield outcome_of(request, result)
        else:
            yield mapping_text(request, result), [row.defaults_differ for row in result.rows]

    def quote(self, request: MappingRequest, result: MappingResult) -> Quote | None:
        from ..model.outcome import mapping_text

        return None if request.handwritten else Quote(request.ref, mapping_text(request, result))
