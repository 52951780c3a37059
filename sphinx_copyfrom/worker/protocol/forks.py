"""Messages for forking a new parent process, which has done one more step for all its jobs."""

from __future__ import annotations

from dataclasses import dataclass

from .run import PytestFile


@dataclass(frozen=True)
class Import:
    """An import that a parent process makes once for all its forks."""

    module: str
    #: Whether the example itself asks for the import. If so, it may be made ahead of the example
    #: only if the example cannot notice the difference.
    is_own: bool = False
    #: Whether a statement makes the import, and so with another ``sys.stdout`` than ``setup`` has.
    is_captured: bool = False


@dataclass(frozen=True)
class Collect:
    """Have pytest collect these files, except for modules that are not imported yet."""

    files: tuple[PytestFile, ...]


#: A step that is made once for all the jobs that need it.
Prelude = Import | Collect


@dataclass(frozen=True)
class Fork:
    """A request to fork. It is the first line on each socket that the build passes to a server."""

    #: The step that the fork makes before it serves further requests. With none, it runs jobs.
    step: Prelude | None
    #: The number of the fork's scratch folder.
    number: int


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

    #: If false, forks of this process differ from a fresh interpreter, and may only read the
    #: library.
    can_run_code: bool = True
    #: From a runner: the inputs and the traced stages that all its jobs inherit, and so leave out.
    inputs: tuple[str, ...] = ()
    stages: tuple[str, ...] = ()


@dataclass(frozen=True)
class SlowImport:
    """The job has made an import that is worth making once for all the jobs that ask for it."""

    module: str
    seconds: float


@dataclass(frozen=True)
class ImportWanted:
    """The job has ended early, to be run again in a process that has made this import."""

    step: Import
