"""The one function that checks documents, whichever front end has read them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from .engine import step
from .engine.baseline import Baseline, BaselineError
from .engine.check import SiteFacts
from .engine.outside import is_outside_the_site, once_for_each_docstring
from .engine.pages import Page, collect
from .engine.registry import Registry
from .engine.step import Results
from .library.libraries import Libraries
from .model.document import Document
from .model.edits import TextFiles
from .model.kinds import LEFTOVER
from .model.settings import SettingError
from .plugins import all_checks
from .report import changes, quotes
from .report.data import Report, address_of

#: Documents, and the libraries that they are to be held against.
Group = tuple[Iterable[Document | Page], Libraries]


def check(
    documents: Iterable[Document | Page],
    libraries: Libraries,
    checks: Registry | None = None,
    site: SiteFacts | None = None,
    files: TextFiles | None = None,
    further: Iterable[Group] = (),
) -> Report:
    """Check documents against the libraries, and return the report with the baseline applied.

    ``further`` has the documents that need libraries of their own, such as a second module of one
    name. Raises ``SettingError`` if the baseline or the base report cannot be read.
    """
    settings, checks, site = libraries.settings, checks or all_checks(), site or SiteFacts()
    files = files or TextFiles(srcdir=site.srcdir)
    try:
        baseline = Baseline.read(settings.baseline, checks.kinds)
        base = changes.read_base(settings.compare_to)
    except (BaselineError, changes.BaseReportError) as error:
        raise SettingError(str(error)) from None

    def judge(
        given: Iterable[Document | Page], against: Libraries
    ) -> tuple[dict[str, Page], Results]:
        collected = (d if isinstance(d, Page) else collect(d, checks, settings) for d in given)
        pages = {page.name: page for page in sorted(collected, key=lambda page: page.name)}
        requests = (request for page in pages.values() for request in page.requests)
        return pages, step.judge(requests, checks, against, baseline, files, site)

    pages, results = judge(documents, libraries)
    for group in further:
        more_pages, more_results = judge(*group)
        pages, results = pages | more_pages, results.joined(more_results, more_pages)
    results = _with_baseline(results, pages, baseline, site, files)
    digests = {
        name: changes.page_digest(page.written, [page.generated, *_shown(page, results)])
        for name, page in pages.items()
    }
    quoted = quotes.collect(results)
    new = (f for f in results.findings if not (f.known or _is_suppressed(f.kind, site)))
    return Report(
        results=results,
        pages=pages,
        digests=digests,
        quotes=quoted,
        base=base,
        changes=changes.compare(base, digests, quoted, new, site.chosen is None) if base else {},
        addresses={name: address_of(f"{name}.html") for name in pages},
        settings=settings,
        srcdir=site.srcdir,
        suppressed=frozenset(kind for kind in checks.kinds if _is_suppressed(kind, site)),
        files=files,
        baseline=baseline,
    )


def _with_baseline(
    results: Results,
    pages: Mapping[str, Page],
    baseline: Baseline,
    site: SiteFacts,
    files: TextFiles,
) -> Results:
    """Mark the known findings, and leave out what is of pages that were not chosen."""
    findings = baseline.mark(sorted(results.findings, key=lambda finding: finding.place))
    entries, coverage = results.entries, results.coverage
    if (chosen := site.chosen) is not None:
        coverage.narrow(chosen)
        findings = [each for each in findings if each.whole_library or each.place.page in chosen]
        entries = {
            section: [entry for entry in listed if entry.place.page in chosen]
            for section, listed in entries.items()
        }
    elif site.srcdir:
        for entry in (each for each in baseline.counts if each.page not in pages):
            if is_outside_the_site(entry.page, Path(site.srcdir), files.project):
                coverage.skip_entry(entry)
    if site.outside:
        modules = {name for name, page in pages.items() if page.is_module}
        findings = list(
            once_for_each_docstring(findings, site.outside, modules, baseline, coverage)
        )
    coverage.kinds.discard(LEFTOVER)  # Only a front end that writes HTML can look for these.
    return replace(results, findings=findings, entries=entries)


def _shown(page: Page, results: Results) -> Iterator[object]:
    """Yield what a page takes from elsewhere, free of line numbers and paths."""
    for request in page.requests:
        if owner := results.checks.get(request):
            yield from owner.shown(request, results.of[request])


def _is_suppressed(kind: str, site: SiteFacts) -> bool:
    return not {"copyfrom", "copyfrom.*", f"copyfrom.{kind}"}.isdisjoint(site.suppress_warnings)
