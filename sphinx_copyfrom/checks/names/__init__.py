"""The names of a library that pages and docstrings mention."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...model.document import Document, Part
from ...model.findings import Verdict
from ...model.settings import Settings
from .model import NameRequest


class NameCheck(Check[NameRequest, Verdict | None]):
    """A mention has no verdict if it turns out to be about no library of the site."""

    request_types = (NameRequest,)
    order = 450
    section = "names"
    nouns = ("name", "names")

    reads = (Part.MENTIONS,)

    def collect(self, document: Document, settings: Settings) -> Iterable[NameRequest]:
        from .reading import NameCollector

        return NameCollector(document, settings.history).requests()

    def is_on(self, settings: Settings) -> bool:
        return settings.check_names

    def judge(
        self, requests: Sequence[NameRequest], context: Context
    ) -> Mapping[NameRequest, Verdict | None]:
        if not requests:
            return {}
        from .judge import check_names

        return check_names(requests, context)

    def entry(self, request: NameRequest, result: Verdict | None) -> Entry | None:
        return Entry.of(request.place, request.ref, result) if result else None
