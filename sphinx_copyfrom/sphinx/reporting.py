"""Findings as Sphinx warnings, and the report at the end of a build."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.util import logging

from ..core import files, mirror
from ..core.text import printable
from ..model.findings import Finding
from ..model.kinds import LEFTOVER
from ..report import github, render, terminal
from ..report.data import Report
from ..report.page import SiteLinks
from ..report.totals import totals_line
from . import leftover, preview
from .assets import writes_html
from .output_record import state_file
from .state import Build, registries

logger = logging.getLogger("sphinx_copyfrom")

_NEEDS_QUOTING = re.compile(r"[^\w./-]", re.ASCII)


def suppressed_kinds(app: Sphinx) -> frozenset[str]:
    patterns = app.config.suppress_warnings
    kinds = registries[app].kinds
    return frozenset(k for k in kinds if logging.is_suppressed_warning("copyfrom", k, patterns))


def say(text: str) -> None:
    logger.info("copyfrom: %s", github.defused(printable(text)))


def warning_text(finding: Finding, advice: Mapping[Finding, str]) -> str:
    text = "\n".join(filter(None, (finding.message, advice.get(finding))))
    return github.defused(printable(text).replace("\n", "\n  "))


def warn(findings: Iterable[Finding], advice: Mapping[Finding, str]) -> None:
    for finding in findings:
        if not finding.known:
            message = warning_text(finding, advice)
            # A string: Sphinx would take a tuple's path for a document's name.
            at = f"{finding.place.path}:{finding.place.line}"
            logger.warning("%s", message, type="copyfrom", subtype=str(finding.kind), location=at)


def conclude(app: Sphinx, build: Build) -> Report:
    builder, settings = app.builder, build.settings
    late = _late_findings(app, build)
    report = Report(
        results=build.results,
        findings=[*build.results.findings, *late],
        pages=build.digests,
        quotes=build.quotes,
        base=build.base,
        changes=build.changes,
        addresses=_addresses(builder, build.digests),
        preview_url=settings.preview_url and settings.preview_url.rstrip("/") + "/",
        srcdir=mirror.original(str(app.srcdir)),
        suppressed=suppressed_kinds(app),
        files=build.files,
        baseline=build.baseline,
    )
    warn(late, report.advice if any(f.edits and not f.known for f in late) else {})
    where = _write(app, report, Path(settings.report_dir))
    github.publish(report)
    _last_lines(app, build, report, where)
    return report


def _write(app: Sphinx, report: Report, folder: Path) -> str:
    """Returns the sentence that says where the report is."""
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
        preview.publish(report, folder, Path(builder.outdir))
    return f"Report: {_relative(folder / 'index.html')}"


def _late_findings(app: Sphinx, build: Build) -> list[Finding]:
    """Those in the written pages, and those about the baseline, which must wait for them."""
    is_html = writes_html(app.builder)
    build.written.save(leftover.scan(app.builder, build.written.fresh) if is_html else {})
    late = build.baseline.mark(leftover.findings(app.env, build.written.leftovers))

    coverage = build.results.coverage
    if not is_html:
        coverage.kinds.discard(LEFTOVER)
    stale = build.baseline.stale([*build.results.findings, *late], coverage.covers, build.files)
    return [*late, *build.baseline.faults, *stale]


def _last_lines(app: Sphinx, build: Build, report: Report, where: str) -> None:
    settings, remarks = build.settings, build.results.remarks
    if settings.compare_to and not report.base:
        say(f"{settings.compare_to} does not exist, so no pages are compared.")
    elif report.base and app.builder.name == "copyfrom":  # It has no pages to show them in.
        say(terminal.comparison(report))
    else:
        for line in terminal.renumbered(report):
            say(line)
    for remark in remarks:
        if "\n" in remark:
            say(remark)
    sentences = [totals_line(report), *(remark for remark in remarks if "\n" not in remark)]
    say(f"{' '.join(sentences)} {where}")


def _relative(path: os.PathLike[str], start: str | Path = os.curdir) -> str:
    try:
        return os.path.relpath(path, start)
    except ValueError:  # On another drive.
        return str(path)


def _site(builder: Builder, report: Report, folder: Path) -> SiteLinks | None:
    if report.preview_url:
        return SiteLinks(report.preview_url)
    if not writes_html(builder):
        return None
    url = quote(Path(_relative(builder.outdir, folder)).as_posix()) + "/"
    return SiteLinks(url, only_at=(folder / "index.html").as_uri())


def _addresses(builder: Builder, pages: Iterable[str]) -> dict[str, str]:
    is_html = writes_html(builder)

    def address(page: str) -> str:
        uri = builder.get_target_uri(page) if is_html else f"{page}.html"
        if uri.startswith("#"):  # In singlehtml.
            uri = f"{builder.config.root_doc}{getattr(builder, 'out_suffix', '')}{uri}"
        return quote(unquote(uri), safe="/#") if _NEEDS_QUOTING.search(uri) else uri

    return {page: address(page) for page in pages}
