"""Check that hand-written pages keep up with the library: none is stale, missing or unfinished."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...engine.skips import Skip
from ...model.document import Document, Part
from ...model.settings import Settings
from ...model.translation import MARK
from .model import (
    MISSING_PAGE,
    REVIEWS,
    STALE_PAGE,
    UNTRANSLATED,
    DescribedNames,
    DescribedObject,
    LeftMarks,
    Review,
)


class ReviewCheck(Check[DescribedObject, Review]):
    """Reports each page whose docstring's prose has changed since the page was reviewed."""

    request_types = (DescribedObject,)
    order = 410
    section = REVIEWS
    nouns = ("review", "reviews")
    kinds = (STALE_PAGE,)

    reads = (Part.SIGNATURES,)

    def is_on(self, settings: Settings) -> bool:
        return bool(settings.reviewed)

    def collect(self, document: Document, settings: Settings) -> Iterator[DescribedObject | Skip]:
        seen = set()
        for signature in document.signatures:
            # Under autodoc's directive the page shows the docstring itself.
            if not signature.is_abridged and signature.name not in seen:
                seen.add(signature.name)
                yield DescribedObject(signature.place, signature.name, signature.lacks_module)
                if signature.skip:
                    yield Skip(signature.place, signature.skip)

    def judge(
        self, requests: Sequence[DescribedObject], context: Context
    ) -> Mapping[DescribedObject, Review]:
        if not requests:
            return {}
        from .stale import check_reviews

        return check_reviews(requests, context)

    def entry(self, request: DescribedObject, result: Review) -> Entry:
        keys = {"ref": result.name, "digests": result.digests}
        return Entry(request.place, result.name, result.status, result.reason, keys)


class MissingPageCheck(Check[DescribedNames, None]):
    """Reports each public object of the modules in ``copyfrom_complete`` that has no page."""

    request_types = (DescribedNames,)
    order = 420
    kinds = (MISSING_PAGE,)

    reads = (Part.SIGNATURES,)

    def is_on(self, settings: Settings) -> bool:
        return bool(settings.complete)

    def collect(self, document: Document, settings: Settings) -> Iterator[DescribedNames]:
        if not document.is_module:
            names = {entry.name for entry in document.entries}
            names.update(signature.name for signature in document.signatures)
            yield DescribedNames(document.place, tuple(sorted(names)))

    def judge(
        self, requests: Sequence[DescribedNames], context: Context
    ) -> Mapping[DescribedNames, None]:
        if requests:
            from .missing import report_missing_pages

            report_missing_pages(requests, context)
        else:
            context.coverage.kinds.discard(MISSING_PAGE)
        return dict.fromkeys(requests)


class MarkCheck(Check[LeftMarks, None]):
    """Reports each page that still has a draft's marks for translation."""

    request_types = (LeftMarks,)
    order = 430
    kinds = (UNTRANSLATED,)

    def collect(self, document: Document, settings: Settings) -> Iterable[LeftMarks]:
        if document.is_module or MARK not in document.text:
            return ()
        from .marks import marks_in

        return marks_in(document)

    def judge(self, requests: Sequence[LeftMarks], context: Context) -> Mapping[LeftMarks, None]:
        for request in requests:
            context.reporter.add(request.place, MARK.rstrip(":"), request.problem)
        return dict.fromkeys(requests)
