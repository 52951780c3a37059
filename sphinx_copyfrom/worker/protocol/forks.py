"""Messages for forking a new parent process, which has made one more import or shared call."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Import:
    """An import that a parent process makes once for all its forks."""

    module: str
    #: For ``from module import name``.
    name: str = ""
    #: Whether the import is written in the example. If so, it may be made ahead of the example only
    #: if the example cannot notice the difference.
    is_own: bool = False
    #: Whether a statement makes the import, and so with another ``sys.stdout`` than ``setup`` has.
    is_captured: bool = False


@dataclass(frozen=True)
class SharedCall:
    """A call of a worker function that caches its result, so that each job's call is free."""

    #: The module's name relative to the worker, as in ``Task.performer``.
    module: str
    function: str
    arguments: tuple[object, ...]
    is_own: ClassVar[bool] = False


#: A step that is made once for all the jobs that begin with it.
Prelude = Import | SharedCall


@dataclass(frozen=True)
class Fork:
    """A request to fork. It is the first line on each socket that the build passes to a server."""

    step: Prelude | None
    #: The number of the step's scratch folder. A runner's jobs use the next number.
    number: int
    #: Whether the fork is to run jobs. Otherwise it serves further requests to fork.
    is_runner: bool = False
    #: If false, nothing is forked: the build only asks whether the import is already made.
    wanted: bool = True


@dataclass(frozen=True)
class AlreadyImported:
    """The reply if the requested import would add nothing, so that no fork is needed."""


@dataclass(frozen=True)
class Forking:
    """The first reply of a new fork, sent before it makes its step."""

    pid: int


@dataclass(frozen=True)
class Idle:
    """A runner's notice, sent at most once per job, that the job is sleeping or waiting."""


@dataclass(frozen=True)
class Forked:
    """The reply of a process that has made its step and is ready."""

    #: Modules that have gained a name, as a package does with each submodule.
    grown: tuple[str, ...] = ()
    #: If false, forks of this process differ from a fresh interpreter, and may only read the
    #: library.
    can_run_code: bool = True
