"""Try one mapping on the calls that either side's docstring makes."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model.findings import Problem, shorten
from ...worker.protocol.replay import Arguments, Called, Value, ValueForm
from ..calls import limits
from ..calls.api import Api, DroppedError
from ..model.result import Behavior, TriedCall
from . import variants
from .carrying import CallTranslator, TranslatedCall
from .comparing import (
    CallComparison,
    StoppedError,
    TrialRunner,
    difference_problem,
    overall,
    pasteable,
)

#: A call with more data than this is only tried if its docstring has no smaller one.
_LARGE_CHARACTERS = 20_000
_USUAL_DTYPES = ("int64", "float32")


@dataclass(frozen=True, slots=True)
class ReplayResult:
    """The result of replaying the recorded calls of one mapping."""

    calls: tuple[TriedCall, ...] = ()
    #: What differed, where the page explains it.
    remark: str = ""
    difference: str = ""
    problem: Problem | None = None
    #: A side crashed or hung, so nothing is known.
    is_stopped: bool = False


def replay(
    translator: CallTranslator, recorded: Sequence[Sequence[Called]], runner: TrialRunner
) -> ReplayResult:
    """Make the recorded calls on both sides, and report a difference that is not explained."""
    carried, dropped = carry(translator, recorded)
    try:
        verdicts = _judge(translator, carried, runner)
    except StoppedError as why:
        code = ([trial.spellings[0] for trial in call.trials] for call in carried)
        stopped = (TriedCall(a, b, Behavior.UNTRIED, str(why)) for a, b in code)
        return ReplayResult((*stopped, *dropped), is_stopped=True)
    calls, differing = [], []
    for call, found in verdicts.items():
        is_label = translator.source.is_constant and type(found.tried[0].result) is not float
        if is_label and found.behavior is Behavior.DIFFERS:
            # A version, a path or a flag's number may rightly differ between libraries.
            found = replace(found, behavior=Behavior.UNTRIED)
        a, b = (
            pasteable(trial, tried, found.behavior)
            for trial, tried in zip(call.trials, found.tried, strict=True)
        )
        calls.append(TriedCall(a, b, found.behavior, found.remark))
        if found.behavior is Behavior.DIFFERS:
            differing.append((call, found))
    if not differing:
        return ReplayResult((*calls, *dropped))
    call, found = min(differing, key=lambda pair: (bool(pair[0].explanation), pair[0].size))
    replayed = ReplayResult((*calls, *dropped), difference=found.remark)
    if call.explanation:
        return replace(replayed, remark=f"{found.remark}; {call.explanation}")
    return replace(replayed, problem=difference_problem(translator.request, call.trials, found))


def _judge(
    translator: CallTranslator, carried: list[TranslatedCall], runner: TrialRunner
) -> dict[TranslatedCall, CallComparison]:
    """Compare the recorded calls, and add the variants that differ. Raises ``StoppedError``."""

    def judge(
        calls: list[TranslatedCall], invented: int = 0
    ) -> dict[TranslatedCall, CallComparison]:
        return dict(
            zip(calls, runner.judge([call.trials for call in calls], invented), strict=True)
        )

    # Processes cost more than calls, so the common variants run with the recorded calls.
    by_size = sorted(carried, key=lambda call: call.size)
    usual = [*variants.stretched(translator, carried), *variants.altered(translator, by_size)]
    usual += variants.defaulted(translator, by_size)
    # A variant may crash a side, and a special one most likely.
    for batch in ([*usual, *variants.special(translator, by_size)], usual, []):
        varied = [variant for variant in batch if variant.call not in carried]
        try:
            found = judge([*carried, *(variant.call for variant in varied)], len(varied))
            break
        except StoppedError:
            if not varied:
                raise
    verdicts = {call: found[call] for call in carried}
    if _are_rejected(verdicts):
        # Libraries differ most in the types of element that they take.
        others = (_retyped(translator, call, to) for call in carried[:2] for to in _USUAL_DTYPES)
        verdicts |= judge([call for call in dict.fromkeys(others) if call not in verdicts])
    if overall([comparison.behavior for comparison in verdicts.values()]) is Behavior.DIFFERS:
        return verdicts
    agreeing = [
        call for call, comparison in verdicts.items() if comparison.behavior is Behavior.AGREES
    ]
    varied = [variant for variant in varied if variant.original in agreeing]
    if _are_rejected(verdicts):
        more = variants.reshaped(translator, carried[:2])
    else:
        agreeing.sort(key=lambda call: call.size)
        more = [*variants.altered(translator, agreeing), *variants.weighted(translator, agreeing)]
    with contextlib.suppress(StoppedError):  # What the recorded calls showed still holds.
        found |= judge([variant.call for variant in more if variant.call not in found])
        varied += more
    for variant in varied:
        if difference := variant.difference(found[variant.call]):
            verdicts[variant.call] = difference
    return verdicts


def _are_rejected(verdicts: dict[TranslatedCall, CallComparison]) -> bool:
    return all(any(tried.refusal for tried in comparison.tried) for comparison in verdicts.values())


def carry(
    translator: CallTranslator, recorded: Sequence[Sequence[Called]]
) -> tuple[list[TranslatedCall], list[TriedCall]]:
    """Return the recorded calls that can be written for both sides, and the dropped ones."""
    assert translator.target
    carried: dict[TranslatedCall, None] = {}
    dropped: dict[TriedCall, None] = {}
    if translator.source.is_constant:  # It needs no example.
        recorded = [[Called(0, Arguments())], []]
    for side, api in enumerate((translator.source, translator.target)):
        of_side = []
        for called in recorded[side]:
            try:
                bound = (
                    translator.to_source(called.arguments) if side else api.bind(called.arguments)
                )
                of_side.append(translator.translate(bound, called.then))
            except DroppedError as why:
                code = ("", _outline(api, called)) if side else (_outline(api, called), "")
                dropped[TriedCall(*code, Behavior.UNTRIED, f"dropped: {why}")] = None
        small = [call for call in dict.fromkeys(of_side) if call.size < _LARGE_CHARACTERS]
        carried.update(dict.fromkeys(small[: limits.CALLS_TRIED] or of_side[:1]))
    return list(carried), list(dropped)


def _retyped(translator: CallTranslator, call: TranslatedCall, dtype: str) -> TranslatedCall:
    """Return the call with its arrays of integers converted to another dtype."""

    def retyped(value: Value) -> Value:
        is_integer = value.form is ValueForm.ARRAY and "int" in value.dtype
        return replace(value, dtype=dtype) if is_integer else value

    values = {name: retyped(value) for name, value in call.bound.values.items()}
    then = call.then and Arguments(
        tuple(map(retyped, call.then.positional)),
        tuple((name, retyped(value)) for name, value in call.then.named),
    )
    return translator.translate(replace(call.bound, values=values), then)


def _outline(api: Api, called: Called) -> str:
    """Return enough of a dropped call to find it in the docstring."""

    def text(value: Value) -> str:
        return shorten(value.code, 40) if value.form is ValueForm.PLAIN else "..."

    named = (f"{name}={text(value)}" for name, value in called.arguments.named)
    return f"{api.name}({', '.join([*map(text, called.arguments.positional), *named])})"
