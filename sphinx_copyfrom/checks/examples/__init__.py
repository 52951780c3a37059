"""The examples that pages and autodoc's docstrings already show."""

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
                blocks = [each for each in blocks if each.groups or not each.docstring]
            ready = sessions.of_page(page, blocks, libraries, TextFiles())
            begin_sessions([each.session for each in ready], libraries)

    def judge(
        self, requests: Sequence[_Request], context: Context
    ) -> Mapping[_Request, Result | None]:
        if not context.settings.check_deprecations:
            context.coverage.kinds.discard(EXAMPLE_DEPRECATED)
        results = {}
        if pages := [each for each in _pages(requests, context.skips) if each[1]]:
            from .judge import SiteJudge

            results = SiteJudge(pages, context).results()
        _tell_unchecked(requests, context)
        return {
            each: results[each.key] if isinstance(each, ShownBlock) else None for each in requests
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
            request.place, request.ref, result.status, result.reason, keys, result.excused_by
        )


def _pages(
    requests: Sequence[_Request], skips: Skips
) -> Iterator[tuple[ShownPage, list[ShownBlock]]]:
    """Each block says why it is skipped, whether a directive or a pattern is the cause."""
    blocks: dict[str, list[ShownBlock]] = defaultdict(list)
    for each in requests:
        if isinstance(each, ShownBlock):
            reason = skips and not each.skip and skips.why(each.place, each.ref)
            blocks[each.place.page].append(replace(each, skip=reason) if reason else each)
    return ((each, blocks[each.place.page]) for each in requests if isinstance(each, ShownPage))


def _tell_unchecked(requests: Sequence[_Request], context: Context) -> None:
    off = [each for each in requests if isinstance(each, Unchecked)]
    for each in off:
        for ref in each.refs:
            context.coverage.skip(each.place, ref)
        for place in each.places:
            context.coverage.note(place, BlockUse("left", "copyfrom_check_examples is off"))
    if off:
        context.coverage.skip_library(GLOBAL_SETUP, GLOBAL_CLEANUP)
    if total := sum(each.count for each in off):
        shown = "1 example is" if total == 1 else f"{total} examples are"
        context.remarks.append(
            f"{shown} shown and not checked: set copyfrom_check_examples = True."
        )
    if left := sum(each.reason == PASSED_OVER for each in context.coverage.blocks.values()):
        blocks = "1 block with prompts was" if left == 1 else f"{left} blocks with prompts were"
        context.remarks.append(
            f"{blocks} not run, as under -b doctest. A doctest directive would have them run."
        )
