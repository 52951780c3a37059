"""The outcome of one job in the library's interpreter."""

from __future__ import annotations

import contextlib
import re
import signal
from dataclasses import dataclass, replace
from typing import TypeVar

from ..worker.protocol import wire
from ..worker.protocol.jobs import Done, Ended, Ending, InputsRead, OutputLimitPassed
from ..worker.protocol.trace import Traced

_SCRATCH = r"(?:[/\\]job-\d+)?"


T = TypeVar("T")


@dataclass(frozen=True)
class Outcome:
    """How a job ended, the events that it emitted, and the inputs that it read."""

    ending: Ending
    status: int | None = None
    seconds: float = 0.0
    log: str = ""
    events: tuple[object, ...] = ()
    folder: str = ""
    #: All that the job read, as ``protocol/inputs.py`` names it.
    imports: frozenset[str] = frozenset()
    #: The inputs that the job read after the imports that it shares with other jobs.
    task_inputs: frozenset[str] = frozenset()

    @classmethod
    def read(cls, answer: bytes) -> Outcome:
        """Parse a worker's answer. An answer that cannot be parsed gives ``Ending.LOST``."""
        try:
            ended: Ended = wire.load(answer.splitlines()[-1])
        except (ValueError, IndexError):
            return cls(Ending.LOST)
        emitted = []
        for line in ended.events.splitlines():
            with contextlib.suppress(ValueError):  # A kill can cut the last line short.
                emitted.append(wire.load(line))
        events = tuple(event for event in emitted if not isinstance(event, InputsRead))
        read = [event.names for event in emitted if isinstance(event, InputsRead)]
        inputs = frozenset[str]().union(*read)
        task_inputs = frozenset[str]().union(*read[1:])
        ending = Ending.OUTPUT if OutputLimitPassed() in events else ended.ending
        return cls(
            ending,
            ended.status,
            ended.seconds,
            ended.log,
            events,
            ended.folder,
            inputs,
            task_inputs,
        )

    def after(self, inputs: frozenset[str], stages: tuple[str, ...]) -> Outcome:
        """Return the outcome with the inputs and the stages that the job has inherited."""
        events = tuple(
            Traced((*stages, *event.stages)) if isinstance(event, Traced) else event
            for event in self.events
        )
        imports = inputs if self.imports <= inputs else inputs | self.imports
        return replace(self, events=events, imports=imports)

    def without(self, cls: type) -> Outcome:
        """Return the outcome without the events of a class."""
        return replace(self, events=tuple(e for e in self.events if not isinstance(e, cls)))

    def dump(self) -> str:
        """Return the outcome in the form that ``read`` parses, without the inputs."""
        events = b"".join(map(wire.dump, self.events)).decode()
        ended = Ended(self.ending, self.status, self.seconds, self.folder, events, self.log)
        return wire.dump(ended).decode()

    def all(self, cls: type[T]) -> list[T]:
        """Return all the events of a class."""
        return [event for event in self.events if isinstance(event, cls)]

    def first(self, cls: type[T]) -> T | None:
        """Return the first event of a class, or None."""
        return next((event for event in self.events if isinstance(event, cls)), None)

    @property
    def finished(self) -> bool:
        """Whether the job ran to its end."""
        return bool(self.events) and isinstance(self.events[-1], Done)

    @property
    def cause(self) -> str:
        """How the process ended unexpectedly, as words that can follow "It"."""
        if self.ending is Ending.LOST or self.status is None:
            return "ended the process that was watching it"
        if self.status >= 0:
            return f"exited early with status {self.status}"
        try:
            return f"was killed by {signal.Signals(-self.status).name}"
        except ValueError:
            return f"was killed by signal {-self.status}"

    def without_scratch(self, text: str) -> str:
        """Hide the scratch folder, whose name differs on every run."""
        root = re.sub(_SCRATCH + "$", "", self.folder, count=1)
        if not root:
            return text
        text = re.sub(re.escape(root) + r"([/\\])\d+\b", r"<scratch>\1tmp", text)
        return re.sub(re.escape(root) + _SCRATCH, "<scratch>", text)
