"""Check the examples that pages and autodoc's docstrings already show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...engine.check import Check, Context, Entry, SiteFacts
from ...engine.coverage import BlockUse
from ...engine.skips import Skips
from ...examples.kinds import EXAMPLE_DEPRECATED, OF_A_RUN
from ...examples.session import NOT_JUDGED, Result
from ...library.libraries import Libraries
from ...model.document import Document
from ...model.edits import TextFiles
from ...model.findings import Finding
from ...model.settings import Settings
from . import reading
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, PASSED_OVER, ShownBlock, ShownPage, Unchecked

_Request = ShownBlock | ShownPage | Unchecked


class ExampleCheck(Check[_Request, Result | None]):
    """Runs the examples that a site shows, and compares their output."""

    request_types = (ShownBlock, ShownPage, Unchecked)
    order = 110
    section = "examples"
    nouns = ("example", "examples")
    kinds = (*OF_A_RUN, EXAMPLE_DEPRECATED)

    def collect(self, document: Document, settings: Settings) -> Iterable[_Request | Finding]:
        return reading.requests_in(document, settings)

    def begin(self, requests: Sequence[_Request], libraries: Libraries, site: SiteFacts) -> None:
        settings, continuing = libraries.settings, dict(libraries.settings.continue_)
        for page, blocks in _pages(requests, Skips((), settings.skip)) if settings.run else ():
            if any(b.skipif or b.pyversion for b in blocks) or page.place.page in continuing:
                continue
            from ...examples.runner import begin_sessions
            from . import sessions

            if site.has_markers:  # A page that is not yet read may copy one of its docstrings.
                blocks = [block for block in blocks if block.groups or not block.docstring]
            ready = sessions.of_page(page, blocks, libraries, TextFiles())
            begin_sessions([prepared.session for prepared in ready], libraries)

    def judge(
        self, requests: Sequence[_Request], context: Context
    ) -> Mapping[_Request, Result | None]:
        if not context.settings.check_deprecations:
            context.coverage.kinds.discard(EXAMPLE_DEPRECATED)
        results = {}
        if pages := [(page, blocks) for page, blocks in _pages(requests, context.skips) if blocks]:
            from .judge import SiteJudge

            results = SiteJudge(pages, context).results()
        _report_unchecked(requests, context)
        return {
            request: results[request.key] if isinstance(request, ShownBlock) else None
            for request in requests
        }

    def entry(self, request: _Request, result: Result | None) -> Entry | None:
        if not (isinstance(request, ShownBlock) and result) or result.reason == NOT_JUDGED:
            return None
        keys = {
            "ref": request.ref,
            "cached": result.cached,
            "seconds": result.seconds,
            "origin": "docstring" if request.docstring else "page",
        }
        return Entry(
            request.place,
            request.ref,
            result.status,
            result.reason,
            keys,
            result.excused_by,
            result.ran_because,
        )


def _pages(
    requests: Sequence[_Request], skips: Skips
) -> Iterator[tuple[ShownPage, list[ShownBlock]]]:
    """Return each page with its blocks, marking those that a directive or a pattern skips."""
    blocks: dict[str, list[ShownBlock]] = defaultdict(list)
    for request in requests:
        if isinstance(request, ShownBlock):
            reason = skips.why(request.place, request.ref) if skips and not request.skip else ""
            blocks[request.place.page].append(replace(request, skip=reason) if reason else request)
    return ((page, blocks[page.place.page]) for page in requests if isinstance(page, ShownPage))


def _report_unchecked(requests: Sequence[_Request], context: Context) -> None:
    """Record the examples that were not run, and say in the summary how to run them."""
    unchecked = [request for request in requests if isinstance(request, Unchecked)]
    for page in unchecked:
        for ref in page.refs:
            context.coverage.skip(page.place, ref)
        for place in page.places:
            context.coverage.note(place, BlockUse("left", "copyfrom_check_examples is off"))
    if unchecked:
        context.coverage.skip_library(GLOBAL_SETUP, GLOBAL_CLEANUP)
    if total := sum(page.count for page in unchecked):
        shown = "1 example is" if total == 1 else f"{total} examples are"
        context.remarks.append(
            f"{shown} shown and not checked: set copyfrom_check_examples = True."
        )
    if left := sum(use.reason == PASSED_OVER for use in context.coverage.blocks.values()):
        blocks = "1 block with prompts was" if left == 1 else f"{left} blocks with prompts were"
        context.remarks.append(
            f"{blocks} not run, as under -b doctest. A doctest directive would have them run."
        )
