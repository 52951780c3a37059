"""``copyfrom_continue``: pages that start with the names that another page ends with."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from . import sessions
from .imports import NO_LIBRARY
from .model import BlockSession

#: By the name of their page.
Sessions = Mapping[str, list[BlockSession]]


def is_own(ready: BlockSession) -> bool:
    """Whether it is of the page's own blocks, and not of a docstring."""
    return not ready.session.module


def continued(page: str, site: Sessions, earlier: Mapping[str, str]) -> list[BlockSession]:
    """The sessions of a page, its own after those of the whole chain before it."""
    chain, name = [], page
    while (name := earlier.get(name, "")) in site:
        chain.append(name)
    before = [each for name in reversed(chain) for each in site[name] if is_own(each)]
    return [_after(each, before) if before and is_own(each) else each for each in site[page]]


def _after(ready: BlockSession, before: list[BlockSession]) -> BlockSession:
    ready = sessions.after(ready, *(example for each in before for example in each.session.blocks))
    # Its imports may all be on the earlier pages, and so tell nothing of its library.
    libraries = (each.session.library for each in (ready, *before))
    library = next((each for each in libraries if each.name != NO_LIBRARY), ready.session.library)
    return replace(ready, session=replace(ready.session, library=library))
