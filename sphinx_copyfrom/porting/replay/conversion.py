"""Try a conversion that lacks input, on values recorded for the mapping that it stands in."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model.findings import Problem, Status, shorten
from ...worker.protocol.replay import Called, Trial
from ..calls import limits
from ..calls.api import Bound, DroppedError
from ..calls.keywords import refuses
from ..model.conversion import CONVERSION, ConversionRequest
from ..model.result import Behavior, TriedCall
from .carrying import CallTranslator
from .comparing import CallComparison, StoppedError, TrialRunner, overall, pasteable
from .inputs import Inputs

#: The source gives a number and the target NaN. The input is then valid, whatever the author had in
#: mind.
_NAN_FOR_A_NUMBER = re.compile(r" against nan \(float\)$")


@dataclass(frozen=True, slots=True)
class FilledResult:
    """The result of running a conversion on recorded values."""

    #: Empty if no recorded call has the values that the conversion lacks.
    reason: str = ""
    status: Status = Status.UNVERIFIED
    call: TriedCall | None = None
    problem: Problem | None = None


def on_recorded_values(request: ConversionRequest, message: str) -> Problem:
    """Return the problem of a conversion that fails on recorded values."""
    code = shorten(" ".join(request.code[0].split()), 120)
    return Problem(CONVERSION, message, f"recorded: {code}")


def fill(
    request: ConversionRequest,
    translator: CallTranslator,
    recorded: Sequence[Sequence[Called]],
    runner: TrialRunner,
) -> FilledResult:
    """Run a conversion with recorded arguments in place of its undefined names."""
    inputs = Inputs(request, translator, runner)
    if inputs.unknown:
        api, name = inputs.unknown[0]
        return _failed(request, f"{api.name} takes no keyword '{name}'")
    pairs: dict[tuple[Trial, Trial], None] = {}
    for side, calls in enumerate(recorded):
        for called in calls:
            with contextlib.suppress(DroppedError):
                given = called.arguments
                bound = (
                    translator.to_source(given, whole=False)
                    if side
                    else translator.source.bind(given)
                )
                pairs[inputs.trials(bound, called.then)] = None
    if inputs.blanks:
        with contextlib.suppress(DroppedError):  # All else may be written out.
            pairs[inputs.trials(Bound({}), None)] = None
    chosen = sorted(pairs, key=lambda pair: len(repr(pair)) > 20_000)[: limits.INPUTS_TRIED]
    try:
        judged = runner.judge(chosen)
    except StoppedError as why:
        return FilledResult(f"on recorded values, {why}")
    for side, tried in (
        numbered for comparison in judged for numbered in enumerate(comparison.tried)
    ):
        # No other input would cure an unknown keyword.
        for name in re.findall(r"(\w+) *=(?!=)", request.code[side]):
            if refuses(tried.refusal, name):
                return _failed(request, f"the {request.libraries[side]} side {tried.refusal}")
    decisive = overall([comparison.behavior for comparison in judged])
    for trials, found in zip(chosen, judged, strict=True):
        if found.behavior is decisive:
            return _verdict(request, trials, found)
    return FilledResult()


def _failed(request: ConversionRequest, reason: str, call: TriedCall | None = None) -> FilledResult:
    message = (
        f"The conversion does not hold: {reason.rstrip('.?')}.\n{request.quoted}\nFix the code."
    )
    return FilledResult(reason, Status.FAILED, call, on_recorded_values(request, message))


def _verdict(
    request: ConversionRequest, trials: tuple[Trial, Trial], found: CallComparison
) -> FilledResult:
    a, b = (
        pasteable(trial, tried, found.behavior, _shown(request, code, trial))
        for trial, tried, code in zip(trials, found.tried, request.code, strict=True)
    )
    call = TriedCall(a, b, found.behavior, found.remark)
    if found.behavior is (Behavior.SHAPE if request.compare == "shape" else Behavior.AGREES):
        return FilledResult(f"{request.verified_by}, on recorded values", Status.VERIFIED, call)
    if found.behavior is Behavior.DIFFERS:
        values = "; ".join(shorten(line, 160) for line in found.tried[0].prelude.split("\n")[1:])
        reason = f"on recorded values ({values}), {found.remark}"
        if found.is_of_value and _NAN_FOR_A_NUMBER.search(found.remark):
            return _failed(request, reason, call)
        # The author may have had other input in mind, so this says nothing of the mapping.
        return FilledResult(reason, call=replace(call, behavior=Behavior.UNTRIED))
    agreement = "; the shapes agree" if found.behavior is Behavior.SHAPE else ""
    return FilledResult(f"on recorded values, {found.remark}{agreement}", call=call)


def _shown(request: ConversionRequest, code: str, trial: Trial) -> str:
    called = f"# The result is called with {trial.then}." if trial.then else ""
    return "\n".join(filter(None, (request.given, code, called)))
