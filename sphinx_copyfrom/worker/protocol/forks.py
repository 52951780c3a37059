"""Making a further process to fork from, which has imported one thing more."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

#: The byte that comes with a socket, and says what is to serve it.
RUNNER = b"r"
BRANCH = b"b"


@dataclass(frozen=True)
class Import:
    module: str
    #: For ``from module import name``.
    name: str = ""
    #: An example's own import may be done ahead of it only if the example could not tell.
    is_own: bool = False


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
class Branch:
    step: Prelude
    #: If not, it is only asked whether there is anything to import.
    wanted: bool


@dataclass(frozen=True)
class AlreadyImported:
    pass


@dataclass(frozen=True)
class Branching:
    pid: int


@dataclass(frozen=True)
class Branched:
    #: Modules that have gained a name, as a package does with each submodule.
    grown: tuple[str, ...]
