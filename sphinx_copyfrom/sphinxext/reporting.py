"""Findings as Sphinx warnings, and the report at the end of a build."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.util import logging

from ..core.baseline import Entry
from ..core.findings import Finding
from ..core.kinds import LEFTOVER, SHARED
from ..core.text import printable
from ..report import github, render
from ..report.data import Report, totals_line
from ..report.mends import with_mend
from . import leftover
from .assets import writes_html
from .state import Build, registries

logger = logging.getLogger("sphinx_copyfrom")

_PUBLISHED = "_copyfrom"


def suppressed_kinds(app: Sphinx) -> frozenset[str]:
    patterns = app.config.suppress_warnings
    kinds = registries[app].kinds
    return frozenset(k for k in kinds if logging.is_suppressed_warning("copyfrom", k, patterns))


def warn(app: Sphinx, findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.known:
            continue
        message = github.defused(printable(with_mend(finding)).replace("\n", "\n  "))
        # A string: Sphinx would take a tuple's path for a document's name.
        location = f"{finding.place.path}:{finding.place.line}"
        logger.warning("%s", message, type="copyfrom", subtype=str(finding.kind), location=location)
        if not logging.is_suppressed_warning(
            "copyfrom", finding.kind, app.config.suppress_warnings
        ):
            github.annotate(finding)


def conclude(app: Sphinx, build: Build) -> Report:
    builder, settings = app.builder, build.settings
    is_html = writes_html(builder)
    build.written.save(leftover.scan(builder, build.written.fresh) if is_html else {})
    late = build.baseline.mark(leftover.findings(app.env, build.written.leftovers))
    found = [*build.results.findings, *late]

    def was_checked(entry: Entry) -> bool:
        return entry.kind in looked_for and entry[1:3] not in unchecked

    checks = build.results.checks
    looked_for = {kind for check in checks if check.is_on(settings) for kind in check.kinds}
    looked_for.update(kind for kind in SHARED if is_html or kind != LEFTOVER)
    unchecked = {Entry.make("", page, ref, "")[1:3] for page, ref in build.results.unchecked}
    about_baseline = [*build.baseline.faults, *build.baseline.stale(found, was_checked)]
    warn(app, [*late, *about_baseline])

    addresses = {page: _address(builder, page) for page in build.digests}
    report = Report(
        build.results,
        [*found, *about_baseline],
        build.digests,
        build.changes,
        addresses,
        settings.preview_url and settings.preview_url.rstrip("/") + "/",
        str(app.srcdir),
        suppressed_kinds(app),
        build.files,
    )
    folder = Path(settings.report_dir)
    site = quote(Path(_relative(builder.outdir, folder)).as_posix()) + "/" if is_html else None
    render.write_all(report, folder, report.preview_url or site)
    if is_html:
        _publish(report, folder, Path(builder.outdir, _PUBLISHED))
    github.add_to_job_summary(folder / "summary.md")
    if settings.compare_to and build.changes is None:
        logger.info("copyfrom: %s does not exist, so no pages are compared.", settings.compare_to)
    for remark in build.results.remarks:
        logger.info("copyfrom: %s", github.defused(printable(remark)))
    logger.info("copyfrom: %s Report: %s", totals_line(report), _relative(folder / "index.html"))
    return report


def _relative(path: os.PathLike[str], start: str | Path = os.curdir) -> str:
    try:
        return os.path.relpath(path, start)
    except ValueError:  # On another drive.
        return str(path)


def _address(builder: Builder, page: str) -> str:
    address = builder.get_target_uri(page) if writes_html(builder) else f"{page}.html"
    return quote(unquote(address), safe="/#")


def _publish(report: Report, folder: Path, published: Path) -> None:
    if report.preview_url and published != folder:
        render.write_html(report, published, "../")
        shutil.copyfile(folder / "report.json", published / "report.json")
    elif published != folder and (published / "report.json").exists():
        shutil.rmtree(published)  # An earlier preview left it.
