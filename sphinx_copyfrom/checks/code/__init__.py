"""Read the Python blocks of a site, and hold what they use against the libraries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...engine.skips import Skip
from ...model.document import Document
from ...model.settings import Settings
from .model import CODE, CodeRequest, CodeResult


class CodeCheck(Check[CodeRequest, CodeResult | None]):
    request_types = (CodeRequest,)
    order = 350
    section = "code"
    nouns = ("code block", "code blocks")
    kinds = (CODE,)

    def collect(self, document: Document, settings: Settings) -> Iterable[CodeRequest | Skip]:
        if not document.blocks:
            return ()
        from .reading import requests_in

        return requests_in(document, settings)

    def lent(self, request: CodeRequest) -> CodeRequest | None:
        if not request.bindings:
            return None
        return CodeRequest(
            request.place, (), bindings=request.bindings, docstring=request.docstring
        )

    def is_on(self, settings: Settings) -> bool:
        return settings.check_code

    def judge(
        self, requests: Sequence[CodeRequest], context: Context
    ) -> Mapping[CodeRequest, CodeResult | None]:
        if not requests:
            return {}
        from .judge import check_code

        return check_code(requests, context)

    def entry(self, request: CodeRequest, result: CodeResult | None) -> Entry | None:
        if result is None:
            return None
        ref = result.names[0] if result.names else "code block"
        keys = {"ref": ref, "names": list(result.names)}
        return Entry(request.place, ref, result.status, result.reason, keys, result.excused_by)
