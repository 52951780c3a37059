"""Check the blocks of a site without ``sphinx.ext.doctest``, as copied examples are checked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...core.blocks import piece_of
from ...core.findings import Place, Status
from ...engine.check import Context
from ...examples.reporting import report
from ...examples.runner import begin_units, run_units
from ...examples.session import Example, Session
from ...examples.sources.selection import Selection
from ...library.libraries import Libraries
from . import hosts, imports
from .copied import Copied
from .model import Page, Shown, ShownResult
from .origins import origin_of


@dataclass(frozen=True)
class _Ready:
    """Blocks that share their names: a page's own, or those of one docstring."""

    blocks: Sequence[Shown]
    unit: Session


def of_page(page: Page, blocks: Iterable[Shown], libraries: Libraries) -> Iterator[_Ready]:
    sharing: dict[str, list[Shown]] = defaultdict(list)
    for block in blocks:
        if not block.skip:
            sharing[block.docstring].append(block)
    for name, own in sharing.items():
        library = libraries.of(name or imports.library_of(page, libraries.settings))
        yield _Ready(own, Session(library, tuple(map(_block, own)), module=own[0].module))


def _block(block: Shown) -> Example:
    selection = Selection((piece_of(block.text),))
    return Example(origin_of(block), selection, askers=((block.place, block.ref),))


def begin(page: Page, blocks: Iterable[Shown], libraries: Libraries) -> None:
    begin_units([session.unit for session in of_page(page, blocks, libraries)], libraries)


def judge(sessions: Iterable[_Ready], context: Context) -> dict[Shown, ShownResult]:
    results, ready, copied = {}, [], Copied(context)
    for session in sessions:
        first = session.blocks[0]
        if first.docstring and (answered := copied.results(session.blocks)):
            results.update(answered)
        elif reason := hosts.why_unusable(session.unit.library, first.place, first.ref, context):
            for block in session.blocks:
                results[block] = ShownResult(Status.SKIPPED, reason)
                context.coverage.skip(block.place, block.ref)
        else:
            ready.append(session)
    verdicts = run_units([each.unit for each in ready], context.libraries, context.reporter)
    for session, own in zip(ready, verdicts, strict=True):
        for block, given, checked in zip(session.blocks, session.unit.blocks, own, strict=True):
            place = block.place
            if checked.problem:
                place = Place(place.page, place.path, given.origin.line_of(checked.line))
            report(checked, given.origin, place, block.ref, session.unit.library.name, context)
            results[block] = ShownResult(
                checked.status, checked.reason, checked.seconds, checked.cached
            )
    return results
