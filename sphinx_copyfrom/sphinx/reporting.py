"""Log findings as Sphinx warnings, and write the report at the end of a build."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.util import logging

from ..core import files
from ..core.folders import relative_path, short_path
from ..model.findings import Finding
from ..model.kinds import LEFTOVER
from ..report import github, render, terminal
from ..report.data import Report, address_of
from ..report.page import SiteLinks
from ..report.terminal import warning_text
from ..report.totals import coverage_line, outcome_line
from . import leftover, preview
from .assets import writes_html
from .output_record import state_file
from .state import Build

logger = logging.getLogger("sphinx_copyfrom")


def say(text: str) -> None:
    logger.info("%s", terminal.notice(text))


def warn(findings: Iterable[Finding], advice: Mapping[Finding, str]) -> None:
    """Log a warning for each finding that the baseline does not know."""
    for finding in findings:
        if not finding.known:
            message = warning_text(finding, advice)
            # The location is a string, since Sphinx takes a tuple's path for a document's name.
            at = f"{finding.place.path}:{finding.place.line}"
            logger.warning("%s", message, type="copyfrom", subtype=str(finding.kind), location=at)


def conclude(app: Sphinx, build: Build) -> None:
    """Look for leftover markers, warn of the last findings, and write the report."""
    report, builder = build.report, app.builder
    is_html = writes_html(builder)
    build.written.save(leftover.scan(builder, build.written.fresh) if is_html else {})
    if is_html:
        report.results.coverage.kinds.add(LEFTOVER)
        late = report.baseline.mark(leftover.findings(app.env, build.written.leftovers))
        report = replace(report, late=tuple(late), addresses=_addresses(builder, report.pages))
    last = report.findings[len(report.results.findings) :]
    warn(last, report.advice if any(f.edits and not f.known for f in last) else {})
    where = _write(app, report, Path(report.settings.report_dir))
    github.print_commands(github.publish(report), "\n")  # Sphinx may be in the middle of a line.
    remarks = terminal.remarks(report, writes_pages=builder.name != "copyfrom")
    for line in (*remarks, outcome_line(report), coverage_line(report.results), where):
        say(line)


def _write(app: Sphinx, report: Report, folder: Path) -> str:
    """Write the report, and return the sentence that says where it is."""
    builder = app.builder
    try:
        site = _site(builder, report, folder)
        render.write_all(report, folder, site, state_file(builder, "report"))
    except OSError as error:
        # The default may be in a home folder, which a container need not have.
        if app.config.copyfrom_report_dir or report.preview_url:
            raise
        return (
            f"The report was not written to {folder}, since {files.reason(error)}. "
            "Pass -d, or set copyfrom_report_dir."
        )
    if writes_html(builder):
        preview.publish(report, folder, Path(builder.outdir), builder.config.language)
    return f"Report: {short_path(str(folder / 'index.html'))}"


def _site(builder: Builder, report: Report, folder: Path) -> SiteLinks | None:
    """Return how the report links to the built pages, or None if there are none."""
    if report.preview_url:
        return SiteLinks(report.preview_url)
    if not writes_html(builder):
        return None
    url = quote(Path(relative_path(builder.outdir, folder)).as_posix()) + "/"
    return SiteLinks(url, only_at=(folder / "index.html").as_uri())


def _addresses(builder: Builder, pages: Iterable[str]) -> dict[str, str]:
    def address(page: str) -> str:
        uri = builder.get_target_uri(page)
        if uri.startswith("#"):  # In singlehtml.
            uri = f"{builder.config.root_doc}{getattr(builder, 'out_suffix', '')}{uri}"
        return address_of(uri)

    return {page: address(page) for page in pages}
