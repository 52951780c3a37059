"""Match the baseline where a docstring or a README is checked both inside and outside a site."""

from __future__ import annotations

import glob
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from ..core import mirror
from ..core.names import is_dotted_name
from ..model.findings import Finding
from .baseline import Baseline, BaselineEntry, entries_of
from .coverage import Coverage


def is_outside_the_site(page: str, srcdir: Path, project: Path | None) -> bool:
    """Return whether a baseline's page is a README or a module, which only ``check`` reads."""
    module = page.replace(".", "/")
    patterns = [glob.escape(page) + suffix for suffix in ("", ".md", ".markdown", ".rst", ".txt")]
    if is_dotted_name(page):
        patterns += (f"{at}{module}{end}" for at in ("", "*/") for end in (".py", "/__init__.py"))
    roots = {project or srcdir, srcdir.parent} - {srcdir} or {srcdir}
    found = (
        root / name
        for root in roots
        for pattern in patterns
        for name in glob.iglob(pattern, root_dir=root)
    )
    return any(map(Path.is_file, found))


def once_for_each_docstring(
    findings: list[Finding],
    outside: Collection[str],
    modules: Collection[str],
    baseline: Baseline,
    coverage: Coverage,
) -> Iterator[Finding]:
    """Yield a docstring's fault once, whether its module or a page has shown it.

    Outside a Sphinx site such a fault is also known if the baseline lists it under another page.
    """
    listed = defaultdict(list)
    for entry in baseline.counts:
        listed[_key_without_page(entry)].append(entry)
    shown = {_position(finding) for finding in findings if finding.place.page not in modules}
    for finding in findings:
        page = finding.place.page
        if page in modules and _position(finding) in shown:
            continue
        if page in outside and finding.place.path.endswith(".py") and not finding.known:
            elsewhere = [
                [
                    known
                    for known in listed[_key_without_page(entry)]
                    if known.page != page and not (known.page in modules and page in modules)
                ]
                for entry in entries_of(finding)
            ]
            if all(elsewhere):
                finding = replace(finding, known=True)
                for entry in (entry for entries in elsewhere for entry in entries):
                    coverage.skip_entry(entry)  # Its fault is still there.
        yield finding


def _key_without_page(entry: BaselineEntry) -> tuple[str, ...]:
    # A page may know the object by a shorter path.
    return entry.kind, entry.ref.rpartition(".")[2], entry.detail


def _position(finding: Finding) -> tuple[object, ...]:
    return mirror.original(finding.place.path), finding.place.line, finding.kind
