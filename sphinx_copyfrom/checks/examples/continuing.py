"""``copyfrom_continue``: pages that start with the names that another page ends with."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from posixpath import dirname
from typing import NamedTuple

from ...engine.check import Context
from ...examples.advice import advise
from ...examples.consequences import defined_by
from ...examples.kinds import EXAMPLE_OUTPUT
from ...examples.runner import try_sessions
from ...examples.session import NOT_JUDGED, Role
from ...model.findings import Status
from ...model.settings import circle_in
from . import sessions
from .imports import NO_LIBRARY
from .markup import SiteMarkup
from .model import BlockSession, ShownBlock

#: Advice is tried before it is given, and each try runs a page again.
_MOST_PAGES, _MOST_TRIED, _MOST_IN_A_CHAIN = 40, 3, 10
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


def advise_continuing(
    site: Sessions, lacking: Mapping[str, set[str]], markup: SiteMarkup, context: Context
) -> None:
    """Try the pages that each page may continue, if it lacks names that they define."""
    if not lacking:
        return
    given, found = dict(context.settings.continue_), dict[str, str]()
    defines = {page: _defined(own) for page, own in site.items()}
    order = [
        page
        for page in dict.fromkeys([*context.site.contents(), *site])
        if any(map(is_own, site.get(page, ())))
    ]
    for page in [each for each in dict.fromkeys([*order, *lacking]) if each in lacking][
        :_MOST_PAGES
    ]:
        earlier = found | given
        tries = [{}, *_candidates(page, lacking[page], order, defines, earlier)]
        if len(tries) > 1 and page not in given:
            faults = [
                _faults(continued(page, site, each | earlier), markup, context) for each in tries
            ]
            # If most of it fails even then, each block would only become a finding of its own.
            if min(faults).share < 0.5:
                found = tries[faults.index(min(faults))] | found
    if found := {page: found[page] for page in sorted(found.keys() - given.keys())}:
        why = "Some pages fail less if they start with the names that another page ends with."
        advise(context, ("copyfrom_continue",), why, found)


def _defined(own: list[BlockSession]) -> set[str]:
    blocks = (block for each in own if is_own(each) for block in each.blocks if block)
    return {name for block in blocks if not block.setting for name in made_by(block)}


@functools.lru_cache(maxsize=10_000)
def made_by(block: ShownBlock) -> set[str]:
    """Imports are left to the advice on ``setup``."""
    return {name for name, imported in defined_by(sessions.code_of(block)).items() if not imported}


def _candidates(
    page: str,
    names: set[str],
    order: list[str],
    defines: Mapping[str, set[str]],
    earlier: dict[str, str],
) -> Iterator[dict[str, str]]:
    """In its folder, the pages that lead up to it, and those that define most of what it lacks."""
    order = [other for other in order if dirname(other) == dirname(page)]
    before = order[: order.index(page)] if page in order else []
    chain, wanted = [page], {name for name in names if any(name in defines[p] for p in before)}
    while wanted and len(chain) < _MOST_IN_A_CHAIN:
        chain.append(before[-len(chain)])
        wanted -= defines[chain[-1]]
    chains = [chain] if len(chain) > 1 and not wanted else []
    others = [other for other in order if other != page and names & defines[other]]
    best = sorted(others, key=lambda other: -len(names & defines[other]))[:_MOST_TRIED]
    for each in (*chains, *([page, other] for other in best)):
        links = dict(pairwise(each))
        if not circle_in(links | earlier):
            yield links


class _Faults(NamedTuple):
    """Of a page's own blocks: how many cannot run, and the share that does not pass."""

    not_run: int
    share: float


def _faults(ready: list[BlockSession], markup: SiteMarkup, context: Context) -> _Faults:
    own = [each for each in ready if is_own(each)]
    ran = try_sessions([each.session for each in own], context.libraries)
    judged = [
        (result, each.session.library)
        for each, found in zip(own, ran, strict=True)
        for block, result in zip(each.blocks, found, strict=True)
        if block and not block.skip and result.reason != NOT_JUDGED
    ]
    problems = [
        result.problem
        for result, library in judged
        if result.status in (Status.FAILED, Status.SKIPPED)
        if not markup.explains(result.problem, library)
    ]
    not_run = sum(not problem or problem.kind != EXAMPLE_OUTPUT for problem in problems)
    return _Faults(not_run, len(problems) / max(1, len(judged)))
