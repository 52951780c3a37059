"""Conversions: one task written with two libraries, whose results must agree."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...library.description import Detail
from ..model.conversion import CONVERSION, ConversionRequest, ConversionResult


class Conversions(Check[ConversionRequest, ConversionResult]):
    """The check that both sides of a conversion run and give the same result."""

    request_types = (ConversionRequest,)
    order = 300
    section = "conversions"
    nouns = ("conversion", "conversions")
    kinds = (CONVERSION,)

    def asks(self, request: ConversionRequest) -> Iterable[tuple[str, Detail]]:
        return ((name, Detail.EXISTENCE) for name in request.libraries)

    def judge(
        self, requests: Sequence[ConversionRequest], context: Context
    ) -> Mapping[ConversionRequest, ConversionResult]:
        if not requests:
            return {}
        from .site import check_conversions

        return check_conversions(requests, context)

    def entry(self, request: ConversionRequest, result: ConversionResult) -> Entry:
        keys = {"ref": request.ref, "title": request.title}
        return Entry(request.place, request.ref, result.status, result.reason, keys)
