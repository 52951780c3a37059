"""The envelope of a job, how the job ended, and the events that any job may emit."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import ClassVar


@dataclass(frozen=True)
class Limits:
    """The limits on a job's time, memory and output, and on the size of what it reports."""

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
    """The base class of everything that the worker can be asked to do."""

    #: The worker module whose ``perform(task, job, scratch, events)`` carries out the task.
    performer: ClassVar[str] = ""
    #: If false, the task only reads the library, and the time limit restarts with each event.
    runs_code: ClassVar[bool] = True
    #: Modules that the task needs and that importing the library alone does not load.
    preload: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Serve(Task):
    """Stay alive as a server, and fork for each socket that the build passes over ``socket``."""

    socket: int


class Tracing(str, Enum):
    """When to record which of the library's functions a job runs."""

    NEVER = "never"
    #: Trace only a library in a working tree. An installed library changes only by an upgrade,
    #: after which tracing would save few runs.
    WORKING_TREE = "working tree"
    ALWAYS = "always"


class Network(str, Enum):
    """How much of the network a job may reach."""

    OFF = "off"
    #: Only this machine may be reached.
    LOOPBACK = "loopback"
    ON = "on"


@dataclass(frozen=True)
class Containment:
    """What a job may reach and change."""

    network: Network = Network.OFF
    #: The paths that may be changed besides the scratch folder.
    writable: tuple[str, ...] = ()


@dataclass(frozen=True)
class PublicFiles:
    """What a run may read besides the system, the environment and its scratch folder."""

    folders: tuple[str, ...]
    #: The top-level modules that the run imports, wherever they are installed.
    modules: tuple[str, ...]
    #: The files and folders inside ``folders`` and ``modules`` that the run may not read.
    private: tuple[str, ...]


@dataclass(frozen=True)
class PytestSession:
    """How to start the project's pytest for all the files that have the same ``conftest.py``."""

    #: Pytest's root folder, and the relative path of its configuration file if there is one.
    root: str
    settings: str
    #: The arguments that the project gives on the command line.
    arguments: tuple[str, ...]
    #: For modules: the innermost package that has a ``conftest.py``, or else the outermost.
    package: str = ""
    #: For pages: the innermost folder that has a ``conftest.py``, relative to the root.
    folder: str = ""


@dataclass(frozen=True)
class Job:
    """A task, with the library and the conditions under which to run it."""

    task: Task
    library: str
    #: The ``sys.path`` to use, or None for the interpreter's own.
    path: tuple[str, ...] | None
    limits: Limits
    #: The library's ``setup`` code.
    setup: str = ""
    containment: Containment = Containment()
    tracing: Tracing = Tracing.NEVER
    #: Folders for data that only saves time. The first outlasts the build, and the second does not.
    persistent_cache: str = ""
    build_cache: str = ""
    #: If given, the run gets only these files, and no private environment variable.
    public: PublicFiles | None = None
    #: Whether the job sees a shifted clock and the details of another machine.
    is_disguised: bool = False
    #: The scratch folder of a fresh interpreter.
    folder: str = ""
    #: The session to start before the library is imported.
    pytest: PytestSession | None = None
    #: If given, the job runs on a terminal, and opens pdb at this step. With -1 it opens none.
    debugged_step: int | None = None
    #: The imports that a parent process can make for the job, each with its cost in seconds.
    slow_imports: dict[str, float] = field(default_factory=dict)


class Ending(str, Enum):
    """Why a job's process ended."""

    EXIT = "exit"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    OUTPUT = "output"
    #: The build has gone, or the process that watched the job died.
    LOST = "abandoned"


@dataclass(frozen=True)
class Ended:
    """The report of the process that watched a job."""

    ending: Ending
    status: int | None
    seconds: float
    folder: str
    #: The job's events as unparsed lines of JSON, and the end of its stderr.
    events: str
    log: str


@dataclass(frozen=True)
class Raised:
    """An exception: its text, the frame that raised it, and whether it is a ``SystemExit``."""

    text: str
    frame: str = ""
    exits: bool = False
    #: The names of its class and of that class's bases.
    classes: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Started:
    """The library has been imported, and the job's limits now apply."""


@dataclass(frozen=True)
class InputsRead:
    """Inputs that the job has read, named as ``protocol.inputs`` describes.

    Each input is reported as soon as it is read, because the job may crash.
    """

    names: tuple[str, ...]


@dataclass(frozen=True)
class Done:
    """The task has run to its end."""


@dataclass(frozen=True)
class ImportFailed:
    """Importing the library raised an exception."""

    error: Raised


@dataclass(frozen=True)
class SetupFailed:
    """The library's ``setup`` code, or an import that the task needs first, raised an exception."""

    error: Raised


@dataclass(frozen=True)
class NetworkRefused:
    """The job tried to reach a host that it may not reach."""

    host: str


@dataclass(frozen=True)
class WriteRefused:
    """The job tried to change a file that it may not change."""

    #: Empty if the kernel refused the write, so that only the text of an error reveals it.
    path: str = ""
    #: Whether a child process tried the write. Its failure may go unnoticed until a later statement
    #: needs its work.
    is_from_child_process: bool = False


Refusal = NetworkRefused | WriteRefused


@dataclass(frozen=True)
class OutputLimitPassed:
    """The example printed more than ``Limits.output_bytes``."""
