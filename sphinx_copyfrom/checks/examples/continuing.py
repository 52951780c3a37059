"""Apply ``copyfrom_continue``, by which a page starts with the names that another page defines."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import replace

from ...core.codec import digest
from ...examples.consequences import defined_by
from ...examples.planning import plan_of
from ...examples.session import Role
from ...examples.verdicts import verdicts
from ...model.findings import MalformedError, Status
from ...model.settings import Settings
from . import sessions
from .imports import NO_LIBRARY
from .model import BlockSession, ShownBlock

#: The sessions of each page, by the page's name.
Sessions = Mapping[str, list[BlockSession]]


def is_page_session(ready: BlockSession) -> bool:
    """Return whether a session holds blocks written in the page, and not in a docstring."""
    return not ready.session.module


def continued(page: str, site: Sessions, earlier: Mapping[str, str]) -> list[BlockSession]:
    """Return a page's sessions, preceded by the examples of all the pages that it continues."""
    chain = [page]
    while earlier.get(chain[-1]) in site:
        chain.append(earlier[chain[-1]])
    before: list[BlockSession] = []
    for name in reversed(chain[1:]):
        before += [
            _without_repeats(ready, before) for ready in site[name] if is_page_session(ready)
        ]
    return [
        _after(ready, before) if before and is_page_session(ready) else ready
        for ready in site[page]
    ]


def _without_repeats(ready: BlockSession, before: list[BlockSession]) -> BlockSession:
    """Skip the blocks without prompts that define a name which an earlier page has defined.

    Such a block may be there only to remind the reader.
    """
    known = _defined(before)
    examples = tuple(
        replace(example, skip="an earlier page defines its names")
        if block and example.role is Role.CONTEXT and known & names_assigned_by(block)
        else example
        for block, example in zip(ready.blocks, ready.session.blocks, strict=True)
    )
    return replace(ready, session=replace(ready.session, blocks=examples))


def _after(ready: BlockSession, before: list[BlockSession]) -> BlockSession:
    """Return the session with the examples of earlier sessions in front."""
    ready = _without_repeats(ready, before)
    ready = sessions.after(
        ready, *(example for earlier in before for example in earlier.session.blocks)
    )
    # The page's imports may all be on earlier pages, which then decide its library.
    libraries = (member.session.library for member in (ready, *before))
    library = next(
        (candidate for candidate in libraries if candidate.name != NO_LIBRARY),
        ready.session.library,
    )
    return replace(ready, session=replace(ready.session, library=library))


def _defined(page_sessions: list[BlockSession]) -> set[str]:
    blocks = (
        block
        for ready in page_sessions
        if is_page_session(ready)
        for block in ready.blocks
        if block
    )
    return {name for block in blocks if not block.setting for name in names_assigned_by(block)}


@functools.lru_cache(maxsize=10_000)
def names_assigned_by(block: ShownBlock) -> set[str]:
    """Return the names that a block defines, except imports, which the ``setup`` advice covers."""
    return {name for name, imported in defined_by(sessions.code_of(block)).items() if not imported}


def would_pass(block: ShownBlock, other: str, site: Sessions, settings: Settings) -> bool:
    """Return whether a block would be free of faults if its page continued another, by a trial."""
    page, earlier = block.place.page, dict(settings.continue_)
    chain = [other]
    while chain[-1] in earlier:
        chain.append(earlier[chain[-1]])
    if page in chain:
        return False
    ready = next(r for r in continued(page, site, earlier | {page: other}) if block in r.blocks)
    examples = ready.session.blocks[: ready.blocks.index(block) + 1]
    try:
        plan = plan_of(replace(ready.session, blocks=examples), settings)
    except MalformedError:  # The other page's library has a bad `flags` setting.
        return False
    library, key = plan.session.library, f"trial {digest(repr(plan.task), block.text)}"
    passes = library.recall(bool, key)
    if passes is None:
        outcome = library.run(plan.task, fresh=plan.fresh, seconds=plan.seconds)
        result = verdicts(plan, outcome, settings)[-1]
        passes = result.status in (Status.PASSED, Status.PARTIAL) or bool(result.refused)
        library.remember(key, passes, outcome.imports)
    return passes
