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
    #: If not, it only reads the library: the time limit is for each event.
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


class Network(str, Enum):
    OFF = "off"
    #: Only this machine may be reached.
    LOOPBACK = "loopback"
    ON = "on"


@dataclass(frozen=True)
class Containment:
    network: Network = Network.OFF
    #: The paths that may be changed besides the scratch folder.
    writable: tuple[str, ...] = ()


@dataclass(frozen=True)
class PublicFiles:
    """What a run may read besides the system, the environment and its scratch folder."""

    folders: tuple[str, ...]
    #: The top-level modules that it imports, wherever they are.
    modules: tuple[str, ...]
    #: The files and folders in those that it may not read after all.
    private: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    task: Task
    library: str
    #: The ``sys.path`` to use, or None for the interpreter's own.
    path: tuple[str, ...] | None
    limits: Limits
    #: The library's ``setup`` code.
    setup: str = ""
    containment: Containment = Containment()
    tracing: Tracing = Tracing.NEVER
    #: Folders for what only saves time: one that outlasts the build, and one that does not.
    lasting_cache: str = ""
    build_cache: str = ""
    #: If given, the run gets only these files, and no private environment variable.
    public: PublicFiles | None = None
    #: Whether it gets another clock and another machine.
    is_disguised: bool = False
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
class WriteRefused:
    #: Nothing if the kernel has refused it, and only an error's text tells of that.
    path: str = ""
    #: A program's failure may pass unnoticed until a later statement needs its work.
    is_of_a_program: bool = False


Refusal = NetworkRefused | WriteRefused


@dataclass(frozen=True)
class OutputLimitPassed:
    pass
