"""Decide whether an API takes a keyword, by calling the API.

The call comes from the API's docstring. It is made three times: with the parameter's real name,
with the keyword, and with a made-up keyword, which shows how the API treats an unknown one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...engine.check import Context
from ...library.description import Detail
from ...model.findings import Place, Status, Verdict, shorten
from ...signatures.live import Live
from ...signatures.model import Passing, SignatureOrigin
from ...worker.protocol.replay import Arguments, Called, Replay, Trial, Tried, Value, ValueForm
from ..model.mapping import Keyword
from . import limits
from .api import SELF, Api
from .recording import record
from .runs import Runs, SharedVerdict
from .values import ATOL, RTOL, ValueComparison

_UNKNOWN = re.compile(r"(?:unexpected|invalid|unknown) keyword arguments?(?:\(s\))?:? ([^.]*)")
_UNDECIDED = Verdict(Status.UNVERIFIED, "no call tells")


@dataclass(frozen=True)
class _Verdicts:
    verdicts: tuple[Verdict, ...]


def refuses(refusal: str, name: str) -> bool:
    """Return whether an error message says explicitly that there is no such keyword."""
    match = _UNKNOWN.search(refusal)
    return bool(match and name in re.findall(r"\w+", match[1]))


def try_keywords(asked: Mapping[Keyword, Place], context: Context) -> dict[Keyword, Verdict]:
    """Return a verdict on each keyword: ``VERIFIED`` if its API takes it, ``FAILED`` if not."""
    libraries, settings = context.libraries, context.settings
    if not settings.run:
        return dict.fromkeys(asked, Verdict(Status.SKIPPED, "copyfrom_run is off"))
    verdicts = dict.fromkeys(asked, _UNDECIDED)
    described = libraries.describe([keyword.api for keyword in asked], Detail.SIGNATURE)
    by_api: dict[str, list[Keyword]] = defaultdict(list)
    for keyword, place in sorted(asked.items()):
        if not described[keyword.api].exists:
            verdicts[keyword] = Verdict(Status.UNVERIFIED, f"{keyword.api} cannot be called")
        elif not context.skips.why(place, keyword.api):
            by_api[keyword.api].append(keyword)
    waiting: dict[Api, SharedVerdict] = {}
    for name, keywords in by_api.items():
        shared = SharedVerdict([libraries.of(name)] * 2, settings, keywords, settings.skip)
        if known := shared.recall(_Verdicts):
            verdicts.update(zip(keywords, known.verdicts, strict=True))
        else:
            live = Live.of(described[name])
            waiting[Api.of(live, next(iter(live.signatures), None), ())] = shared
    recordings = record(((api, asked[by_api[api.labelled_name][0]]) for api in waiting), context)

    def work(api: Api) -> tuple[_Verdicts, Runs]:
        library, runs = libraries.of(api.labelled_name), Runs()
        calls = recordings[api.labelled_name].calls
        triples_by_keyword = [
            list(_trial_triples(api, keyword, calls)) for keyword in by_api[api.labelled_name]
        ]
        all_triples = (triple for triples in triples_by_keyword for triple in triples)
        trials = tuple(dict.fromkeys(trial for triple in all_triples for trial in triple))
        task = Replay(
            trials=trials,
            names=(api.name,),
            carry=library.settings.carry,
            times=2,
            max_elements=limits.RESULT_ELEMENTS,
        )
        # The trials that were reported before a crash still count.
        tried = dict(zip(trials, runs.of(library, task).all(Tried), strict=False))

        def verdict(keyword: Keyword, triples: list[tuple[Trial, ...]]) -> Verdict:
            made = (
                [tried[t] for t in triple] for triple in triples if all(t in tried for t in triple)
            )
            return next(filter(None, (_decide(keyword, *triple) for triple in made)), _UNDECIDED)

        return _Verdicts(tuple(map(verdict, by_api[api.labelled_name], triples_by_keyword))), runs

    for api, (found, runs) in libraries.each(work, list(waiting), "trying keywords"):
        verdicts.update(zip(by_api[api.labelled_name], found.verdicts, strict=True))
        if all(outcome.finished for _, outcome in runs.outcomes):
            waiting[api].remember(found, [runs, recordings[api.labelled_name].runs])
    return verdicts


def _trial_triples(
    api: Api, keyword: Keyword, calls: Sequence[Called]
) -> Iterator[tuple[Trial, ...]]:
    """Yield the three trials of each call to try, the most informative call first."""
    real_name = keyword.parameter
    signature = next((s for s in api.signatures if real_name in s.by_name), None)
    slots = [SELF] if api.is_member else []
    if signature:
        slots += [parameter.name for parameter in signature.positional]
    cut = slots.index(real_name) if real_name in slots else len(slots)
    default = signature.by_name[real_name] if signature else None
    blank = _plain(default.shown_default if default and default.has_literal_default else None)

    def passes_it(arguments: Arguments) -> bool:
        return (real_name in slots and cut < len(arguments.positional)) or real_name in dict(
            arguments.named
        )

    usable = [c.arguments for c in calls if not _is_untransferable(c.arguments)]
    # With no example, an unknown keyword is still refused before a missing argument is.
    bare = Arguments((_plain(None),) if api.is_member else ())
    for given in [*sorted(usable, key=passes_it, reverse=True)[:1], bare]:
        moved = given.positional[cut:] if real_name in slots else ()
        if len(moved) > len(slots[cut:]):
            continue
        leading = given.positional[: len(given.positional) - len(moved)]
        named = {**dict(zip(slots[cut:], moved, strict=False)), **dict(given.named)}
        value = named.pop(real_name, blank)
        # With every other parameter passed, an alias of another parameter raises an error.
        others = {
            parameter.name: _plain(parameter.shown_default)
            for parameter in (signature.parameters if signature else ())
            if parameter.has_literal_default and parameter.passing is not Passing.POSITION_ONLY
            if signature and signature.origin is SignatureOrigin.LIVE and given is not bare
            if parameter.name not in (real_name, keyword.name, *slots[: len(leading)])
        }
        for rest in [others | named, named] if others else [named]:
            names = real_name, keyword.name, _made_up(keyword)
            yield tuple(_trial(api, leading, rest | ({n: value} if n else {})) for n in names)


def _plain(code: str | None) -> Value:
    return Value(ValueForm.PLAIN, code or "None")


def _made_up(keyword: Keyword) -> str:
    """Return an unknown keyword of the same length, so that messages are cut at the same place."""
    return "Q" * len(keyword.name)


def _is_untransferable(arguments: Arguments) -> bool:
    """Return whether some argument cannot be sent to another process."""
    values = (*(("", value) for value in arguments.positional), *arguments.named)
    return any(part.form is ValueForm.UNTRANSFERABLE for part in Trial(values, ()).parts)


def _trial(api: Api, leading: Sequence[Value], named: dict[str, Value]) -> Trial:
    values = tuple((f"data{n}", value) for n, value in enumerate([*leading, *named.values()]))
    labels = [*[""] * len(leading), *(f"{name}=" for name in named)]
    texts = (label + name for label, (name, _) in zip(labels, values, strict=True))
    return Trial(values, (f"{api.name}({', '.join(texts)})",))


def _decide(keyword: Keyword, real: Tried, claimed: Tried, made_up: Tried) -> Verdict | None:
    """Return the verdict that three trials support, or None if they settle nothing."""

    def differ(a: Tried, b: Tried) -> bool:
        comparison = ValueComparison(RTOL, ATOL).add(a.result, b.result)
        return not (a.again or b.again) and bool(comparison.difference)

    if keyword.parameter and refuses(real.refusal, keyword.parameter):
        return None  # The parameter belongs to another overload, if to any.
    is_comparable = bool(keyword.parameter) and not real.refusal
    if claimed.refusal:
        if refuses(claimed.refusal, keyword.name) or is_comparable:
            return Verdict(Status.FAILED, f"a call with it {shorten(claimed.refusal).rstrip('.')}")
        either = rf"\b(?:{keyword.name}|{_made_up(keyword)})\b"
        # If the API objects to the value or to another argument, then it knows the keyword.
        is_known = re.sub(either, "", claimed.refusal) != re.sub(either, "", made_up.refusal)
        is_known &= bool(made_up.refusal) and not keyword.parameter
        return Verdict(Status.VERIFIED) if is_known else None
    if is_comparable and differ(real, claimed):
        return Verdict(Status.FAILED, "a call with it gives another result")
    is_heeded = made_up.refusal or (is_comparable and differ(claimed, made_up))
    return Verdict(Status.VERIFIED) if is_heeded else None
