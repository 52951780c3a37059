"""Mappings held against what their APIs do: record calls, carry them across, compare."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...engine.check import Check, Context
from ...model.document import Request
from ..model.mapping import MappingRequest


class Replays(Check[Request, None]):
    """No page asks for it. It amends the results of mappings and of the conversions in them."""

    request_types = ()
    order = 350

    def judge(self, requests: Sequence[Request], context: Context) -> Mapping[Request, None]:
        if context.requests_of(MappingRequest):
            from .site import try_mappings

            try_mappings(context)
        return {}
