"""Report the result of an example."""

from __future__ import annotations

from dataclasses import replace

from ..engine.check import Context
from ..engine.coverage import BlockUse
from ..library.containment import containment_gaps
from ..model.findings import Place, Status, shorten
from .failures import absent_problem
from .fix.edits import edits_for
from .kinds import REFUSALS
from .session import Result, SourceMap
from .setup_advice import advise_setup


def report(
    checked: Result, origin: SourceMap, place: Place, ref: str, library: str, context: Context
) -> None:
    """Add an example's findings, fixes, remarks and coverage to the build's report."""
    reporter = context.reporter
    if checked.library_fault:
        reporter.add_once(place, library, checked.library_fault)
    if checked.runner_error:
        context.remark(
            "Some examples ran without the set-up of the project's pytest, which fails with "
            f"`{shorten(checked.runner_error, 200)}`. Fix that, or set copyfrom_runner = 'none'."
        )
    is_unmet = not all(met for _, met in checked.requirements)
    if checked.status is Status.SKIPPED or is_unmet or not checked.is_complete:
        context.coverage.skip(place, ref)
    if checked.problem:
        edits = edits_for(origin, checked.corrections, context.files)
        reporter.add(place, ref, checked.problem, edits)
    if (refused := checked.refused) and not reporter.is_known(place, ref, refused):
        name, what = REFUSALS[refused.kind]
        message = f"{refused.message}\nAll the examples that {what} were skipped."
        reporter.add_once(place, name, replace(refused, message=message, detail=""))
    if checked.seconds and (gap := containment_gaps(context.settings)):
        context.remark(gap)
    if checked.undefined:
        advise_setup(context, library, checked.undefined, checked.setup_setting)
    if (absent := checked.absent) and absent.extra:
        context.remark(f"Some examples need {absent.package}: install {absent.extra} to run them.")
    elif absent and not context.settings.library(absent.package).optional:
        reporter.add_once(place, absent.package, absent_problem(absent.package))


def note_use(result: Result, place: Place, context: Context) -> None:
    """Count the block at this place as run, or as left alone."""
    is_left = result.status in (Status.SKIPPED, Status.MISSING)
    context.coverage.note(place, BlockUse("left", result.reason) if is_left else BlockUse("run"))
