"""What is kept of a document once the checks have collected their requests from it."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.codec import digest
from ..model.document import Document, Request
from ..model.settings import Settings
from .registry import Registry


@dataclass(frozen=True)
class Page:
    """The requests of a document, and the digests that tell whether it has changed.

    Sphinx pickles pages between builds, so a page holds no text of the document except in requests.
    """

    name: str
    path: str
    requests: tuple[Request, ...]
    #: Digests of what the author wrote or included, and of what autodoc added.
    written: str
    generated: str
    #: The other files that its text and its places come from.
    depends_on: tuple[str, ...]
    is_module: bool


def collect(document: Document, checks: Registry, settings: Settings) -> Page:
    """Have each check that is on collect its requests from a document."""
    requests = list(document.requests)
    for check in checks:
        if check.is_on(settings):
            requests += check.collect(document, settings)
    return Page(
        document.name,
        document.path,
        tuple(requests),
        digest(document.text.splitlines(), document.included),
        digest(document.generated),
        document.depends_on,
        document.is_module,
    )
