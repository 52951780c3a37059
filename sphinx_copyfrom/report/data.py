"""The content of the report, from which each of its formats is made."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from ..core import mirror
from ..core.codec import digest
from ..core.trees import is_installed, repository_of
from ..engine import installed
from ..engine.baseline import Baseline
from ..engine.check import Entry
from ..engine.pages import Page
from ..engine.patches import Patch
from ..engine.step import Results
from ..model.edits import TextFiles
from ..model.findings import Finding, Place
from ..model.settings import Settings
from . import fixable, quotes
from .changes import Base, PageChange

VERSION = 1
#: The folder of a preview's site in which its report is published.
PUBLISHED = "_copyfrom"


@dataclass(frozen=True)
class Report:
    """All that a check has found."""

    results: Results
    pages: dict[str, Page]
    #: For each page, a digest of its source and of all that it copies.
    digests: dict[str, str]
    quotes: quotes.Quotes
    #: The base build to compare with, if there is one, and the pages that differ from it.
    base: Base | None
    changes: dict[str, PageChange]
    #: Each page's address, relative to the site.
    addresses: dict[str, str]
    settings: Settings
    srcdir: str
    #: The kinds of finding that ``suppress_warnings`` silences.
    suppressed: frozenset[str]
    files: TextFiles
    baseline: Baseline
    #: Findings in the written HTML pages, which are made after the checks have run.
    late: tuple[Finding, ...] = ()

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings of the checks, of the written pages, and about the baseline itself."""
        found = [*self.results.findings, *self.late]
        stale = self.baseline.stale(found, self.results.coverage.covers, self.files)
        return [*found, *self.baseline.faults, *stale]

    @property
    def preview_url(self) -> str:
        """The address of the preview site with a final slash, or an empty string."""
        url = self.settings.preview_url
        return url.rstrip("/") + "/" if url else ""

    def is_suppressed(self, finding: Finding) -> bool:
        return finding.kind in self.suppressed

    def status(self, finding: Finding) -> str:
        """Return "known", "suppressed" or "new"."""
        if finding.known:
            return "known"
        return "suppressed" if self.is_suppressed(finding) else "new"

    @cached_property
    def failing(self) -> list[Finding]:
        """The findings that warn: neither in the baseline nor suppressed."""
        return [finding for finding in self.findings if self.status(finding) == "new"]

    @cached_property
    def introduced(self) -> list[Finding]:
        """The failing findings that the base build did not have. Empty without a base."""
        lacking = self.base.lacks(self.findings) if self.base else []
        return [finding for finding in lacking if self.status(finding) == "new"]

    @cached_property
    def by_urgency(self) -> list[Finding]:
        """The failing findings in review order: introduced ones, then those on changed pages."""
        introduced = set(self.introduced)
        return sorted(
            self.failing, key=lambda f: (f not in introduced, f.place.page not in self.changes)
        )

    @cached_property
    def fixable(self) -> list[Finding]:
        """The findings that carry edits and are not suppressed."""
        return [f for f in self.findings if f.edits and not self.is_suppressed(f)]

    @cached_property
    def patch(self) -> Patch:
        return Patch.of(self.fixable, self.files, self.baseline)

    @cached_property
    def advice(self) -> dict[Finding, str]:
        """For each finding with edits, a sentence on whether ``fix`` can correct it."""
        return fixable.advice(self.patch)

    @cached_property
    def left(self) -> dict[str, list[Place]]:
        """The blocks that were neither run nor read, by reason, the commonest first."""
        places = defaultdict(list)
        for place, block in sorted(self.results.coverage.blocks.items()):
            if block.use == "left":
                places[block.reason].append(place)
        return dict(sorted(places.items(), key=lambda pair: -len(pair[1])))

    def title(self, checked: Entry | Finding) -> str:
        """Return the title that the check gave to an entry or a finding, or else its reference."""
        return self._titles.get((checked.place, checked.ref), checked.ref)

    @cached_property
    def _titles(self) -> dict[tuple[Place, str], str]:
        entries = (entry for section in self.results.entries.values() for entry in section)
        return {(e.place, e.ref): e.keys["title"] for e in entries if e.keys.get("title")}

    def where(self, place: Place) -> str:
        """Return a place as ``file:line``."""
        return f"{self.name(place.path)}:{place.line}"

    @cached_property
    def name(self) -> Callable[[str], str]:
        """A function that gives a file's name for people and CI services.

        A file inside the repository is named from the repository's root.
        """
        workspace = os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
        root = (repository_of(Path(self.srcdir)) or Path(workspace)).resolve()

        @cache
        def name(path: str) -> str:
            source = installed.source_of(mirror.original(path), self.files.project)
            file = Path(os.path.realpath(source))
            # An environment may lie in the repository's folder, but is no part of it.
            is_inside = path and file.is_relative_to(root) and not is_installed(file)
            return file.relative_to(root).as_posix() if is_inside else source

        return name

    def file(self, place: Place) -> str:
        """Return the file of a place, as the JSON files name it."""
        return self.relative(place.path)

    def relative(self, path: str) -> str:
        """Return a path as the JSON files give it: from the source folder, if it lies inside."""
        return mirror.original(path).removeprefix(self.srcdir + os.sep).replace(os.sep, "/")

    def url(self, page: str) -> str:
        return self.preview_url + self.addresses[page]

    @cached_property
    def boxes(self) -> dict[Finding, str]:
        """For each finding, the URL fragment of its box in a preview."""
        return box_ids(self.results.findings) if self.preview_url else {}

    def address(self, finding: Finding) -> str:
        """Return a finding's address relative to the site, or "" if the finding is on no page."""
        address = self.addresses.get(finding.place.page)
        if address is None:
            return ""
        box = self.boxes.get(finding)
        if box:
            return f"{address.partition('#')[0]}#{box}"
        return address or "./"

    @cached_property
    def json(self) -> dict[str, Any]:
        """The content of ``report.json``."""
        results = self.results
        return {
            "version": VERSION,
            "libraries": [vars(library) for library in results.libraries],
            **{name: list(map(self._entry, entries)) for name, entries in results.entries.items()},
            "findings": [self._finding(finding) for finding in self.findings],
            "coverage": results.coverage.counts(),
            "left": [
                {"page": place.page, "file": self.file(place), "line": place.line, "reason": reason}
                for reason, places in self.left.items()
                for place in places
            ],
            "unchecked_entries": self.baseline.unchecked(results.coverage.covers),
            "remarks": results.remarks,
            "pages": self.digests,
            "changed_pages": [
                {
                    "page": page,
                    "url": self.url(page) if page in self.pages else None,
                    "why": change.why,
                }
                for page, change in self.changes.items()
            ],
            "differences": [
                {"page": page, **asdict(difference)}
                for page, change in self.changes.items()
                for difference in change.differences
            ],
            "quotes": quotes.to_json(self.quotes),
        }

    def _entry(self, entry: Entry) -> dict[str, Any]:
        return {
            "page": entry.place.page,
            "file": self.file(entry.place),
            "line": entry.place.line,
            **entry.keys,
            "status": entry.status.value,
            "reason": entry.reason,
            **({"excused_by": list(entry.excused_by)} if entry.excused_by else {}),
        }

    def _finding(self, finding: Finding) -> dict[str, Any]:
        problem = finding.problem
        edits = [
            {"file": self.relative(edit.path), "line": edit.line, "old": edit.old, "new": edit.new}
            | ({"to": self.relative(edit.to)} if edit.to else {})
            for edit in finding.edits
        ]
        return {
            "kind": str(finding.kind),
            "page": finding.place.page,
            "line": finding.place.line,
            "column": finding.place.column or None,
            "ref": finding.ref,
            "message": finding.message,
            "known": finding.known,
            "suppressed": self.is_suppressed(finding),
            "file": self.file(finding.place),
            "detail": problem.detail,
            "further": [{"kind": str(kind), "detail": detail} for kind, detail in problem.further],
            "whole_library": finding.whole_library,
            "expected": problem.expected,
            "actual": problem.actual,
            "fix": edits or None,
        }


def address_of(uri: str) -> str:
    """Return a page's address with the characters quoted that a link cannot hold."""
    return quote(unquote(uri), safe="/#") if re.search(r"[^\w./-]", uri, re.ASCII) else uri


def box_ids(findings: Iterable[Finding]) -> dict[Finding, str]:
    """Return an HTML id for each finding.

    An id holds no line number, so a link in an old comment still works after an edit.
    """
    seen: Counter[str] = Counter()
    ids = {}
    for finding in dict.fromkeys(findings):
        name = digest(finding.kind, finding.place.page, finding.ref, finding.problem.detail)[:10]
        seen[name] += 1
        ids[finding] = f"copyfrom-{name}" + (f"-{seen[name]}" if seen[name] > 1 else "")
    return ids


def by_page(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    pages = defaultdict(list)
    for finding in findings:
        pages[finding.place.page].append(finding)
    return dict(pages)
