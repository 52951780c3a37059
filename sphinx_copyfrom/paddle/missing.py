"""Check the index rows that say 功能缺失: PyTorch must have the API, and Paddle must lack it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .. import porting
from ..engine import step
from ..engine.check import Check, Context, Entry
from ..engine.registry import Registry
from ..library.description import Description, Detail, ObjectKind
from ..model.findings import Place, Problem, Status
from ..porting.model.labels import word
from ..porting.model.mapping import MAPPING, MappingRequest, Row
from ..porting.model.outcome import labelled
from ..porting.model.result import Behavior, Outcome
from ..signatures.live import Live

_MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class MissingApi:
    """An index row's claim that Paddle has no counterpart of an API."""

    place: Place
    name: str


@dataclass(frozen=True, slots=True)
class MissingApiResult:
    """The result of checking a ``MissingApi``."""

    status: Status
    reason: str = ""
    #: The remark that is shown in the row, if any.
    remark: str = ""


class MissingApis(Check[MissingApi, MissingApiResult]):
    """The check that the APIs listed as missing exist in PyTorch and not in Paddle."""

    request_types = (MissingApi,)
    order = 950
    section = "missing_apis"
    nouns = ("missing API", "missing APIs")

    def asks(self, request: MissingApi) -> Iterator[tuple[str, Detail]]:
        yield request.name, Detail.EXISTENCE

    def judge(
        self, requests: Sequence[MissingApi], context: Context
    ) -> Mapping[MissingApi, MissingApiResult]:
        sources = context.libraries.describe(
            [request.name for request in requests], Detail.EXISTENCE
        )
        checked = (
            request for request in requests if not context.skips.why(request.place, request.name)
        )
        guesses = _namesakes(
            [request for request in checked if sources[request.name].exists], context
        )
        tried = step.judge(guesses.values(), Registry(porting.PLUGIN.checks), context.libraries).of
        results, alike = {}, []
        for row in requests:
            guess = guesses.get(row)
            results[row] = _of_source(row, sources[row.name], context)
            if guess and tried[guess].behavior is Behavior.AGREES:
                results[row] = _contradicted(row, guess, context)
            elif guess:
                alike.append(str(guess.target))
                if tried[guess].behavior is Behavior.UNTRIED:
                    context.coverage.skip(row.place, row.name)
                remark = f"{word(Outcome.UNVERIFIED, 'zh')}（Paddle 有同名的 {guess.target}）"
                results[row] = MissingApiResult(Status.UNVERIFIED, f"{guess.target} exists", remark)
        if alike:
            names = ", ".join(alike[:_MOST_NAMED])
            if len(alike) > _MOST_NAMED:
                names += ", …"
            context.remarks.append(
                f"Paddle has a like name for {len(alike)} of the rows that say 功能缺失, but was "
                f"not seen to do the same: {names}. See whether they need a page."
            )
        return results

    def entry(self, request: MissingApi, result: MissingApiResult) -> Entry:
        keys = {"ref": request.name}
        return Entry(request.place, request.name, result.status, result.reason, keys)

    def shown(self, request: MissingApi, result: MissingApiResult) -> Iterator[object]:
        yield result.remark


def _of_source(row: MissingApi, source: Description, context: Context) -> MissingApiResult:
    """Return the result that follows from whether the source API exists."""
    if source.exists:
        return MissingApiResult(Status.VERIFIED)
    if source.kind is ObjectKind.MISSING:
        advice = "The index says that Paddle lacks it. If it is gone, remove the row."
        context.reporter.require(row.place, row.name, source, advice=advice)
        remark = labelled(Outcome.CONTRADICTED, "no-such-name", name=row.name).chinese
        return MissingApiResult(Status.FAILED, f"{row.name} does not exist", remark)
    # Nobody need install a package only to be told that Paddle has nothing like it.
    context.coverage.skip(row.place, row.name)
    return MissingApiResult(Status.UNVERIFIED, source.why_unchecked)


def _namesakes(rows: list[MissingApi], context: Context) -> dict[MissingApi, MappingRequest]:
    """Return a mapping for each row whose API has a namesake in Paddle, in any letter case."""
    describe = context.libraries.describe
    names = {row: "paddle." + row.name.partition(".")[2] for row in rows}
    found = describe(names.values(), Detail.EXISTENCE)
    names = {r: n if found[n].exists else found[n].respelt_name for r, n in names.items()}
    pairs = {row: (row.name, name) for row, name in names.items() if name}
    sides = describe([name for pair in pairs.values() for name in pair], Detail.SIGNATURE)
    return {
        row: MappingRequest(row.place, source, target, _by_position(sides[source], sides[target]))
        for row, (source, target) in pairs.items()
        if sides[target].exists
    }


def _by_position(source: Description, target: Description) -> tuple[Row, ...]:
    """Return rows that pair the positional parameters which their names do not pair."""
    left, right = (
        [
            parameter.name
            for signature in Live.of(side).signatures[:1]
            for parameter in signature.positional
        ]
        for side in (source, target)
    )
    facing = zip(left, right, strict=False)
    return tuple(Row(0, (a,), (b,)) for a, b in facing if a not in right and b not in left)


def _contradicted(row: MissingApi, guess: MappingRequest, context: Context) -> MissingApiResult:
    message = (
        f"The index says that Paddle lacks {row.name}, but {guess.target} exists, and gives the "
        "same results for the calls in their docstrings.\nRemove the row, and map the API."
    )
    context.reporter.add(row.place, row.name, Problem(MAPPING, message, "not-missing"))
    remark = f"{word(Outcome.CONTRADICTED, 'zh')}（Paddle 已有 {guess.target}）"
    return MissingApiResult(Status.FAILED, f"{guess.target} does the same", remark)
