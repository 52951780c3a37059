"""Enter what came of a block in the ledger."""

from __future__ import annotations

from ..core.findings import Place, Status
from ..engine.check import Context
from .mends import edits_for
from .setup_advice import advise_setup
from .unit import Checked, Origin


def report(
    checked: Checked, origin: Origin, place: Place, ref: str, library: str, context: Context
) -> None:
    ledger = context.ledger
    if checked.library_fault:
        ledger.add_once(place, library, checked.library_fault)
    if checked.status is Status.SKIPPED or not all(met for _, met in checked.requirements):
        ledger.skip(place, ref)
    if checked.problem:
        edits = edits_for(origin, checked.corrections, context.files)
        ledger.add(place, ref, checked.problem, edits)
    if checked.undefined:
        advise_setup(context, library, checked.undefined)
