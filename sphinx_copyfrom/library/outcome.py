"""What came of one job in the library's interpreter."""

from __future__ import annotations

import contextlib
import re
import signal
from dataclasses import dataclass
from typing import TypeVar

from ..worker.protocol import wire
from ..worker.protocol.jobs import Done, Ended, Ending, InputsRead, OutputLimitPassed

_SCRATCH = r"(?:[/\\]job-\d+)?"


T = TypeVar("T")


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    status: int | None = None
    seconds: float = 0.0
    log: str = ""
    events: tuple[object, ...] = ()
    folder: str = ""
    #: All that the job read, as ``protocol/inputs.py`` names it.
    imports: frozenset[str] = frozenset()
    #: Those that it read after the imports that it shares with other jobs.
    own_inputs: frozenset[str] = frozenset()

    @classmethod
    def read(cls, answer: bytes) -> Outcome:
        try:
            ended: Ended = wire.load(answer.splitlines()[-1])
        except (ValueError, IndexError):
            return cls(Ending.LOST)
        told = []
        for line in ended.events.splitlines():
            with contextlib.suppress(ValueError):  # A kill can cut the last line short.
                told.append(wire.load(line))
        events = tuple(event for event in told if not isinstance(event, InputsRead))
        read = [event.names for event in told if isinstance(event, InputsRead)]
        inputs, own = (frozenset[str]().union(*names) for names in (read, read[1:]))
        ending = Ending.OUTPUT if OutputLimitPassed() in events else ended.ending
        told_of = ended.log, events, ended.folder, inputs, own
        return cls(ending, ended.status, ended.seconds, *told_of)

    def dump(self) -> str:
        """What ``read`` reads, without the inputs."""
        events = b"".join(map(wire.dump, self.events)).decode()
        ended = Ended(self.ending, self.status, self.seconds, self.folder, events, self.log)
        return wire.dump(ended).decode()

    def all(self, cls: type[T]) -> list[T]:
        return [event for event in self.events if isinstance(event, cls)]

    def first(self, cls: type[T]) -> T | None:
        return next((event for event in self.events if isinstance(event, cls)), None)

    @property
    def finished(self) -> bool:
        return bool(self.events) and isinstance(self.events[-1], Done)

    @property
    def cause(self) -> str:
        """How a process ended that should not have."""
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
