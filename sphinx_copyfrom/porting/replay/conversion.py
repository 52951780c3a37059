"""Try a conversion that lacks input, on values recorded for the mapping that it stands in."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core.findings import Status, shorten
from ...worker.protocol.replay import Called, Trial
from ..calls import limits
from ..calls.api import Bound, DroppedError
from ..model.conversion import ConversionRequest
from ..model.result import Behavior, TriedCall
from . import wording
from .carrying import Bridge
from .comparing import Bench, Judged, StoppedError, overall
from .inputs import Inputs


@dataclass(frozen=True, slots=True)
class Filled:
    #: Empty if no recorded call has what it lacks.
    reason: str = ""
    status: Status = Status.UNVERIFIED
    call: TriedCall | None = None


def fill(
    request: ConversionRequest, bridge: Bridge, recorded: Sequence[Sequence[Called]], bench: Bench
) -> Filled:
    inputs = Inputs(request, bridge, bench)
    pairs: dict[tuple[Trial, Trial], None] = {}
    for side, calls in enumerate(recorded):
        for called in calls:
            with contextlib.suppress(DroppedError):
                given = called.arguments
                bound = bridge.back(given, whole=False) if side else bridge.source.bind(given)
                pairs[inputs.trials(bound, called.then)] = None
    if inputs.blanks:
        with contextlib.suppress(DroppedError):  # All else may be written out.
            pairs[inputs.trials(Bound({}), None)] = None
    chosen = sorted(pairs, key=lambda pair: len(repr(pair)) > 20_000)[: limits.INPUTS_TRIED]
    try:
        judged = bench.judge(chosen)
    except StoppedError as why:
        return Filled(f"on recorded values, {why}")
    decisive = overall([each.behavior for each in judged])
    for trials, found in zip(chosen, judged, strict=True):
        if found.behavior is decisive:
            return _verdict(request, trials, found)
    return Filled()


def _verdict(request: ConversionRequest, trials: tuple[Trial, Trial], found: Judged) -> Filled:
    a, b = (
        wording.pasteable(trial, tried, found.behavior, _shown(request, code, trial))
        for trial, tried, code in zip(trials, found.tried, request.code, strict=True)
    )
    call = TriedCall(a, b, found.behavior, found.remark)
    if found.behavior is (Behavior.SHAPE if request.compare == "shape" else Behavior.AGREES):
        return Filled(f"{request.verified_by}, on recorded values", Status.VERIFIED, call)
    if found.behavior is Behavior.DIFFERS:
        # The author may have had other input in mind, so this says nothing of the mapping.
        values = "; ".join(shorten(line, 160) for line in found.tried[0].prelude.split("\n")[1:])
        reason = f"on recorded values ({values}), {found.remark}"
        return Filled(reason, call=replace(call, behavior=Behavior.UNTRIED))
    agreement = "; the shapes agree" * (found.behavior is Behavior.SHAPE)
    return Filled(f"on recorded values, {found.remark}{agreement}", call=call)


def _shown(request: ConversionRequest, code: str, trial: Trial) -> str:
    called = trial.then and f"# The result is called with {trial.then}."
    return "\n".join(filter(None, (request.given, code, called)))
