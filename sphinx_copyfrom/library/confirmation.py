"""Repeat a failed run in fresh interpreters, to learn whether it fails and what it may show.

The first repeat has no private inputs, and another clock and machine. If it fails just as the run
did, that settles everything. Otherwise further repeats tell which difference is the cause.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from enum import Enum, auto

from ..worker.protocol import wire
from ..worker.protocol.jobs import Done, NetworkRefused, Started, WriteRefused
from ..worker.protocol.run import WHOLE_RUN, Confirmed, HiddenFailed, Step
from ..worker.protocol.trace import Traced
from .outcome import Outcome

_ADDRESS = re.compile(r"(?<=[ @])0x[0-9a-fA-F]{7,16}(?=[>,:;) ]|\\n)")
_SET = re.compile(r"\{([^{}:]*)\}")


class Repeat(Enum):
    """How a run is repeated. Each repeat has a fresh interpreter, and is not traced."""

    AS_IT_IS = auto()
    #: Without private environment variables and files.
    PUBLIC = auto()
    #: The same, and at another time on another machine.
    ELSEWHERE = auto()


def confirmed(
    first: Outcome,
    repeat: Callable[[Repeat], Outcome],
    failing_steps: Callable[[Outcome], Collection[int]],
    causes: Callable[[Outcome], str],
) -> Outcome:
    """Return the outcome that counts, with a ``Confirmed`` event and a log that may be shown."""

    def marked(outcome: Outcome, varying: set[int], private: set[int], log: str) -> Outcome:
        why = causes(outcome) if private & {*failing_steps(outcome)} else ""
        event = Confirmed(tuple(sorted(varying)), tuple(sorted(private)), why)
        return replace(outcome, events=(event, *outcome.events), log=log)

    elsewhere = repeat(Repeat.ELSEWHERE)
    if (varying := _differing(first, elsewhere)).isdisjoint(failing_steps(first)):
        return marked(first, varying, varying, _log_of(elsewhere))
    real = repeat(Repeat.AS_IT_IS)
    failing = {*failing_steps(real)}
    if (varying := _differing(real, elsewhere)).isdisjoint(failing):
        return marked(real, varying, varying, _log_of(elsewhere))
    public = repeat(Repeat.PUBLIC)
    private = _differing(real, public)
    # A random output differs in any case. One from the public run serves as well, and is safe.
    is_random = private & failing <= _differing(real, first)
    if is_random and {*failing_steps(public)} == failing and _raising(public) == _raising(real):
        public = replace(public, imports=public.imports | real.imports)
        return marked(public, varying | private, set(), _log_of(public))
    return marked(real, varying | private, private, _log_of(public))


def _log_of(outcome: Outcome) -> str:
    return outcome.without_scratch(outcome.log)


def _raising(outcome: Outcome) -> list[bool]:
    return [bool(step.error) for step in outcome.all(Step)]


def _differing(one: Outcome, other: Outcome) -> set[int]:
    a, b = _texts(one), _texts(other)
    return {number for number in {*a, *b} if a.get(number) != b.get(number)}


def _texts(outcome: Outcome) -> dict[int, list[str]]:
    """Return all that each step has told, less what differs from one process to the next."""
    texts: dict[int, list[str]] = defaultdict(list)
    number = 0
    for event in outcome.events:
        if isinstance(event, Step):
            texts[number].append(_text(replace(event, has_written=False), outcome))
            number += 1
        elif isinstance(event, NetworkRefused | WriteRefused | HiddenFailed):
            texts[number].append(_text(event, outcome))
        elif not isinstance(event, Started | Traced | Done | Confirmed):
            texts[WHOLE_RUN].append(_text(event, outcome))
    # This is the step at which it stopped, if it did not reach its end.
    texts[number].append("" if outcome.finished else f"{outcome.ending} {outcome.status}")
    return texts


def _text(event: object, outcome: Outcome) -> str:
    text = _ADDRESS.sub(
        "", outcome.without_scratch(wire.dump(event).decode().replace("\\\\", "\\"))
    )
    return _SET.sub(lambda found: str(sorted(found[1].split(", "))), text)
