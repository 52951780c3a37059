"""Try one mapping on the calls that either side's docstring makes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.findings import Problem, shorten
from ...library.worker.protocol.replay import Arguments, Called, Form, Trial, Value
from ..mappings.model import Behavior, TriedCall
from . import limits, wording
from .api import Api, DroppedError
from .carrying import Bridge, Carried
from .comparing import Bench, StoppedError

#: A call with more data than this is only tried if its docstring has no smaller one.
_LARGE_CHARACTERS = 20_000
_USUAL_DTYPES = ("int64", "float32")


@dataclass(frozen=True, slots=True)
class Replayed:
    calls: tuple[TriedCall, ...] = ()
    #: What differed, where the page explains it.
    remark: str = ""
    problem: Problem | None = None
    #: A side crashed or hung, so nothing is known.
    is_stopped: bool = False


def replay(bridge: Bridge, recorded: Sequence[Sequence[Called]], bench: Bench) -> Replayed:
    carried, dropped = _carry(bridge, recorded)
    try:
        judged = bench.judge([each.trials for each in carried])
        if all(any(tried.refusal for tried in each.tried) for each in judged):
            # Libraries differ most in the types of element that they take.
            others = (_retyped(call, dtype) for call in carried[:2] for dtype in _USUAL_DTYPES)
            more = [each for each in dict.fromkeys(others) if each not in carried]
            judged += bench.judge([each.trials for each in more])
            carried += more
    except StoppedError as why:
        code = ([trial.spellings[0] for trial in each.trials] for each in carried)
        stopped = (TriedCall(a, b, Behavior.UNTRIED, str(why)) for a, b in code)
        return Replayed((*stopped, *dropped), is_stopped=True)
    calls, differing = [], []
    for call, found in zip(carried, judged, strict=True):
        is_label = bridge.source.is_constant and type(found.tried[0].result) is not float
        if is_label and found.behavior is Behavior.DIFFERS:
            # A version, a path or a flag's number is each library's own affair.
            found = replace(found, behavior=Behavior.UNTRIED)
        a, b = (
            wording.pasteable(trial, tried, found.behavior)
            for trial, tried in zip(call.trials, found.tried, strict=True)
        )
        calls.append(TriedCall(a, b, found.behavior, found.remark))
        if found.behavior is Behavior.DIFFERS:
            differing.append((call, found))
    if not differing:
        return Replayed((*calls, *dropped))
    call, found = min(differing, key=lambda each: (bool(each[0].excuse), _size(each[0].trials[0])))
    if call.excuse:
        return Replayed((*calls, *dropped), f"{found.remark}; {call.excuse}")
    return Replayed((*calls, *dropped), problem=wording.problem(bridge.request, call.trials, found))


def _carry(
    bridge: Bridge, recorded: Sequence[Sequence[Called]]
) -> tuple[list[Carried], list[TriedCall]]:
    assert bridge.target
    carried: dict[Carried, None] = {}
    dropped: dict[TriedCall, None] = {}
    if bridge.source.is_constant:  # It needs no example.
        recorded = [[Called(0, Arguments())], []]
    for side, api in enumerate((bridge.source, bridge.target)):
        own = []
        for called in recorded[side]:
            try:
                bound = bridge.back(called.arguments) if side else api.bind(called.arguments)
                own.append(bridge.across(bound, called.then))
            except DroppedError as why:
                code = ("", _outline(api, called)) if side else (_outline(api, called), "")
                dropped[TriedCall(*code, Behavior.UNTRIED, f"dropped: {why}")] = None
        small = [each for each in dict.fromkeys(own) if _size(each.trials[0]) < _LARGE_CHARACTERS]
        carried.update(dict.fromkeys(small[: limits.CALLS_TRIED] or own[:1]))
    return list(carried), list(dropped)


def _retyped(call: Carried, dtype: str) -> Carried:
    """The call with the same numbers in its arrays of integers, as another type of element."""

    def retyped(value: Value) -> Value:
        is_integer = value.form is Form.ARRAY and "int" in value.dtype
        return replace(value, dtype=dtype) if is_integer else value

    a, b = (
        replace(trial, values=tuple((name, retyped(value)) for name, value in trial.values))
        for trial in call.trials
    )
    return replace(call, trials=(a, b))


def _parts(value: Value) -> Iterator[Value]:
    yield value
    for part in value.parts:
        yield from _parts(part)


def _size(trial: Trial) -> int:
    return sum(len(part.code) for _, value in trial.values for part in _parts(value))


def _outline(api: Api, called: Called) -> str:
    """Enough of a dropped call to find it in the docstring."""

    def text(value: Value) -> str:
        return shorten(value.code, 40) if value.form is Form.PLAIN else "..."

    named = (f"{name}={text(value)}" for name, value in called.arguments.named)
    return f"{api.name}({', '.join([*map(text, called.arguments.positional), *named])})"
