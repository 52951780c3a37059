"""``copyfrom_continue``: pages that start with the names that another page ends with."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import replace

from ...examples.consequences import defined_by
from ...examples.session import Role
from . import sessions
from .imports import NO_LIBRARY
from .model import BlockSession, ShownBlock

#: By the name of their page.
Sessions = Mapping[str, list[BlockSession]]


def is_own(ready: BlockSession) -> bool:
    """Whether it is of the page's own blocks, and not of a docstring."""
    return not ready.session.module


def continued(page: str, site: Sessions, earlier: Mapping[str, str]) -> list[BlockSession]:
    """The sessions of a page, its own after those of the whole chain before it."""
    chain = [page]
    while earlier.get(chain[-1]) in site:
        chain.append(earlier[chain[-1]])
    before: list[BlockSession] = []
    for name in reversed(chain[1:]):
        before += [_without_repeats(each, before) for each in site[name] if is_own(each)]
    return [_after(each, before) if before and is_own(each) else each for each in site[page]]


def _without_repeats(ready: BlockSession, before: list[BlockSession]) -> BlockSession:
    """A block without prompts may only remind the reader of what an earlier page has defined."""
    known = _defined(before)
    examples = tuple(
        replace(example, skip="an earlier page defines its names")
        if block and example.role is Role.CONTEXT and known & made_by(block)
        else example
        for block, example in zip(ready.blocks, ready.session.blocks, strict=True)
    )
    return replace(ready, session=replace(ready.session, blocks=examples))


def _after(ready: BlockSession, before: list[BlockSession]) -> BlockSession:
    ready = _without_repeats(ready, before)
    ready = sessions.after(ready, *(example for each in before for example in each.session.blocks))
    # Its imports may all be on the earlier pages, and so tell nothing of its library.
    libraries = (each.session.library for each in (ready, *before))
    library = next((each for each in libraries if each.name != NO_LIBRARY), ready.session.library)
    return replace(ready, session=replace(ready.session, library=library))


def _defined(own: list[BlockSession]) -> set[str]:
    blocks = (block for each in own if is_own(each) for block in each.blocks if block)
    return {name for block in blocks if not block.setting for name in made_by(block)}


@functools.lru_cache(maxsize=10_000)
def made_by(block: ShownBlock) -> set[str]:
    """Imports are left to the advice on ``setup``."""
    return {name for name, imported in defined_by(sessions.code_of(block)).items() if not imported}
