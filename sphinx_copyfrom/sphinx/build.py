"""The course of a build: start the libraries, check everything, and report at the end."""

from __future__ import annotations

import glob
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError

from ..core import mirror
from ..core.codec import digest
from ..core.names import is_dotted_name
from ..engine.baseline import Baseline, BaselineError
from ..engine.check import Request, SiteFacts
from ..engine.patches import Patch
from ..engine.step import Results, announce, check, libraries_named
from ..library.libraries import Libraries
from ..model.edits import TextFiles
from ..report import changes, fixable, quotes
from ..report.data import box_ids, status_of
from ..report.totals import checked
from . import assets, outdated, progress, records, reporting, settings
from .output_record import OutputRecord
from .read.text_files import text_files
from .state import Box, Build, builds, registries

#: The libraries of a build that is reading.
_starting: WeakKeyDictionary[BuildEnvironment, Libraries] = WeakKeyDictionary()


def begin(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> list[str]:
    """Returns the pages to read besides those that Sphinx has found changed."""
    builds.pop(env, None)
    libraries = Libraries(settings.current(app), progress.show, reporting.say)
    _starting[env] = libraries
    known = set[str]().union(*changes)
    _start_libraries(app, env, records.of(env).keys() - known)
    return outdated.pages(env, libraries, known)


def look_ahead(app: Sphinx, doctree: nodes.document) -> None:
    # Only in serial reading does this run in the owner. So no reader is forked beside a thread.
    if libraries := started(app.env):
        announce(records.of(app.env)[app.env.docname].requests, registries[app], libraries)


def look_ahead_of_merged(
    app: Sphinx, env: BuildEnvironment, docnames: Iterable[str], other: BuildEnvironment
) -> None:
    _start_libraries(app, env, docnames)


def started(env: BuildEnvironment) -> Libraries | None:
    """Return the libraries of the build that is reading, or None in a parallel reader."""
    libraries = _starting.get(env)
    return libraries if libraries and libraries.is_of_this_process else None


def _start_libraries(app: Sphinx, env: BuildEnvironment, docnames: Iterable[str]) -> None:
    if libraries := started(env):
        read = (records.of(env)[name] for name in docnames if name in records.of(env))
        for name in {
            n for page in read for r in page.requests for n in libraries_named(r, registries[app])
        }:
            libraries.of(name)


def check_all(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Runs on every build. Returns the pages whose output is out of date."""
    read = dict(sorted(records.of(env).items()))
    with _starting.pop(env) as libraries:
        config = libraries.settings
        try:
            baseline = Baseline.read(config.baseline, registries[app].kinds)
            base = changes.read_base(config.compare_to)
        except (BaselineError, changes.BaseReportError) as error:
            raise ConfigError(str(error)) from None
        requests = (request for page in read.values() for request in page.requests)
        files = text_files(env, read)
        objects = env.domains.python_domain.objects
        site = SiteFacts(str(app.confdir / "conf.py"), objects, lambda: _contents(env))
        results = check(requests, registries[app], libraries, baseline, files, site, progress.note)
        outdated.note_read(env, libraries)
    for entry in baseline.counts:
        if entry.page not in read and _is_outside_the_site(entry.page, app, files):
            results.coverage.skip_entry(entry)
    is_html = assets.writes_html(app.builder)
    is_preview = is_html and bool(config.preview_url)
    suppressed = reporting.suppressed_kinds(app)
    heeded = [finding for finding in results.findings if finding.kind not in suppressed]
    # Where the baseline knows every fault, nothing is said before the report.
    is_said = is_preview or any(finding.edits and not finding.known for finding in heeded)
    advice = fixable.advice(Patch.of(heeded, files)) if is_said else {}
    reporting.warn(heeded, advice)

    digests = {
        name: changes.page_digest(page.written, [page.generated, *_shown(page.requests, results)])
        for name, page in read.items()
    }
    quoted = quotes.collect(results)
    changed = changes.compare(base, digests, quoted) if base else {}
    boxes: dict[str, list[Box]] = defaultdict(list)
    for finding, name in box_ids(results.findings).items() if is_preview else ():
        box = Box(finding, name, status_of(finding, suppressed), advice.get(finding, ""))
        boxes[finding.place.page].append(box)

    def content(name: str) -> str:
        """A digest of all that we put into a page."""
        if not is_preview:
            return digests[name]
        home = name == app.config.root_doc and (list(changed), checked(results))
        return digest(digests[name], boxes.get(name), changed.get(name), home)

    wanted = {
        name: content(name)
        for name, page in read.items()
        if (is_html or page.requests) and app.builder.name != "copyfrom"
    }
    builds[env] = Build(
        builder=app.builder,
        settings=config,
        baseline=baseline,
        results=results,
        digests=digests,
        quotes=quoted,
        base=base,
        changes=changed,
        is_preview=is_preview,
        boxes=boxes,
        written=OutputRecord(app.builder, wanted),
        files=files,
    )
    return builds[env].written.outdated


def _is_outside_the_site(page: str, app: Sphinx, files: TextFiles) -> bool:
    """Return whether a baseline's page is a README or a module, which only ``check`` reads."""
    srcdir, module = Path(mirror.original(str(app.srcdir))), page.replace(".", "/")
    patterns = [glob.escape(page) + suffix for suffix in ("", ".md", ".markdown", ".rst", ".txt")]
    if is_dotted_name(page):
        patterns += (f"{at}{module}{end}" for at in ("", "*/") for end in (".py", "/__init__.py"))
    roots = {files.project or srcdir, srcdir.parent} - {srcdir} or {srcdir}
    found = (
        root / name
        for root in roots
        for each in patterns
        for name in glob.iglob(each, root_dir=root)
    )
    return any(map(Path.is_file, found))


def _contents(env: BuildEnvironment) -> list[str]:
    """The pages in the order of their tables of contents, also where the root was not read."""
    listed = {name for names in env.toctree_includes.values() for name in names}
    waiting = [*sorted(env.toctree_includes.keys() - listed, reverse=True), env.config.root_doc]
    order: dict[str, None] = {}
    while waiting:
        if (name := waiting.pop()) not in order:
            order[name] = None
            waiting += reversed(env.toctree_includes.get(name, ()))
    return list(order)


def _shown(requests: Iterable[Request], results: Results) -> Iterable[object]:
    """What a page takes from elsewhere, free of line numbers and paths."""
    for request in requests:
        if check := results.checks.get(request):
            yield from check.shown(request, results.of[request])


def note_written(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if build := builds.get(app.env):
        for page in build.digests if app.builder.name == "singlehtml" else [docname]:
            build.written.note(page)


def finish(app: Sphinx, exception: Exception | None) -> None:
    if starting := _starting.pop(app.env, None):  # Reading has failed.
        starting.close()
    if exception is None and (build := builds.get(app.env)):
        builds[app.env] = replace(build, report=reporting.conclude(app, build))
