"""Check the examples that markers copy from docstrings."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ....core.names import plain
from ....engine.check import Check, Context, Entry, Quote, SiteFacts
from ....engine.skips import Skip
from ....examples.kinds import MISSING_EXAMPLE, OF_A_RUN
from ....library.description import Description, Detail
from ....library.libraries import Libraries
from ....model.document import Document
from ....model.findings import MalformedError
from ....model.settings import Settings
from .model import ExampleRequest, ExampleResult, Excerpt


class MarkerCheck(Check[ExampleRequest, ExampleResult]):
    """Finds the example that each marker names, and runs it."""

    request_types = (ExampleRequest,)
    order = 100
    section = "examples"
    nouns = ("example", "examples")
    kinds = (MISSING_EXAMPLE, *OF_A_RUN)

    def collect(self, document: Document, settings: Settings) -> Iterator[ExampleRequest | Skip]:
        """Yield the markers of a page outside a site. In a site, placeholders carry them."""
        for marker in (
            directive for directive in document.directives if directive.name == "copy-from"
        ):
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
            _begin_examples(requests, libraries)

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
        entry = Entry(request.place, result.ref, checked.status, checked.reason, keys)
        return replace(entry, ran_because=checked.ran_because)

    def quote(self, request: ExampleRequest, result: ExampleResult) -> Quote | None:
        if result.code is None:
            return None
        return Quote(result.ref, result.code, bool(result.choices), result.choices)

    def shown(self, request: ExampleRequest, result: ExampleResult) -> Iterator[object]:
        yield result.code, result.language


def _begin_examples(requests: Iterable[ExampleRequest], libraries: Libraries) -> None:
    """Start each marker's example as soon as its docstring is known, while Sphinx reads on."""
    for request in requests:
        with contextlib.suppress(
            MalformedError
        ):  # The error is reported when the marker is judged.
            excerpt = Excerpt.of(request, libraries)
            if not excerpt.source and excerpt.no_run is None:
                name = excerpt.reference.name
                libraries.of(name).expect(
                    name, Detail.DOCSTRING, partial(_begin, excerpt, libraries)
                )


def _begin(excerpt: Excerpt, libraries: Libraries, found: Description) -> None:
    from ....examples.runner import begin_sessions
    from .copying import copy, session_of

    if found.exists and (selection := copy(excerpt, found)[1]):
        begin_sessions([session_of(excerpt, found, selection, libraries.of(found.name))], libraries)
