"""Compare a build with a base build: which pages differ and why, and which findings are new."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core.codec import digest
from ..engine.baseline import BaselineEntry, entries_in, entries_of
from ..model.findings import Finding
from . import quotes
from .quotes import Difference, Quotes

#: For each ``why`` of ``report.json``, what has happened to the page.
WHY = {
    "added": "is new",
    "source": "was edited, or a file that it includes was",
    "library": "was not edited, but what it takes from the library has changed",
    "broken": "was not edited, but has a finding that it did not have",
    "removed": "was deleted",
}
NO_BASE = "There is no base report, so changed pages are not listed."
NO_DIFFS = "The base report is from a version that kept no copied text, so there are no diffs."


class BaseReportError(ValueError):
    """``copyfrom_compare_to`` is not a report."""


@dataclass(frozen=True)
class Base:
    """The build that this one is compared with."""

    pages: dict[str, str]
    faults: Counter[BaselineEntry]
    #: None if the base report comes from a release that stored no quotes.
    quotes: Quotes | None

    def lacks(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the findings that the base build did not have.

        Findings are compared as in a baseline, so a finding that has only moved is not new.
        """
        unmatched, lacking = self.faults.copy(), []
        for finding in findings:
            entries = entries_of(finding)
            unmatched.subtract(entries)
            if any(unmatched[entry] < 0 for entry in entries):
                lacking.append(finding)
        return lacking


@dataclass(frozen=True)
class PageChange:
    """How a page differs from the same page in the base build."""

    #: A key of ``WHY``.
    why: str
    differences: tuple[Difference, ...] = ()


def page_digest(written: str, copied: object) -> str:
    """Return a digest of a page's source and of what the page copies.

    The digest has two halves, so that a comparison can tell an edit from a change in the library.
    """
    return f"{written[:16]}-{digest(copied)[:16]}"


def read_base(path: str) -> Base | None:
    """Read the base build's report. Return None if there is none, as on a first pull request."""
    if not path or not Path(path).exists():
        return None
    try:
        data = json.loads(Path(path).read_bytes())
        return Base(
            {page: str(value) for page, value in data["pages"].items()},
            entries_in({"findings": (), **data}),
            quotes.from_json(data["quotes"]) if "quotes" in data else None,
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BaseReportError(
            f"copyfrom_compare_to: {path} is not a report ({type(error).__name__}: {error}). "
            "Name the report.json of the base branch's build."
        ) from None


def compare(
    base: Base, pages: Mapping[str, str], quoted: Quotes, new: Iterable[Finding], is_whole: bool
) -> dict[str, PageChange]:
    """Return the change of each page that differs from the base build's.

    ``new`` are the findings outside the baseline. Only a run that ``is_whole`` can miss a page.
    """
    changes = {}
    broken = {finding.place.page for finding in base.lacks(new) if not finding.whole_library}
    for page, current_digest in pages.items():
        if page not in base.pages:
            changes[page] = PageChange("added")
        elif base.pages[page] != current_digest:
            is_edited = base.pages[page].partition("-")[0] != current_digest.partition("-")[0]
            differences = (
                quotes.differences(base.quotes.get(page, []), quoted.get(page, []), is_edited)
                if base.quotes is not None
                else ()
            )
            changes[page] = PageChange("source" if is_edited else "library", tuple(differences))
        elif page in broken:
            changes[page] = PageChange("broken")
    gone = sorted(base.pages.keys() - pages.keys()) if is_whole else ()
    return changes | dict.fromkeys(gone, PageChange("removed"))
