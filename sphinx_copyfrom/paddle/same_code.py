"""Find out whether code runs unchanged once ``torch`` is replaced with ``paddle``.

That is what API 完全一致 promises, and equal signatures do not show it. Paddle may refuse a Python
number where PyTorch takes one, or the None that is PyTorch's default.
"""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ..core.names import top_level
from ..engine.check import Context
from ..model.findings import Status, Verdict, shorten
from ..porting.calls.api import SELF, Api, DroppedError
from ..porting.calls.recording import record
from ..porting.calls.runs import Runs, SharedVerdict
from ..porting.calls.values import leaves
from ..porting.model.mapping import MappingRequest, parsed
from ..porting.model.pairing import Matched
from ..porting.model.result import Behavior
from ..porting.replay.carrying import CallTranslator, TranslatedCall
from ..porting.replay.comparing import CallComparison, StoppedError, TrialRunner
from ..porting.replay.mapping import carry
from ..worker.protocol.replay import Trial, Value, ValueForm

#: How many of the docstrings' calls are varied.
_CALLS_VARIED = 3


@dataclass(frozen=True, slots=True)
class _Attempt:
    """One way to write a recorded call, and what it is meant to try."""

    purpose: str
    trials: tuple[Trial, Trial]


def has_same_name(request: MappingRequest) -> bool:
    """Return whether the target is the source with ``paddle`` as its first part."""
    return request.target == f"paddle.{request.source.partition('.')[2]}"


def try_same_code(request: MappingRequest, matched: Matched, context: Context) -> Verdict:
    """Make the docstrings' calls in both libraries, also with numbers and with each default."""
    settings = context.settings
    if not (settings.run and settings.replay) or context.skips.why(request.place, *request.sides):
        return Verdict(Status.UNVERIFIED, "calls are turned off")
    source, target = sides = context.libraries.of(request.source), context.libraries.of("paddle")
    rows = [(row.source, row.target) for row in request.rows]
    about = request.sides, request.written(0), rows, settings.skip
    shared = SharedVerdict(sides, settings, "same code", about)
    if known := shared.recall(Verdict):
        return known
    translator = CallTranslator.of(request, matched, frozenset(target.settings.ignore_parameters))
    assert translator.target
    apis = translator.source, translator.target
    recordings = record(((api, request.place) for api in apis), context)
    calls = carry(translator, [recordings[api.name].calls for api in apis])[0]
    calls.sort(key=lambda call: call.size)
    attempts = [a for call in calls[:_CALLS_VARIED] for a in _attempts(translator, call)]
    runner = TrialRunner(sides, settings, Runs(), ((apis[0].name,), (apis[1].name,)))
    try:
        compared = runner.judge([attempt.trials for attempt in attempts])
    except StoppedError as why:
        return Verdict(Status.UNVERIFIED, str(why))
    verdict = _verdict(list(zip(attempts, compared, strict=True)), source.name)
    shared.remember(verdict, [runner.runs, *(each.runs for each in recordings.values())])
    return verdict


def _verdict(compared: list[tuple[_Attempt, CallComparison]], source: str) -> Verdict:
    valid = [(attempt, found) for attempt, found in compared if not found.tried[0].refusal]
    for attempt, found in valid:
        if found.tried[1].refusal or found.behavior is Behavior.DIFFERS:
            code = shorten(attempt.trials[0].spellings[0] + attempt.trials[0].then, 160)
            return Verdict(Status.FAILED, f"for {code}, {shorten(found.remark, 200).rstrip('.')}")
    if not valid:
        return Verdict(Status.UNVERIFIED, f"no example has a call that {source} accepts")
    agreed = {attempt.purpose for attempt, found in valid if found.behavior is Behavior.AGREES}
    for attempt, found in valid:
        if attempt.purpose not in agreed:
            return Verdict(Status.UNVERIFIED, f"{attempt.purpose}, {found.remark}")
    return Verdict(Status.VERIFIED, f"{len(valid)} calls agree")


def _attempts(translator: CallTranslator, call: TranslatedCall) -> Iterator[_Attempt]:
    """Yield a recorded call in each spelling, with each default, and with each possible number."""
    api, trial, star = translator.source, call.trials[0], call.bound.star
    variables = dict(trial.values)
    code = {
        name: name if name in variables else value.code
        for name, value in call.bound.values.items()
        if name in variables or value.form is ValueForm.PLAIN
    }
    forms = {"in an example's call": code}
    for name, default in _stated_defaults(translator):
        forms[f"with {name}={default}"] = {**code, name: default}
        forms[f"without {name}"] = {other: code[other] for other in code if other != name}
    for name, value in call.bound.values.items():
        if name not in (SELF, star) and (number := _a_number(value)):
            forms[f"with a number for {name}"] = {**code, name: number}
    spellings = {}
    for purpose, arguments in forms.items():
        try:
            spellings[purpose] = api.spellings(arguments, star)[0]
        except DroppedError:  # The library may take more than its signatures show.
            spellings[purpose] = _call(api, arguments, in_order=False)
    if not (star or api.is_read):
        spellings["with arguments by name"] = _call(api, code, in_order=False)
        spellings["with arguments by position"] = _call(api, code, in_order=True)
    library = re.compile(rf"(?<![\w.'\"]){top_level(api.name)}(?=\.)")
    purposes = {text: purpose for purpose, text in reversed(spellings.items())}
    for text, purpose in reversed(purposes.items()):
        ported = (library.sub("paddle", text),)
        sides = replace(trial, spellings=(text,)), replace(trial, spellings=ported)
        yield _Attempt(purpose, (sides[0], replace(sides[1], owner=call.trials[1].owner)))


def _call(api: Api, code: Mapping[str, str], in_order: bool) -> str:
    """Return a call that passes every argument by name, or as many as it can by position."""
    head = ".".join((code[SELF], *api.path)) if api.is_member else api.name
    named = {name: text for name, text in code.items() if name != SELF}
    texts = []
    for parameter in api.signatures[0].positional if api.signatures and in_order else ():
        if parameter.name not in named and not parameter.has_literal_default:
            break
        texts.append(named.pop(parameter.name, parameter.shown_default or ""))
    texts += (f"{name}={text}" for name, text in named.items())
    return f"{head}({', '.join(texts)})"


def _stated_defaults(translator: CallTranslator) -> list[tuple[str, str]]:
    """Return each default of the source that its signatures or the page state."""
    written = (parsed(text)[1] for text in translator.request.written(0))
    stated = (
        (parameter.name, parameter.shown_default)
        for signature in (*translator.source.signatures, *written)
        for parameter in signature.parameters
    )
    return list(dict.fromkeys((name, text) for name, text in stated if text and text != "..."))


def _a_number(value: Value) -> str:
    """Return one number of an array or a list, or an empty string."""
    with contextlib.suppress(ValueError, SyntaxError):
        items = ast.literal_eval(value.code)
        if value.form is ValueForm.ARRAY or isinstance(items, list | tuple):
            found = leaves([list(items) if isinstance(items, tuple) else items])
            return next((repr(x) for x in found if isinstance(x, int | float)), "")
    return ""
