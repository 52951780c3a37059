"""Build a Sphinx site for a command, and check its pages with the project's other files."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace

from sphinx.util import console
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ... import checking
from ...engine.check import SiteFacts
from ...engine.pages import Page
from ...engine.registry import Registry
from ...library.environment import Environment
from ...library.libraries import Libraries
from ...model.edits import TextFiles
from ...report.data import Report
from ...sites.files import OutsideFiles, check_files, partial_note
from ...sites.lenders import as_lender, check_with_lenders
from ...sites.outcome import CheckedSite, conclude
from ...sites.progress import CommandProgress
from ...sites.project import tool_settings
from ...sites.site import Site
from ..build import lenders_of
from . import conf_copy, part
from .application import Application
from .lone_pages import read_rest


def build(site: Site, progress: CommandProgress) -> CheckedSite:
    """Check a site. Call it in a process of its own, since it runs the site's ``conf.py``."""
    console.nocolor()
    progress.note("starting Sphinx")
    if not site.needs_pages:
        return check_files(site, read_rest, progress, conf_copy.evaluate(site))
    files = OutsideFiles(site, read_rest) if site.files else None
    if files:  # Autodoc is to show the same packages.
        roots = [root for root in files.package_roots if root not in (*sys.path, *files.folders)]
        sys.path[:] = dict.fromkeys([*roots, *sys.path, *files.folders])
    command = _Command(files, progress)
    with patch_docutils(site.confdir), docutils_namespace():
        kind = Application if site.parts is None else part.PartApplication
        app = command.app = kind(site, tool_settings(site.root) if files else {}, command)
        app.connect("env-purge-doc", lambda app, env, name: progress.note_page(name))
        app.build()
    assert command.report
    return conclude(command.report, site, progress, [*command.notes, *app.guard.notes()])


class _Command:
    """Checks the site once Sphinx has read it."""

    app: Application

    def __init__(self, files: OutsideFiles | None, progress: CommandProgress) -> None:
        self._files, self.progress = files, progress
        self.report: Report | None = None
        #: Sentences for the last lines.
        self.notes: list[str] = []

    def environment(self) -> Environment:
        return self._files.environment() if self._files else Environment()

    def check(
        self,
        pages: list[Page],
        libraries: Libraries,
        checks: Registry,
        site: SiteFacts,
        files: TextFiles,
    ) -> Report:
        app, checker = self.app, self._files or checking
        if not isinstance(app, part.PartApplication):
            self.report = checker.check(pages, libraries, checks, site, files)
            return self.report
        of_other_pages, lenders = app.libraries_of_other_pages(), lenders_of(app.env)
        judged = [page for page in pages if page.name not in lenders]

        def check(others: Sequence[Page]) -> Report:
            documented = dict.fromkeys((*site.documented, *of_other_pages))
            facts = replace(site, documented=documented, chosen=app.chosen)
            lent = (as_lender(page, checks) for page in others)
            return checker.check([*judged, *lent], libraries, checks, facts, files)

        kept = [page for page in pages if page.name in lenders]
        self.report = check_with_lenders(check, app.read_lenders, kept)
        app.widen(self.report)
        outside = self._files.names if self._files else ()
        self.notes.append(partial_note(self.report, {*app.chosen, *outside}))
        return self.report
