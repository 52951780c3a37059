"""The includes whose file or marker is gone, or whose lines have moved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...model.document import Document
from ...model.findings import Verdict
from ...model.includes import Include
from ...model.settings import Settings
from .model import INCLUDE


class IncludeCheck(Check[Include, Verdict]):
    """Reads the included files on every run, since Sphinx need not read their pages again."""

    request_types = (Include,)
    order = 480
    section = "includes"
    nouns = ("include", "includes")
    kinds = (INCLUDE,)

    def collect(self, document: Document, settings: Settings) -> Iterable[Include]:
        return document.includes

    def is_on(self, settings: Settings) -> bool:
        return settings.check_includes

    def judge(self, requests: Sequence[Include], context: Context) -> Mapping[Include, Verdict]:
        if not requests:
            return {}
        from .judge import check_includes

        return check_includes(requests, context)

    def entry(self, request: Include, result: Verdict) -> Entry:
        return Entry.of(request.place, request.name, result)
