"""The envelope of a job, how it ended, and the events that any job may tell."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import ClassVar


@dataclass(frozen=True)
class Limits:
    seconds: float
    import_seconds: float
    memory_bytes: float
    output_bytes: int
    log_bytes: int
    value_elements: int
    value_depth: int
    docstring_characters: int


@dataclass(frozen=True, kw_only=True)
class Task:
    #: The worker's module whose ``perform(task, job, scratch, events)`` does it.
    performer: ClassVar[str] = ""
    #: If not, it only reads the library: the time limit is for each event, and the network open.
    runs_code: ClassVar[bool] = True
    #: Modules that it needs and that importing the library alone does not load.
    preload: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Serve(Task):
    """Stay, and fork a runner for each socket that is handed over this one."""

    socket: int


class Tracing(str, Enum):
    """When to record which of the library's functions a job runs."""

    NEVER = "never"
    #: An installed library changes only by an upgrade, which leaves little that could be spared.
    WORKING_TREE = "working tree"
    ALWAYS = "always"


@dataclass(frozen=True)
class Job:
    task: Task
    library: str
    #: The ``sys.path`` to use, or None for the interpreter's own.
    path: tuple[str, ...] | None
    limits: Limits
    #: The library's ``setup`` code.
    setup: str = ""
    network: bool = False
    tracing: Tracing = Tracing.NEVER
    #: The scratch folder of a fresh interpreter.
    folder: str = ""


class Ending(str, Enum):
    EXIT = "exit"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    OUTPUT = "output"
    #: The build has gone, or the process that watched the job died.
    LOST = "abandoned"


@dataclass(frozen=True)
class Ended:
    """What the process that watched a job answers."""

    ending: Ending
    status: int | None
    seconds: float
    folder: str
    #: The lines that the job wrote, still unread, and the end of its stderr.
    events: str
    log: str
    #: Whether it was at work for most of its time, and so has not been waiting for a lock.
    was_busy: bool = False


@dataclass(frozen=True)
class Raised:
    text: str
    frame: str = ""
    exits: bool = False


@dataclass(frozen=True)
class Started:
    """The library is imported."""


@dataclass(frozen=True)
class InputsRead:
    """They are named as ``inputs`` says, and told at once, since the job may crash."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Done:
    pass


@dataclass(frozen=True)
class ImportFailed:
    error: Raised


@dataclass(frozen=True)
class SetupFailed:
    error: Raised


@dataclass(frozen=True)
class NetworkRefused:
    host: str


@dataclass(frozen=True)
class OutputLimitPassed:
    pass
