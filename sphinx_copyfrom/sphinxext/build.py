"""The course of a build: start the libraries, check everything, and report at the end."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.util.display import status_iterator

from ..check import Request, Results, announce, check, libraries_named
from ..codec import digest
from ..examples.model import ExampleRequest
from ..findings import Finding
from ..library.libraries import Libraries
from ..mappings.model import IndexItem, IndexRequest, MappingRequest
from ..report import changes
from ..report.baseline import Baseline, BaselineError
from . import assets, pages, reporting, settings
from .state import Build, builds
from .written import Written

#: The libraries of a build that is reading, and the process that owns them.
_starting: WeakKeyDictionary[BuildEnvironment, tuple[Libraries, int]] = WeakKeyDictionary()


def begin(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    def progress(items: Iterable[Any], what: str, length: int) -> Iterable[Any]:
        return status_iterator(items, f"{what}... ", "darkgreen", length, 0, lambda item: "")

    builds.pop(env, None)
    _starting[env] = Libraries(settings.current(app), progress), os.getpid()
    _start_libraries(env, pages.of(env).keys() - docnames)


def look_ahead(app: Sphinx, doctree: nodes.document) -> None:
    # Only in serial reading does this run in the owner. So no reader is forked beside a thread.
    if libraries := _owned(app.env):
        announce(pages.of(app.env)[app.env.docname].requests, libraries)


def look_ahead_of_merged(
    app: Sphinx, env: BuildEnvironment, docnames: Iterable[str], other: BuildEnvironment
) -> None:
    _start_libraries(env, docnames)


def _owned(env: BuildEnvironment) -> Libraries | None:
    """None in a parallel reader."""
    libraries, owner = _starting.get(env, (None, 0))
    return libraries if owner == os.getpid() else None


def _start_libraries(env: BuildEnvironment, docnames: Iterable[str]) -> None:
    if libraries := _owned(env):
        read = (pages.of(env)[name] for name in docnames if name in pages.of(env))
        for name in {n for page in read for r in page.requests for n in libraries_named(r)}:
            libraries.of(name)


def check_all(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Runs on every build. Returns the pages whose output is out of date."""
    read = dict(sorted(pages.of(env).items()))
    with _starting.pop(env)[0] as libraries:
        config = libraries.settings
        try:
            baseline = Baseline.read(config.baseline)
            base = changes.read_base(config.compare_to)
        except (BaselineError, changes.BaseReportError) as error:
            raise ConfigError(str(error)) from None
        results = check((r for page in read.values() for r in page.requests), libraries, baseline)
    reporting.warn(app, results.findings)

    digests = {
        name: changes.page_digest(page.written, [page.generated, *_shown(page.requests, results)])
        for name, page in read.items()
    }
    changed = None if base is None else changes.compare(base, digests)
    boxes: dict[str, list[Finding]] = defaultdict(list)
    is_html = assets.writes_html(app.builder)
    for finding in results.findings if config.preview_url and is_html else ():
        boxes[finding.place.page].append(finding)
    banners = (changed or {}) if config.preview_url else {}
    wanted = {
        name: digest(digests[name], boxes.get(name), banners.get(name))
        for name, page in read.items()
        if (is_html or page.requests) and app.builder.name != "copyfrom"
    }
    written = Written(app.builder, wanted)
    builds[env] = Build(app.builder, config, baseline, results, digests, changed, boxes, written)
    return written.outdated


def _shown(requests: Iterable[Request], results: Results) -> Iterable[object]:
    """What a page takes from elsewhere, free of line numbers and paths."""
    for request in requests:
        if isinstance(request, ExampleRequest):
            yield results.examples[request].code, results.examples[request].language
        elif isinstance(request, MappingRequest) and request.cells is None:
            yield replace(results.mappings[request], reason="")
        elif isinstance(request, IndexRequest | IndexItem):
            index = results.indexes[request]
            yield index.unmapped, index.public
            for each in index.listed:
                mapping = each.mapping
                sides = [(side.name, side.url) for side in (mapping.source, mapping.target) if side]
                yield sides, mapping.label, each.category, mapping.place.page, mapping.anchor


def note_written(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if build := builds.get(app.env):
        for page in build.digests if app.builder.name == "singlehtml" else [docname]:
            build.written.note(page)


def finish(app: Sphinx, exception: Exception | None) -> None:
    if starting := _starting.pop(app.env, None):  # Reading has failed.
        starting[0].close()
    if exception is None and (build := builds.get(app.env)):
        reporting.conclude(app, build)
