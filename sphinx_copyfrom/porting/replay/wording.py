"""Show calls as code that can be pasted."""

from __future__ import annotations

from ...model.findings import Problem, shorten
from ...worker.protocol.replay import Trial, Tried
from ..model.mapping import MAPPING, MappingRequest
from ..model.result import Behavior
from .comparing import CallComparison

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
