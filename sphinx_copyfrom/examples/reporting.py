"""Report what came of an example."""

from __future__ import annotations

from ..core.findings import Place, Status
from ..engine.check import Context
from .fix.edits import edits_for
from .session import Result, SourceMap
from .setup_advice import advise_setup


def report(
    checked: Result,
    origin: SourceMap,
    place: Place,
    ref: str,
    library: str,
    context: Context,
    setup_setting: str = "",
) -> None:
    reporter = context.reporter
    if checked.library_fault:
        reporter.add_once(place, library, checked.library_fault)
    if checked.status is Status.SKIPPED or not all(met for _, met in checked.requirements):
        context.coverage.skip(place, ref)
    if checked.problem:
        edits = edits_for(origin, checked.corrections, context.files)
        reporter.add(place, ref, checked.problem, edits)
    if checked.undefined:
        advise_setup(context, library, checked.undefined, setup_setting)
