"""The examples that pages and autodoc's docstrings already show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sphinx.application import Sphinx

from ...core.findings import Status
from ...engine.check import Check, Context, Entry
from ...engine.skips import Skips
from ...examples.kinds import OF_A_RUN
from ...library.libraries import Libraries
from ...pages import docstrings, records
from . import copied, directives, reading, rules
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, Page, Shown, ShownResult, Unchecked

Request = Shown | Page | Unchecked


class ShownExamples(Check[Request, ShownResult | None]):
    request_types = (Shown, Page, Unchecked)
    order = 110
    section = "examples"
    nouns = ("example", "examples")
    kinds = OF_A_RUN

    def setup(self, app: Sphinx) -> None:
        docstrings.setup(app)
        app.connect("builder-inited", directives.watch)
        app.connect("env-get-outdated", records.moved)
        app.connect("env-get-outdated", rules.changed)
        app.connect("env-before-read-docs", copied.look_for_markers)
        app.connect("doctree-read", reading.read)

    def begin(self, requests: Sequence[Request], libraries: Libraries) -> None:
        settings = libraries.settings
        for page, blocks in _pages(requests, Skips((), settings.skip)) if settings.run else ():
            if all(block.skip for block in blocks):
                continue
            if page.rules:
                from . import doctest_site

                doctest_site.begin(page, blocks, libraries)
            else:
                from . import sessions

                blocks = [each for each in blocks if not (each.docstring and page.among_markers)]
                sessions.begin(page, blocks, libraries)

    def judge(
        self, requests: Sequence[Request], context: Context
    ) -> Mapping[Request, ShownResult | None]:
        _tell_unchecked(requests, context)
        pages, libraries = list(_pages(requests, context.skips)), context.libraries
        results: dict[Shown, ShownResult] = {}
        if tested := [(page, blocks) for page, blocks in pages if page.rules and blocks]:
            from .doctest_site import DoctestSite
            from .group_runs import DoctestPage

            results |= DoctestSite([DoctestPage.of(*e, libraries) for e in tested], context).judge()
        if others := [(page, blocks) for page, blocks in pages if not page.rules and blocks]:
            from . import sessions

            ready = (session for each in others for session in sessions.of_page(*each, libraries))
            results |= sessions.judge(ready, context)
        by_number = {}
        for block in (block for _, blocks in pages for block in blocks):
            if block.skip:
                results[block] = ShownResult(Status.SKIPPED, block.skip)
                context.coverage.skip(block.place, block.ref)
            by_number[block.place.page, block.number] = results[block]
        return {
            each: by_number[each.place.page, each.number] if isinstance(each, Shown) else None
            for each in requests
        }

    def entry(self, request: Request, result: ShownResult | None) -> Entry | None:
        if not (isinstance(request, Shown) and request.is_example and result):
            return None
        keys = {
            "ref": request.ref,
            "cached": result.cached,
            "seconds": result.seconds,
            "origin": "docstring" if request.docstring else "page",
        }
        return Entry(request.place, request.ref, result.status, result.reason, keys)


def _pages(requests: Sequence[Request], skips: Skips) -> Iterator[tuple[Page, list[Shown]]]:
    """Each block says why it is skipped, whether a directive or a pattern is the cause."""
    blocks: dict[str, list[Shown]] = defaultdict(list)
    for each in requests:
        if isinstance(each, Shown):
            reason = skips and not each.skip and skips.why(each.place, each.ref)
            blocks[each.place.page].append(replace(each, skip=reason) if reason else each)
    return ((each, blocks[each.place.page]) for each in requests if isinstance(each, Page))


def _tell_unchecked(requests: Sequence[Request], context: Context) -> None:
    off = [each for each in requests if isinstance(each, Unchecked)]
    others = [
        (each.place, ref) for each in requests if isinstance(each, Page) for ref in each.passed_over
    ]
    for place, ref in (*others, *((each.place, ref) for each in off for ref in each.refs)):
        context.coverage.skip(place, ref)
    if off:
        context.coverage.skip_library(GLOBAL_SETUP, GLOBAL_CLEANUP)
    if total := sum(each.count for each in off):
        shown = "1 example is" if total == 1 else f"{total} examples are"
        context.remarks.append(
            f"{shown} shown and not checked: set copyfrom_check_examples = True."
        )
    if others:
        blocks = (
            "1 block with prompts was"
            if len(others) == 1
            else f"{len(others)} blocks with prompts were"
        )
        context.remarks.append(
            f"{blocks} not run, as under -b doctest. A doctest directive would have them run."
        )


CHECK = ShownExamples()
