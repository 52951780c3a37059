"""Check mappings against what their APIs do: record calls, translate them, and compare."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...engine.check import Check, Context
from ...model.document import Request
from ..model.mapping import MappingRequest


class Replays(Check[Request, None]):
    """The check that replays calls, and amends the results of mappings and their conversions.

    It has no requests of its own.
    """

    request_types = ()
    order = 350

    def judge(self, requests: Sequence[Request], context: Context) -> Mapping[Request, None]:
        if context.requests_of(MappingRequest):
            from .site import try_mappings

            try_mappings(context)
        return {}
