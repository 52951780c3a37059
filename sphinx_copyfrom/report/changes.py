"""Which pages differ from a base build's, and why."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from ..core.codec import digest


class BaseReportError(ValueError):
    """``copyfrom_compare_to`` is not a report."""


def page_digest(written: str, copied: object) -> str:
    """Two halves, so that a comparison can tell an edit from a change in the library."""
    return f"{written[:16]}-{digest(copied)[:16]}"


def read_base(path: str) -> dict[str, str] | None:
    """None if there is no base, as on a project's first pull request."""
    if not path or not Path(path).exists():
        return None
    try:
        pages = json.loads(Path(path).read_bytes())["pages"]
        return {page: str(value) for page, value in pages.items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise BaseReportError(
            f"copyfrom_compare_to: {path} is not a report ({type(error).__name__}: {error}). "
            "Name the report.json of the base branch's build."
        ) from None


def compare(base: Mapping[str, str], pages: Mapping[str, str]) -> dict[str, str]:
    changes = {}
    for page, now in pages.items():
        if page not in base:
            changes[page] = "added"
        elif base[page] != now:
            same_source = base[page].partition("-")[0] == now.partition("-")[0]
            changes[page] = "library" if same_source else "source"
    return changes
