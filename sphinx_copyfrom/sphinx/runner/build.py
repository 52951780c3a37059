"""The course of a command's build: the files, the site's pages, and one verdict on them all."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sphinx.environment import BuildEnvironment
from sphinx.util import console
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ...core import mirror
from ...core.trees import is_installed
from ...model.findings import Status
from ...report.totals import PAGES, counted
from ...sites.batches import batches_of
from ...sites.project import tool_settings
from ...sites.site import CheckedSite, Site
from .. import records
from ..state import Build, builds
from . import part
from .application import Application
from .files import FilesApplication, settings_of
from .process import in_own_process

_SAID = "copyfrom: "


def check_site(site: Site, *, quiet: bool = False, fresh: bool = False) -> CheckedSite:
    return in_own_process(build, site, quiet=quiet, fresh=fresh)


def build(site: Site) -> CheckedSite:
    console.nocolor()
    if not site.files and site.parts != ():
        return _build_site(site, {}, _Outside())
    given, (first, *others) = settings_of(site), batches_of(site)
    files = _Outside(first.import_roots, _own_packages(site.root))
    roots = first.import_roots.items()
    of_packages = sorted({root for top, root in roots if Path(root, top).is_dir()} - {*sys.path})
    sys.path += of_packages
    files.modules = {name for batch in (first, *others) for name in batch.modules}
    for number, batch in enumerate(others, 1):
        with patch_docutils(site.confdir), docutils_namespace():
            app = FilesApplication(site, given, batch, number)
            app.builder.read()
        files.judged.append(builds[app.env])
        files.pages.update((n, replace(r, requests=())) for n, r in records.of(app.env).items())
    with patch_docutils(site.confdir), docutils_namespace():
        app = FilesApplication(site, given, first)
        if site.parts == ():
            return _build(app, files)
        # Read apart from the site, whose extensions are not theirs, and judged with it.
        app.read_all()
        files.pages.update(records.of(app.env))
    sys.path[:0] = of_packages  # Autodoc is to show the same packages.
    return _build_site(site, tool_settings(site.root), files)


@dataclass
class _Outside:
    """What the files outside a site bring to the build that reports on them."""

    import_roots: Mapping[str, str] = field(default_factory=dict)
    #: The project's own packages.
    packages: Collection[str] = ()
    #: The pages that other builds have read, and the names of all that are modules.
    pages: dict[str, records.PageRecord] = field(default_factory=dict)
    modules: set[str] = field(default_factory=set)
    #: The builds that have judged their modules themselves, since their names are taken.
    judged: list[Build] = field(default_factory=list)


def _own_packages(root: Path) -> set[str]:
    """Return the project's packages, and let examples find them, as they would under ``python``."""
    folders = [each for each in (root, root / "src") if each.is_dir()]
    sys.path += [str(each) for each in folders if str(each) not in sys.path]
    packages = (file.parent.name for each in folders for file in each.glob("*/__init__.py"))
    return {*packages} - {"test", "tests"}


def _build_site(site: Site, defaults: dict[str, Any], files: _Outside) -> CheckedSite:
    with patch_docutils(site.confdir), docutils_namespace():
        kind = Application if site.parts is None else part.PartApplication
        return _build(kind(site, defaults, files.import_roots), files)


def _build(app: Application, files: _Outside) -> CheckedSite:
    site, notes = app.site, list(app.site.notes)

    def gather(_: object, env: BuildEnvironment, docnames: list[str]) -> None:
        records.of(env).update(files.pages)
        app.note_libraries(files.packages)
        for name in files.pages:  # The next run finds these gone, and drops what they asked.
            env.all_docs.setdefault(name, 0)

    def narrow(_: object, env: BuildEnvironment) -> None:
        part.widen(app)
        for other in files.judged:
            builds[env] = builds[env].with_results_of(other)
        pages = {*part.chosen_pages(app), *files.pages}
        part.narrow(app, pages, files.modules)
        if site.parts is not None:
            notes.append(_partial(len(pages - files.modules), len(files.modules)))

    if not site.is_whole:
        app.connect("env-before-read-docs", gather, priority=900)
        app.connect("env-updated", narrow, priority=901)
    with _said(app) as said:
        app.build()
    notes += app.guard.notes()
    return _checked(app, [*said[:-1], *(_SAID + note for note in notes), *said[-1:]])


def _partial(pages: int, modules: int) -> str:
    counts = ((pages, PAGES), (modules, ("module", "modules")))
    what = " and ".join(counted(*each) for each in counts if each[0]) or "no page and no module"
    return f"This is a partial run, of {what}."


@contextlib.contextmanager
def _said(app: Application) -> Iterator[list[str]]:
    """What the extension says besides findings and progress, which else only the log would get."""
    said: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        if record.levelno == logging.INFO and record.getMessage().startswith(_SAID):
            said.append(record.getMessage())
        return False

    handler, printed = logging.Handler(), io.StringIO()
    handler.addFilter(keep)
    logging.getLogger("sphinx.sphinx_copyfrom").addHandler(handler)
    with contextlib.ExitStack() as stack:  # Commands to a CI service are printed at the end.
        redirect = contextlib.redirect_stdout(printed)
        app.connect("build-finished", lambda *_: stack.enter_context(redirect), priority=0)
        yield said
    said[:0] = printed.getvalue().splitlines()


def _checked(app: Application, last_lines: list[str]) -> CheckedSite:
    site, env = app.site, app.env
    build = builds[env]
    report = build.report
    assert report
    needed = (os.path.join(env.srcdir, f) for files in env.dependencies.values() for f in files)
    named = [site.srcdir] if site.parts is None else site.parts
    settings = site.confdir / "conf.py", site.root / "pyproject.toml", build.settings.baseline
    inputs = {*map(str, (*named, *site.files, *settings))}
    inputs.update(mirror.original(os.path.normpath(path)) for path in needed)
    inputs.update(library.path for library in build.results.libraries)
    parts = ("sphinx", "docutils", "myst_parser", "markdown_it", "jinja2", "pygments")
    return CheckedSite(
        [finding for finding in report.findings if not report.is_suppressed(finding)],
        report.advice if any(finding.edits for finding in report.failing) else {},
        last_lines,
        build.settings,
        build.baseline,
        build.files,
        sorted(path for path in inputs if path and not is_installed(Path(path))),
        [name for name in sys.modules if name.partition(".")[0] in parts],
        _confirmed(build),
        {page: mirror.original(record.files[0]) for page, record in records.of(env).items()},
    )


def _confirmed(build: Build) -> dict[str, int]:
    entries = (entry for own in build.results.entries.values() for entry in own)
    places = {each.place for each in entries if each.status in (Status.PASSED, Status.VERIFIED)}
    counts = Counter(place.page for place in places)
    return {page: counts[page] for page in build.digests}
