"""Check hand-written signatures and parameter lists against the library."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...engine.skips import Skip
from ...library.description import Detail
from ...model.document import Document, Part, WrittenSignature
from ...model.findings import Verdict
from ...model.kinds import SIGNATURE
from ...model.settings import Settings


class SignatureCheck(Check[WrittenSignature, Verdict]):
    """Checks each object that a page describes by hand."""

    request_types = (WrittenSignature,)
    order = 400
    section = "signatures"
    nouns = ("signature", "signatures")
    kinds = (SIGNATURE,)

    reads = (Part.SIGNATURES,)

    def collect(self, document: Document, settings: Settings) -> Iterator[WrittenSignature | Skip]:
        for signature in document.signatures:
            yield signature
            if signature.skip:
                yield Skip(signature.place, signature.skip)

    def is_on(self, settings: Settings) -> bool:
        return settings.check_signatures

    def asks(self, request: WrittenSignature) -> Iterator[tuple[str, Detail]]:
        if not (request.is_data or request.lacks_module):
            yield request.name, Detail.SIGNATURE

    def judge(
        self, requests: Sequence[WrittenSignature], context: Context
    ) -> Mapping[WrittenSignature, Verdict]:
        if not requests:
            return {}
        from .judge import check_signatures

        return check_signatures(requests, context)

    def entry(self, request: WrittenSignature, result: Verdict) -> Entry:
        return Entry.of(request.place, request.name, result)
