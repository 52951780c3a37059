"""Store what reading finds: requests on nodes, and a record of each page on the environment."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar, cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..engine.pages import Page
from ..engine.skips import Skip
from ..model.document import Request

T = TypeVar("T")

#: The attribute in which a placeholder carries its request, and so finds its own result.
REQUEST = "copyfrom"
#: The attribute that gives the reason of a ``copyfrom-skip`` which covers the node.
SKIPPED = "copyfrom_skipped"
#: The attribute of a block that a directive's own check runs, so that no other check takes it.
TAKEN = "copyfrom_taken"


@dataclass(frozen=True)
class PageRecord:
    """What the environment keeps of a page between builds."""

    page: Page
    #: The objects whose docstrings the page shows. It is read again when such a docstring changes.
    objects: tuple[str, ...]


def of(env: BuildEnvironment) -> dict[str, PageRecord]:
    """Return the record of each page that has been read."""
    pages: dict[str, PageRecord] = vars(env).setdefault("copyfrom_pages", {})
    return pages


def while_reading(env: BuildEnvironment, name: str, make: Callable[[], T]) -> T:
    """Return what is kept under a name until the page has been read. The first call makes it."""
    key = f"copyfrom_{name}"
    if key not in env.current_document:
        env.current_document[key] = make()
    return cast("T", env.current_document[key])


def ask(env: BuildEnvironment, request: Request, node: nodes.Element | None = None) -> None:
    """Add a request that has no placeholder to the page being read. It is about ``node``."""
    asked(env).extend(with_skip(request, node))


def asked(env: BuildEnvironment) -> list[Request]:
    """Return the requests without a placeholder that the page being read has made so far."""
    return while_reading(env, "requests", list)


def why_skipped(node: nodes.Element) -> str:
    return str(node.get(SKIPPED, ""))


def with_skip(request: Request, node: nodes.Element | None) -> list[Request]:
    """Return the request, and a ``Skip`` if a ``copyfrom-skip`` covers its node."""
    reason = "" if node is None else why_skipped(node)
    return [request, Skip(request.place, reason)] if reason else [request]


def purge(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    of(env).pop(docname, None)


def merge(
    app: Sphinx, env: BuildEnvironment, docnames: Iterable[str], other: BuildEnvironment
) -> None:
    of(env).update((name, of(other)[name]) for name in docnames if name in of(other))
