"""Examples that a marker copies from a docstring."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from ....core.names import plain
from ....engine.check import Check, Context, Entry, Quote, SiteFacts
from ....engine.skips import Skip
from ....examples.kinds import MISSING_EXAMPLE, OF_A_RUN
from ....library.description import Detail
from ....library.libraries import Libraries
from ....model.document import Document
from ....model.settings import Settings
from .model import ExampleRequest, ExampleResult


class MarkerCheck(Check[ExampleRequest, ExampleResult]):
    request_types = (ExampleRequest,)
    order = 100
    section = "examples"
    nouns = ("example", "examples")
    kinds = (MISSING_EXAMPLE, *OF_A_RUN)

    def collect(self, document: Document, settings: Settings) -> Iterator[ExampleRequest | Skip]:
        """Yield the markers of a page outside a site. In a site, placeholders carry them."""
        for marker in (each for each in document.directives if each.name == "copy-from"):
            options = marker.options
            compare = options.get("compare", "").lower()
            yield ExampleRequest(
                marker.place,
                marker.argument,
                "source" in options,
                options.get("no-run"),
                compare if compare in ("output", "exact", "none") else "",
            )
            if marker.context.skip:
                yield Skip(marker.place, marker.context.skip)

    def asks(self, request: ExampleRequest) -> Iterator[tuple[str, Detail]]:
        name = plain(request.text).partition(":")[0].strip()
        yield name, Detail.SOURCE if request.source else Detail.DOCSTRING

    def begin(
        self, requests: Sequence[ExampleRequest], libraries: Libraries, site: SiteFacts
    ) -> None:
        if libraries.settings.run:
            from .run_ahead import begin_examples

            begin_examples(requests, libraries)

    def judge(
        self, requests: Sequence[ExampleRequest], context: Context
    ) -> Mapping[ExampleRequest, ExampleResult]:
        if not requests:
            return {}
        from .judge import check_examples

        return check_examples(requests, context)

    def entry(self, request: ExampleRequest, result: ExampleResult) -> Entry:
        checked = result.checked
        keys = {"ref": result.ref, "cached": checked.cached, "seconds": checked.seconds}
        keys["origin"] = "marker"
        return Entry(request.place, result.ref, checked.status, checked.reason, keys)

    def quote(self, request: ExampleRequest, result: ExampleResult) -> Quote | None:
        if result.code is None:
            return None
        return Quote(result.ref, result.code, bool(result.choices), result.choices)

    def shown(self, request: ExampleRequest, result: ExampleResult) -> Iterator[object]:
        yield result.code, result.language
