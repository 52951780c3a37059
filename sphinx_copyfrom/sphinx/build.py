"""Run the steps of a build: start the libraries, check everything, and report at the end."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from .. import checking
from ..core import mirror
from ..core.codec import digest
from ..engine.check import SiteFacts
from ..engine.patches import Patch
from ..engine.step import announce, libraries_named
from ..library.libraries import Libraries
from ..model.edits import TextFiles
from ..model.settings import SettingError
from ..report import fixable
from ..report.data import Report, box_ids
from ..report.totals import checked
from . import assets, outdated, records, reporting, settings
from .output_record import OutputRecord
from .progress import LoggedProgress
from .state import Box, Build, builds, extension_of, readings


@dataclass
class _Started:
    """What a build has begun while it reads."""

    libraries: Libraries
    has_markers: bool = False


_started: WeakKeyDictionary[BuildEnvironment, _Started] = WeakKeyDictionary()


def lenders_of(env: BuildEnvironment) -> set[str]:
    """Return the pages that a partial run reads only for the names that they make."""
    lenders: set[str] = vars(env).setdefault("copyfrom_lenders", set())
    return lenders


def begin(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    """Start the libraries, and return the pages to read besides those that Sphinx finds changed."""
    builds.pop(env, None)
    settings.begin_reading(app)  # Other extensions may have changed a setting meanwhile.
    if command := extension_of(app).command:
        libraries = Libraries(readings[env].settings, command.environment(), command.progress)
    else:
        libraries = Libraries(readings[env].settings, progress=LoggedProgress())
    _started[env] = _Started(libraries)
    known = set[str]().union(*changes)
    _start_libraries(app, env, records.of(env).keys() - known - lenders_of(env))
    return outdated.pages(app, libraries, known)


def look_for_markers(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Note whether any page may have a marker, before the first page is read."""
    if docnames and readings[env].settings.check_examples:
        texts = (Path(env.doc2path(name)).read_bytes().lower() for name in env.found_docs)
        _started[env].has_markers = any(b"copy-from" in text for text in texts)


def look_ahead(app: Sphinx, doctree: nodes.document) -> None:
    """Let the libraries begin on the page that has just been read."""
    if (started := _in_this_process(app.env)) and app.env.docname not in lenders_of(app.env):
        requests = records.of(app.env)[app.env.docname].page.requests
        site = SiteFacts(has_markers=started.has_markers)
        announce(requests, extension_of(app).checks, started.libraries, site)


def look_ahead_of_merged(
    app: Sphinx, env: BuildEnvironment, docnames: Iterable[str], other: BuildEnvironment
) -> None:
    """Start the libraries that the pages of a parallel reader need."""
    _start_libraries(app, env, docnames)


def _in_this_process(env: BuildEnvironment) -> _Started | None:
    """Return what the build has started, or None in a parallel reader.

    A parallel reader is a fork, and must not be forked while a thread of ours is running.
    """
    started = _started.get(env)
    return started if started and started.libraries.is_of_this_process else None


def _start_libraries(app: Sphinx, env: BuildEnvironment, docnames: Iterable[str]) -> None:
    if started := _in_this_process(env):
        pages = (records.of(env)[name].page for name in docnames if name in records.of(env))
        requests, checks = (r for page in pages for r in page.requests), extension_of(app).checks
        for name in {name for request in requests for name in libraries_named(request, checks)}:
            started.libraries.of(name)


def check_all(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Check every page, and return those whose output is out of date."""
    extension = extension_of(app)
    pages = [record.page for record in records.of(env).values()]
    site = SiteFacts(
        srcdir=mirror.original(str(app.srcdir)),
        conf=str(app.confdir / "conf.py"),
        documented=env.domains.python_domain.objects,
        imported=sys.modules,
        suppress_warnings=app.config.suppress_warnings or (),
    )
    with _started.pop(env).libraries as libraries:
        given = pages, libraries, extension.checks, site, text_files(env, records.of(env))
        try:
            report = (extension.command or checking).check(*given)
        except SettingError as error:
            settings.refuse(app, error)
        outdated.note_read(env, libraries)
    if extension.command:  # A command writes no page, and prints the report itself.
        return []
    builds[env] = _prepare_writing(app, report)
    return builds[env].written.outdated


def text_files(env: BuildEnvironment, checked: Collection[str]) -> TextFiles:
    """Return the site's files as fixes need them. ``checked`` are the pages that were read."""
    unread = env.found_docs.difference(checked)
    # A page that was read, and depends on no file, includes none.
    names = (name for name in env.found_docs if name in unread or env.dependencies.get(name))
    pages = {name: str(env.doc2path(name)) for name in names}
    return TextFiles(env.config.source_encoding, str(env.srcdir), pages, unread)


def _prepare_writing(app: Sphinx, report: Report) -> Build:
    """Warn of the findings so far, and work out what goes into each page."""
    is_html = assets.writes_html(app.builder)
    is_preview = is_html and bool(report.preview_url)
    found = report.results.findings
    unsuppressed = [finding for finding in found if not report.is_suppressed(finding)]
    # If the baseline knows every fixable fault, no warning needs advice on a fix.
    needs_advice = is_preview or any(
        finding.edits and not finding.known for finding in unsuppressed
    )
    advice = fixable.advice(Patch.of(unsuppressed, report.files)) if needs_advice else {}
    reporting.warn(unsuppressed, advice)
    boxes: dict[str, list[Box]] = defaultdict(list)
    for finding, name in box_ids(found).items() if is_preview else ():
        box = Box(finding, name, report.status(finding), advice.get(finding, ""))
        boxes[finding.place.page].append(box)

    def content(name: str) -> str:
        """Return a digest of all that we put into a page."""
        if not is_preview:
            return report.digests[name]
        # Only the home page shows the changed pages and the totals.
        home = name == app.config.root_doc and (list(report.changes), checked(report.results))
        return digest(report.digests[name], boxes.get(name), report.changes.get(name), home)

    wanted = {
        name: content(name)
        for name, page in report.pages.items()
        if (is_html or page.requests) and app.builder.name != "copyfrom"
    }
    written = OutputRecord(app.builder, wanted)
    return Build(app.builder, report, is_preview, boxes, written, extension_of(app).renderers)


def note_written(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Record that a page is being written."""
    if build := builds.get(app.env):
        for page in build.report.pages if app.builder.name == "singlehtml" else [docname]:
            build.written.note(page)


def finish(app: Sphinx, exception: Exception | None) -> None:
    """Stop the libraries if they still run, and write the report if the build has succeeded."""
    if started := _started.pop(app.env, None):  # Reading has failed.
        started.libraries.close()
    if exception is None and (build := builds.get(app.env)):
        reporting.conclude(app, build)
