"""The course of a command's build: the files, the site's pages, and one verdict on them all."""

from __future__ import annotations

import contextlib
import io
import logging
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from sphinx.environment import BuildEnvironment
from sphinx.util import console
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ...core import mirror
from ...core.findings import shorten
from ...core.trees import is_installed
from ...pages import records
from ...report.totals import PAGES, counted
from ...sphinxext.state import builds
from ..changes import short_path
from ..project import tool_settings
from . import part
from .application import Application
from .files import FilesApplication
from .model import CheckedSite, Site

_SAID = "copyfrom: "


def build(site: Site) -> CheckedSite:
    console.nocolor()
    files = None
    if site.files or site.parts == ():
        with patch_docutils(site.confdir), docutils_namespace():
            files = FilesApplication(site)
            if site.parts == ():
                return _build(files, files)
            # Read apart from the site, whose extensions are not theirs, and judged with it.
            for name in sorted(files.env.found_docs):
                files.events.emit("env-purge-doc", files.env, name)
                files.builder.read_doc(name)
    with patch_docutils(site.confdir), docutils_namespace():
        kind = Application if site.parts is None else part.PartApplication
        return _build(kind(site, tool_settings(site.root) if files else {}), files)


def _build(app: Application, files: FilesApplication | None) -> CheckedSite:
    site, notes = app.site, []
    others = dict(records.of(files.env)) if files and files is not app else {}

    def gather(_: object, env: BuildEnvironment, docnames: list[str]) -> None:
        records.of(env).update(others)
        app.note_libraries(files.packages if files else ())
        # Sphinx insists on a root page. The next run finds these gone, and drops what they asked.
        for name in (app.config.root_doc, *others):
            env.all_docs.setdefault(name, 0)

    def narrow(_: object, env: BuildEnvironment) -> None:
        part.widen(app)
        pages, modules = {*part.chosen_pages(app), *others}, files.modules if files else set()
        part.narrow(app, pages, modules)
        if site.parts is not None:
            notes.append(_partial(len(pages - modules), len(modules)))

    if not site.is_whole:
        app.connect("env-before-read-docs", gather, priority=900)
        app.connect("env-updated", narrow, priority=901)
    with _said(app) as said:
        app.build()
    if app.guard.stopped:
        names = ", ".join(sorted(app.guard.stopped))
        notes.append(f"Stopped before they ran code or wrote in the project: {names}.")
    if files and files.scripts:
        names = shorten(", ".join(short_path(str(each)) for each in files.scripts), 300)
        notes.append(f"Not imported, since they seem to be scripts: {names}. Name one to check it.")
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
    )
