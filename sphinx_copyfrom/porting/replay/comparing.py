"""Make calls on both sides, and say of each whether the two do the same."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...core.names import top_level
from ...examples import failures
from ...library.library import Library
from ...model.findings import Problem, shorten
from ...model.settings import Settings
from ...worker.protocol.jobs import SetupFailed
from ...worker.protocol.replay import Replay, Trial, Tried, ValueForm
from ..calls import limits
from ..calls.runs import Runs
from ..calls.values import ATOL, RTOL, ValueComparison, is_all_nan, is_empty
from ..model.conversion import ConversionRequest
from ..model.mapping import MAPPING, MappingRequest
from ..model.result import Behavior

#: A seeded or uninitialised call repeats its result, but each library gives different numbers.
#: An array function leaves the elements uninitialised that ``where`` excludes.
_ARBITRARY = re.compile(r"\b(?:seed|random_state)=(?!None)|(?:\b|_)empty(?:_\w+)?\(|\bwhere=False")


class StoppedError(Exception):
    """One side did not come to the end of its calls."""


@dataclass(frozen=True)
class CallComparison:
    """How the two sides of one call compared."""

    behavior: Behavior
    remark: str
    tried: tuple[Tried, Tried]
    #: Whether the difference is in the values, which may be chance, and not in the shape.
    is_of_value: bool = False


@dataclass(frozen=True)
class TrialRunner:
    """Runs trials in two libraries, and compares their results."""

    libraries: tuple[Library, Library]
    settings: Settings
    runs: Runs
    #: For each side, the dotted names that the code uses.
    names: tuple[tuple[str, ...], tuple[str, ...]]
    #: The conversion whose options apply, if the trials are of a conversion.
    conversion: ConversionRequest | None = None

    def judge(
        self, pairs: Sequence[tuple[Trial, Trial]], variants: int = 0
    ) -> list[CallComparison]:
        """Run and compare each pair of trials, and repeat those that differ to rule out chance.

        The last ``variants`` pairs are generated, not recorded. Raises ``StoppedError``.
        """
        judged = self._round(pairs, 2)
        if doubtful := [
            n for n, comparison in enumerate(judged) if comparison.behavior is Behavior.DIFFERS
        ]:
            again = self._round([pairs[n] for n in doubtful], limits.REPETITIONS)
            for number, later in zip(doubtful, again, strict=True):
                a, b = map(self._in_two_processes, judged[number].tried, later.tried)
                judged[number] = self._compare_call(pairs[number], (a, b))
        # A random API may give the same many times over in one of its calls.
        # A random variant does not make the recorded calls random: its input may be invalid.
        recorded = len(judged) - variants

        def is_chance(number: int) -> bool:
            """Return whether a side that was steady in this call varies in another."""
            others = judged[:recorded] if number < recorded else judged
            steady = [side for side in (0, 1) if not judged[number].tried[side].again]
            return any(other.tried[side].again for other in others for side in steady)

        return [
            replace(comparison, behavior=Behavior.SHAPE, remark="the values are random")
            if comparison.is_of_value and is_chance(number)
            else comparison
            for number, comparison in enumerate(judged)
        ]

    def _in_two_processes(self, earlier: Tried, later: Tried) -> Tried:
        """Return the later trial, marked as random if the earlier process gave another result.

        A result may vary with the process alone, as the process id does.
        """
        before = [earlier.result, earlier.watched]
        change = ValueComparison(RTOL, ATOL).add(before, [later.result, later.watched])
        return replace(later, again=later.again or before) if change.difference else later

    def _round(self, pairs: Sequence[tuple[Trial, Trial]], times: int) -> list[CallComparison]:
        source_tried = self._run(0, [pair[0] for pair in pairs], times)
        wanted = {
            number: replace(pair[1], values=(*pair[1].values, *tried.blanks))
            for number, (pair, tried) in enumerate(zip(pairs, source_tried, strict=True))
            if not tried.refusal
        }
        target_tried = dict(zip(wanted, self._run(1, list(wanted.values()), times), strict=True))
        return [
            self._compare_call(pairs[number], (tried, target_tried.get(number, Tried())))
            for number, tried in enumerate(source_tried)
        ]

    def _run(self, side: int, trials: list[Trial], times: int) -> list[Tried]:
        if not trials:
            return []
        library = self.libraries[side]
        makers = (name for library in self.libraries for _, name in library.settings.carry)
        task = Replay(
            trials=tuple(trials),
            names=self.names[side],
            carry=library.settings.carry,
            homes=tuple(
                sorted({*(library.name for library in self.libraries), *map(top_level, makers)})
            ),
            times=times,
            seed=times,  # So that the second round draws other numbers.
            reports_repr=times == limits.REPETITIONS,
            max_elements=limits.RESULT_ELEMENTS,
        )
        outcome = self.runs.of(library, task)
        if outcome.first(SetupFailed):
            raise StoppedError(f"the setup for {library.key} fails")
        if len(tried := outcome.all(Tried)) != len(trials):
            happened = failures.stopped(outcome, self.settings, self.settings.timeout)[1]
            raise StoppedError(f"the {library.key} side {happened}")
        return [replace(side, refusal=outcome.without_scratch(side.refusal)) for side in tried]

    def _compare(self, trial: Trial, a: object, b: object) -> ValueComparison:
        options = self.conversion
        comparison = (
            ValueComparison(options.rtol, options.atol, is_loose=options.kinds == "loose")
            if options
            else ValueComparison(RTOL, ATOL, is_loose=_has_gaps(trial), gaps_make_floats=True)
        ).allow_rounding(a, b)
        is_unordered = options and options.compare == "unordered"
        return comparison.add_unordered(a, b) if is_unordered else comparison.add(a, b)

    def _compare_call(
        self, trials: tuple[Trial, Trial], tried: tuple[Tried, Tried]
    ) -> CallComparison:
        """Compare what the two sides of one call gave."""
        for library, side in zip(self.libraries, tried, strict=True):
            if side.refusal:
                return CallComparison(Behavior.UNTRIED, f"{library.key} {side.refusal}", tried)
        a, b = tried
        compare = partial(self._compare, trials[0])
        # A conversion's other side may well bind the name anew.
        has_changed = a.has_changed or (b.has_changed and not self.conversion)
        results = compare(a.result, b.result)
        watched = compare(*((a.watched, b.watched) if has_changed else (None, None)))
        after = f"after the call, {trials[0].watched} is not the same: "
        form = results.form or (after + watched.form if watched.form else "")
        value = results.value or (after + watched.value if watched.value else "")
        if any(e.again and compare([e.result, e.watched], e.again).form for e in tried):
            return CallComparison(Behavior.UNTRIED, "the shape of the result is random", tried)
        if form:
            return CallComparison(Behavior.DIFFERS, form, tried)
        if a.weighted is not None and b.weighted is not None:
            alike = compare(a.weighted, b.weighted)
            is_same = not (alike.difference or alike.opaque or alike.unread)
            if is_same and (value or a.again or b.again):
                return CallComparison(Behavior.AGREES, "given equal weights", tried)
        code = " ".join(trial.spellings[0] for trial in trials)
        is_by_shape = self.conversion and self.conversion.compare == "shape"
        is_excused = is_by_shape or _ARBITRARY.search(code)
        is_random = a.again or b.again or is_excused
        gives_nan = is_all_nan(a.result) or is_all_nan(b.result)
        if value and gives_nan and "(" in code and not _has_nan(trials[0]):
            # That is how a numeric library rejects input that is out of a function's domain.
            return CallComparison(Behavior.UNTRIED, "one side gives only NaN", tried)
        if value and not is_random:
            return CallComparison(Behavior.DIFFERS, value, tried, is_of_value=True)
        if value and bool(a.again) != bool(b.again) and not is_excused and not trials[0].then:
            varying, steady = (self.libraries[n].key for n in ((0, 1) if a.again else (1, 0)))
            remark = (
                f"the values of {varying} vary from call to call, while those of {steady} do not"
            )
            return CallComparison(Behavior.DIFFERS, remark, tried, is_of_value=True)
        if opaque := results.opaque or watched.opaque:
            return CallComparison(
                Behavior.UNTRIED, f"{shorten(opaque, 80)} cannot be compared", tried
            )
        if is_empty(a.result) and not has_changed:
            return CallComparison(Behavior.UNTRIED, "there is no value to compare", tried)
        if is_random:
            return CallComparison(Behavior.SHAPE, "the values are random", tried)
        if results.unread or watched.unread:
            return CallComparison(
                Behavior.SHAPE, "the values are too many or cannot be read", tried
            )
        return CallComparison(Behavior.AGREES, "", tried)


def _has_gaps(trial: Trial) -> bool:
    """Return whether a column lacks a value, for which some libraries turn integers to floats."""
    return any(part.form is ValueForm.COLUMN and "None" in part.code for part in trial.parts)


def _has_nan(trial: Trial) -> bool:
    code = (part.code for part in trial.parts)
    return _has_gaps(trial) or any("float('nan')" in text for text in (*code, *trial.spellings))


def overall(behaviors: Sequence[Behavior]) -> Behavior:
    """Return the most significant of several behaviors."""
    order = (Behavior.DIFFERS, Behavior.AGREES, Behavior.SHAPE)
    return next((behavior for behavior in order if behavior in behaviors), Behavior.UNTRIED)


#: The detail of the baseline entry. It names no call, since a docstring's examples change.
DETAIL = "behavior"
#: The longest line of data in a message, and in the report for a call that does not differ.
_LINE_CHARACTERS = 2000
_RESULT_LINES = 12


def pasteable(trial: Trial, tried: Tried, behavior: Behavior, body: str = "") -> str:
    """Return a trial as code. Long lines are cut unless the two sides differ."""
    body = body or trial.spellings[tried.spelling] + trial.then
    code = "\n".join(filter(None, (tried.prelude, body)))
    return code if behavior is Behavior.DIFFERS else _cut(code)


def _cut(code: str) -> str:
    return "\n".join(shorten(line, _LINE_CHARACTERS) for line in code.split("\n"))


def _comment(label: str, text: str) -> list[str]:
    lines = [shorten(line, 200) for line in text.splitlines()] or [""]
    if len(lines) > _RESULT_LINES:
        lines = [*lines[:_RESULT_LINES], "…"]
    if len(lines) == 1:
        return [f"# {label} {lines[0]}"]
    return [f"# {label}:", *(f"#   {line}".rstrip() for line in lines)]


def difference_problem(
    request: MappingRequest, trials: tuple[Trial, Trial], judged: CallComparison
) -> Problem:
    """Return the problem that shows a differing call on both sides, with the results."""
    lines = [f"The two sides of the mapping {request.ref} do not agree: {judged.remark}."]
    is_cut = False
    for trial, tried in zip(trials, judged.tried, strict=True):
        code = pasteable(trial, tried, Behavior.DIFFERS)
        is_cut |= code != _cut(code)
        lines += [_cut(code), *_comment("gives", tried.result_repr)]
        if any(side.has_changed for side in judged.tried):
            lines += _comment(f"leaves {trial.watched} as", tried.watched_repr)
    if is_cut:
        lines.append("The data is cut here, and whole under 'calls' in report.json.")
    lines.append(
        "Correct the target or the rows. If the APIs do differ, say how: in a row's note or "
        "expression, in a 'returns' row, or by the category."
    )
    return Problem(MAPPING, "\n".join(lines), DETAIL)
