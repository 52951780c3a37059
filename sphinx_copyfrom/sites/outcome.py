"""Write the report of a checked site, and keep what the command needs of the result."""

from __future__ import annotations

import errno
import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core import files as disk
from ..core import mirror
from ..core.names import top_level
from ..core.trees import is_installed
from ..engine.baseline import Baseline
from ..library.foreground import ForegroundRun
from ..library.secrets import Secrets
from ..model.edits import TextFiles
from ..model.findings import Finding, Status
from ..model.kinds import Kind
from ..model.settings import PREFIX, Settings
from ..report import details, github, render, terminal
from ..report.data import Report
from ..report.totals import checked, coverage_line
from .progress import CommandProgress
from .site import Site, UsageError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
#: What a Sphinx build imports, and ``--watch`` can import once for all its builds.
_SPHINX_PACKAGES = ("sphinx", "docutils", "myst_parser", "markdown_it", "jinja2", "pygments")


@dataclass(frozen=True)
class CheckedSite:
    """The result of checking a site.

    It can be pickled, since a Sphinx site is built in another process.
    """

    #: All findings except those that ``suppress_warnings`` hides.
    findings: list[Finding]
    #: The kinds of finding that the site's checks can give, with those of its plug-ins.
    kinds: list[Kind]
    #: For each finding with edits, a sentence on whether ``fix`` can correct it.
    advice: Mapping[Finding, str]
    #: How many findings ``suppress_warnings`` hides.
    suppressed: int
    #: The commands for a CI service.
    commands: list[str]
    #: The lines that ``--verbose`` adds.
    details: list[str]
    #: For the closing lines: paragraphs of advice, a count for each section, and sentences on how
    #: much was covered.
    remarks: list[str]
    totals: list[str]
    notes: list[str]
    #: The report's ``index.html``, if it was written.
    report_page: str
    #: What no excerpt of a source may show. A ``conf.py`` may have added variables.
    secrets: Secrets
    settings: Settings
    baseline: Baseline
    files: TextFiles
    #: The files and folders that the verdicts depend on, and that somebody may edit.
    inputs: list[str]
    #: The modules of Sphinx and its dependencies that the build imported.
    modules: list[str]
    #: For each page, the number of places at which a check has passed.
    confirmed: dict[str, int]
    #: The file of each page.
    paths: dict[str, str]
    #: The example that ``Site.debugged`` names.
    foreground_run: ForegroundRun | None

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.known]


def conclude(
    report: Report, site: Site, progress: CommandProgress, notes: Sequence[str]
) -> CheckedSite:
    """Write the report. ``notes`` are sentences for the last lines."""
    findings = [finding for finding in report.findings if not report.is_suppressed(finding)]
    return CheckedSite(
        findings=findings,
        kinds=report.results.checks.kinds,
        advice=report.advice if any(finding.edits for finding in report.failing) else {},
        suppressed=len(report.findings) - len(findings),
        commands=[] if site.is_quiet else github.publish(report),
        details=list(details.lines(report)) if site.is_verbose else [],
        remarks=[*progress.notices, *terminal.remarks(report)],
        totals=checked(report.results),
        notes=[coverage_line(report.results), *site.notes, *notes],
        report_page=_write_report(report, site),
        secrets=Secrets(os.environ),
        settings=report.settings,
        baseline=report.baseline,
        files=report.files,
        inputs=_inputs(report, site),
        modules=[name for name in sys.modules if top_level(name) in _SPHINX_PACKAGES],
        confirmed=_confirmed(report),
        foreground_run=progress.foreground_run,
        paths={name: mirror.original(page.path) for name, page in report.pages.items()},
    )


def _write_report(report: Report, site: Site) -> str:
    """Write the report, and return the path of its page, or "" if nobody is likely to open it."""
    folder = Path(report.settings.report_dir)
    has_news = not site.is_quiet and bool(report.failing or report.changes)
    if not (has_news or f"{PREFIX}report_dir" in site.overrides):
        render.write_data(report, folder)
        return ""
    from ..report.page import SiteLinks  # It imports Jinja.

    links = SiteLinks(report.preview_url) if report.preview_url else None
    render.write_all(report, folder, links, site.work / "state" / "report")
    return str(folder / "index.html")


def _inputs(report: Report, site: Site) -> list[str]:
    named = [site.srcdir] if site.parts is None else site.parts
    settings = site.confdir / "conf.py", site.root / "pyproject.toml", report.settings.baseline
    inputs = {
        *map(str, (*named, *site.files, *settings, *(mkdocs.config for mkdocs in site.mkdocs)))
    }
    needed = (path for page in report.pages.values() for path in page.depends_on)
    inputs.update(mirror.original(os.path.normpath(path)) for path in needed)
    inputs.update(library.path for library in report.results.libraries)
    return sorted(path for path in inputs if path and not is_installed(Path(path)))


def _confirmed(report: Report) -> dict[str, int]:
    entries = (entry for listed in report.results.entries.values() for entry in listed)
    places = {entry.place for entry in entries if entry.status in (Status.PASSED, Status.VERIFIED)}
    counts = Counter(place.page for place in places)
    return {page: counts[page] for page in report.pages}


def disk_error_of(error: BaseException, site: Site) -> UsageError | None:
    """Return a ``UsageError`` if the error says that the disk is full or read-only."""
    if not (isinstance(error, OSError) and error.errno in _NO_ROOM):
        return None
    return UsageError(
        f"{error.filename or site.home} cannot be written, since {disk.reason(error)}."
    )
