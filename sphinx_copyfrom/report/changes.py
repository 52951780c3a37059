"""Which pages differ from a base build's, why, and which findings that build did not have."""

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
    #: None if the report is of a version that kept none.
    quotes: Quotes | None

    def lacks(self, findings: Iterable[Finding]) -> list[Finding]:
        """Findings are told apart as in a baseline, so one that has only moved is not new."""
        left, lacking = self.faults.copy(), []
        for finding in findings:
            left.subtract(own := entries_of(finding))
            if any(left[entry] < 0 for entry in own):
                lacking.append(finding)
        return lacking


@dataclass(frozen=True)
class PageChange:
    #: A key of ``WHY``.
    why: str
    differences: tuple[Difference, ...] = ()


def page_digest(written: str, copied: object) -> str:
    """Two halves, so that a comparison can tell an edit from a change in the library."""
    return f"{written[:16]}-{digest(copied)[:16]}"


def read_base(path: str) -> Base | None:
    """None if there is no base, as on a project's first pull request."""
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


def compare(base: Base, pages: Mapping[str, str], quoted: Quotes) -> dict[str, PageChange]:
    changes = {}
    for page, now in pages.items():
        if page not in base.pages:
            changes[page] = PageChange("added")
        elif base.pages[page] != now:
            is_edited = base.pages[page].partition("-")[0] != now.partition("-")[0]
            differences = (
                quotes.differences(base.quotes.get(page, []), quoted.get(page, []), is_edited)
                if base.quotes is not None
                else ()
            )
            changes[page] = PageChange("source" if is_edited else "library", tuple(differences))
    return changes
