"""The examples that pages and autodoc's docstrings already show."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sphinx.application import Sphinx

from ...core.edits import TextFiles
from ...engine.check import Check, Context, Entry
from ...engine.skips import Skips
from ...examples.kinds import OF_A_RUN
from ...examples.session import Result
from ...library.libraries import Libraries
from ...pages import docstrings, records
from . import copied, directives, reading, rules
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, Page, Shown, Unchecked

Request = Shown | Page | Unchecked


class ShownExamples(Check[Request, Result | None]):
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
            if all(block.skip for block in blocks) or any(b.skipif or b.pyversion for b in blocks):
                continue
            from ...examples.runner import begin_units
            from . import sessions

            if page.among_markers and not page.rules:
                blocks = [each for each in blocks if not each.docstring]
            ready = sessions.of_page(page, blocks, libraries, TextFiles())
            begin_units([each.session for each in ready], libraries)

    def judge(
        self, requests: Sequence[Request], context: Context
    ) -> Mapping[Request, Result | None]:
        _tell_unchecked(requests, context)
        results = {}
        if pages := [each for each in _pages(requests, context.skips) if each[1]]:
            from .judge import SiteJudge

            results = SiteJudge(pages, context).results()
        return {each: results[each.key] if isinstance(each, Shown) else None for each in requests}

    def entry(self, request: Request, result: Result | None) -> Entry | None:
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
