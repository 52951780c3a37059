"""What came of one job in the library's interpreter."""

from __future__ import annotations

import contextlib
import json
import re
import signal
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

_SCRATCH = r"(?:[/\\]\d+-\d+)?"


class Ending(StrEnum):
    EXIT = "exit"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    OUTPUT = "output"
    #: The process that watched the job died, so nothing more is known.
    LOST = "abandoned"


@dataclass(frozen=True)
class Raised:
    text: str
    frame: str = ""
    exits: bool = False


@dataclass(frozen=True)
class Step:
    """One statement that ran to its end or raised."""

    output: str = ""
    printed: str = ""
    displayed: str = ""
    error: Raised | None = None
    #: Set if the statement did not compile; counted from 0 in the statement.
    syntax_line: int | None = None


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    status: int | None = None
    seconds: float = 0.0
    log: str = ""
    events: tuple[dict[str, Any], ...] = ()
    folder: str = ""

    @classmethod
    def read(cls, answer: bytes) -> Outcome:
        try:
            data = json.loads(answer.splitlines()[-1])
        except (ValueError, IndexError):
            return cls(Ending.LOST)
        events = []
        for line in data["events"].splitlines():
            with contextlib.suppress(ValueError):  # A kill can cut the last line short.
                events.append(json.loads(line))
        ending = Ending.OUTPUT if {"limit": "output"} in events else Ending(data["ended"])
        return cls(
            ending, data["status"], data["seconds"], data["log"], tuple(events), data["folder"]
        )

    def all(self, key: str) -> list[Any]:
        return [event[key] for event in self.events if key in event]

    def raised(self, key: str) -> Raised | None:
        return next((Raised(**error) for error in self.all(key)), None)

    @property
    def steps(self) -> list[Step]:
        return [
            Step(**{**step, "error": Raised(**step["error"]) if "error" in step else None})
            for step in self.all("step")
        ]

    @property
    def finished(self) -> bool:
        return bool(self.events) and "done" in self.events[-1]

    @property
    def imports(self) -> frozenset[str]:
        return frozenset(
            name for names in self.all("imported") + self.all("done") for name in names
        )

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
        return re.sub(re.escape(root) + _SCRATCH, "<scratch>", text) if root else text
