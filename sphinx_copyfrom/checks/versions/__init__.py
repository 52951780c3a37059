"""The least Python that a page states, against the project's ``requires-python``."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...model.document import Document
from ...model.findings import Verdict
from ...model.settings import Settings
from .model import REF, VERSION, LeastPython


class VersionCheck(Check[LeastPython, Verdict | None]):
    """A sentence has no verdict if it turns out not to be about the project."""

    request_types = (LeastPython,)
    order = 460
    section = "versions"
    nouns = ("version", "versions")
    kinds = (VERSION,)

    def collect(self, document: Document, settings: Settings) -> Iterable[LeastPython]:
        if document.is_module or "ython" not in document.text:
            return ()
        from .reading import claims_in

        return claims_in(document, settings.history)

    def is_on(self, settings: Settings) -> bool:
        return settings.check_names

    def judge(
        self, requests: Sequence[LeastPython], context: Context
    ) -> Mapping[LeastPython, Verdict | None]:
        if not requests:
            return {}
        from .judge import judge_claim

        return {claim: judge_claim(claim, context) for claim in requests}

    def entry(self, request: LeastPython, result: Verdict | None) -> Entry | None:
        return Entry.of(request.place, REF, result) if result else None
