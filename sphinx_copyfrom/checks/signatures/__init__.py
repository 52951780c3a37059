"""Hand-written signatures and parameter lists."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from sphinx.application import Sphinx

from ...engine.check import Check, Context, Entry
from ...library.description import Detail
from ...model.findings import Verdict
from ...model.settings import Settings
from ...sphinx.read import parameter_lists as list_reading
from ...sphinx.read import signatures as reading
from .model import SIGNATURE, SignatureRequest


class Signatures(Check[SignatureRequest, Verdict]):
    request_types = (SignatureRequest,)
    order = 400
    section = "signatures"
    nouns = ("signature", "signatures")
    kinds = (SIGNATURE,)

    def setup(self, app: Sphinx) -> None:
        app.connect("object-description-transform", list_reading.note_fields)
        app.add_transform(reading.ReadSignatures)
        app.connect("doctree-read", reading.request_signatures)

    def is_on(self, settings: Settings) -> bool:
        return settings.check_signatures

    def asks(self, request: SignatureRequest) -> Iterator[tuple[str, Detail]]:
        if not request.is_data:
            yield request.name, Detail.SIGNATURE

    def judge(
        self, requests: Sequence[SignatureRequest], context: Context
    ) -> Mapping[SignatureRequest, Verdict]:
        if not requests:
            return {}
        from .judge import check_signatures

        return check_signatures(requests, context)

    def entry(self, request: SignatureRequest, result: Verdict) -> Entry:
        return Entry(
            request.place, request.name, result.status, result.reason, {"ref": request.name}
        )


CHECK = Signatures()
