"""Making a further process to fork from, which has done one thing more."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Import:
    module: str
    #: For ``from module import name``.
    name: str = ""
    #: An example's own import may be done ahead of it only if the example could not tell.
    is_own: bool = False
    #: Whether a statement makes it, and so has another ``sys.stdout`` than the ``setup`` has.
    is_captured: bool = False


@dataclass(frozen=True)
class SharedCall:
    """Of a function of the worker that keeps its result, and that each job then calls again."""

    #: The module is named as a task's performer is.
    module: str
    function: str
    arguments: tuple[object, ...]
    is_own: ClassVar[bool] = False


#: What is done once for all the jobs that begin with it.
Prelude = Import | SharedCall


@dataclass(frozen=True)
class Fork:
    """The first line on each socket that is handed over."""

    step: Prelude | None
    #: It names the scratch folder of the step. The next number names that of a runner's jobs.
    number: int
    #: Whether it is then to do jobs, and not to fork further.
    is_runner: bool = False
    #: If not, it is only asked whether there is anything to import.
    wanted: bool = True


@dataclass(frozen=True)
class AlreadyImported:
    pass


@dataclass(frozen=True)
class Forking:
    pid: int


@dataclass(frozen=True)
class Idle:
    """A runner may say this once before a job's end: the job sleeps, or waits for something."""


@dataclass(frozen=True)
class Forked:
    #: Modules that have gained a name, as a package does with each submodule.
    grown: tuple[str, ...] = ()
    #: If not, a fork of it is unlike a fresh interpreter, and may only read the library.
    can_run_code: bool = True
