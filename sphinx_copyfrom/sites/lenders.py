"""Give a check of some pages what it borrows from the other pages of their site.

The code check takes a name that a page never makes from the pages that do make it. Such a *lender*
is read, but nothing in it is run or reported.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from ..engine.pages import Page
from ..engine.registry import Registry
from ..engine.skips import Skip
from ..report.data import Report

#: The markup with which a page includes a file, in Sphinx, MyST and the extensions of MkDocs.
INCLUDES = re.compile(
    rb"(?:include|code)(?:::|\}) +\S+\.|include(?:::|\}|[-\w]*\s+[\"'])|:(?:file|load): |8<|\{[!*]"
)
#: The markup with which a page shows docstrings.
_DOCSTRINGS = re.compile(rb"(?:\.\. +|\{)auto\w+(?:::|\})|::: +\w")


def may_make(names: Collection[str], texts: Mapping[str, bytes]) -> list[str]:
    """Return the pages that spell one of the names, or that take code from elsewhere."""
    words = (r"import\s+\*" if name == "*" else rf"{re.escape(name)}(?!\w)" for name in names)
    patterns = re.compile("|".join(words).encode()), INCLUDES, _DOCSTRINGS
    return sorted(page for page, text in texts.items() if any(p.search(text) for p in patterns))


def as_lender(page: Page, checks: Registry) -> Page:
    """Return a page with only the requests that other pages may borrow from."""
    skips = (request for request in page.requests if isinstance(request, Skip))
    lent = (check.lent(request) for request in page.requests if (check := checks.get(request)))
    return replace(page, requests=(*skips, *filter(None, lent)))


def check_with_lenders(
    check: Callable[[Sequence[Page]], Report],
    read: Callable[[Collection[str]], list[Page]],
    lenders: Sequence[Page] = (),
) -> Report:
    """Check again until no unread page may make a name that was borrowed.

    ``check`` is given the lenders so far. ``read`` returns the further ones for some names.
    """
    while True:
        report = check(lenders)
        borrowed = report.results.borrowed
        if not (borrowed and (further := read(borrowed))):
            return report
        lenders = [*lenders, *further]
