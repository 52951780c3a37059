"""Repeat a failed run in fresh interpreters, to learn whether it fails and what may be shown.

The first repeat has no private inputs, and another clock and machine. If it fails just as the run
did, no more is needed. Otherwise further repeats show which difference is the cause.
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
    #: Without private inputs, and as if at another time on another machine.
    ELSEWHERE = auto()


def confirm_failure(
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
    varying = _differing_steps(first, elsewhere)
    if varying.isdisjoint(failing_steps(first)):
        return marked(first, varying, varying, _log_of(elsewhere))
    unaltered = repeat(Repeat.AS_IT_IS)
    failing = {*failing_steps(unaltered)}
    varying = _differing_steps(unaltered, elsewhere)
    if varying.isdisjoint(failing):
        return marked(unaltered, varying, varying, _log_of(elsewhere))
    public = repeat(Repeat.PUBLIC)
    private = _differing_steps(unaltered, public)
    # A random output differs between any two runs. The output of the public run then serves as
    # well, and is safe to show.
    is_random = private & failing <= _differing_steps(unaltered, first)
    if (
        is_random
        and {*failing_steps(public)} == failing
        and _steps_raised(public) == _steps_raised(unaltered)
    ):
        public = replace(public, imports=public.imports | unaltered.imports)
        return marked(public, varying | private, set(), _log_of(public))
    return marked(unaltered, varying | private, private, _log_of(public))


def _log_of(outcome: Outcome) -> str:
    return outcome.without_scratch(outcome.log)


def _steps_raised(outcome: Outcome) -> list[bool]:
    """Return, for each step, whether it raised an exception."""
    return [bool(step.error) for step in outcome.all(Step)]


def _differing_steps(one: Outcome, other: Outcome) -> set[int]:
    """Return the numbers of the steps whose events differ between two outcomes."""
    texts, other_texts = _texts_by_step(one), _texts_by_step(other)
    return {
        number for number in {*texts, *other_texts} if texts.get(number) != other_texts.get(number)
    }


def _texts_by_step(outcome: Outcome) -> dict[int, list[str]]:
    """Return the events of each step as text, without what differs between any two processes."""
    texts: dict[int, list[str]] = defaultdict(list)
    number = 0
    for event in outcome.events:
        if isinstance(event, Step):
            texts[number].append(_normalized(replace(event, has_written=False), outcome))
            number += 1
        elif isinstance(event, NetworkRefused | WriteRefused | HiddenFailed):
            texts[number].append(_normalized(event, outcome))
        elif not isinstance(event, Started | Traced | Done | Confirmed):
            texts[WHOLE_RUN].append(_normalized(event, outcome))
    # If the run did not finish, ``number`` is now the step at which it stopped.
    texts[number].append("" if outcome.finished else f"{outcome.ending} {outcome.status}")
    return texts


def _normalized(event: object, outcome: Outcome) -> str:
    """Return an event as text, with memory addresses and scratch paths removed and sets sorted."""
    text = wire.dump(event).decode().replace("\\\\", "\\")
    text = _ADDRESS.sub("", outcome.without_scratch(text))
    return _SET.sub(lambda found: str(sorted(found[1].split(", "))), text)
