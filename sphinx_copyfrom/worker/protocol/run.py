"""Running statements, and how each one went."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from .jobs import Raised, Task


@dataclass(frozen=True)
class Code:
    """One statement."""

    source: str
    #: Whether some expected output could cover what it prints, and whether its own does.
    observed: bool = False
    compared: bool = False
    #: Whether the run goes on after it raises.
    may_raise: bool = False
    #: The flags that are on, if the worker needs any of them.
    flags: tuple[str, ...] = ()
    #: It runs only if these flags are registered with doctest.
    needs: tuple[str, ...] = ()
    #: For the library's checker: the expected output, and the exception that it ends with.
    want: str | None = None
    want_error: str | None = None
    #: If so, no value is displayed as it would be at a prompt.
    is_script: bool = False
    #: What tracebacks call its file, if that is not the file that holds all the statements.
    file: str = ""
    #: Whether ``sys.stdout`` and the display hook are first put back, as doctest does for a block.
    resets: bool = False
    #: Whether it may have IPython's magics, and shows values as IPython does.
    is_ipython: bool = False
    #: If so, it runs only if the project's runner would run it.
    is_offered: bool = False


@dataclass(frozen=True)
class PytestFile:
    """A file for the project's pytest to collect and set up."""

    #: Its root folder and, from there, its file of settings if it has one.
    root: str
    settings: str
    arguments: tuple[str, ...]
    #: A page, from the root, or else a module's dotted name.
    page: str = ""
    module: str = ""
    #: The innermost package round the module that has a ``conftest.py``, or else the outermost.
    package: str = ""
    #: Statements that we leave out, and that must not run as hidden ones either.
    left_out: tuple[str, ...] = ()

    @property
    def starting_place(self) -> PytestFile:
        """Its package or its folder. Starting pytest there loads each ``conftest.py`` it needs."""
        folder = self.page and (self.page.rpartition("/")[0] or ".")
        return replace(self, page=folder, module=self.package, left_out=())


@dataclass(frozen=True, kw_only=True)
class Run(Task):
    performer = "run.execute"

    statements: tuple[Code, ...]
    #: If so, no value is displayed as it would be at a prompt.
    is_script: bool = False
    #: Whether the library's top-level name is bound, and the module whose names are too.
    binds_library: bool = False
    names_from: str = ""
    #: If so, the names are a plain dict without ``__name__``, as under Sphinx's doctest builder.
    is_bare: bool = False
    #: Folders to put before ``sys.path``.
    path: tuple[str, ...] = ()
    #: Data files to lay in the working directory: each one's name, and its original's path.
    files: tuple[tuple[str, str], ...] = ()
    pytest: PytestFile | None = None
    hears_deprecations: bool = False
    #: The name whose value is told at the end.
    result: str = ""
    #: ``module:name`` of the ``doctest.OutputChecker`` that judges each ``want``.
    checker: str = ""
    #: Flags of the library's settings that it has to register with doctest.
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Absent:
    """A package that is not installed, and the library's extra that would bring it."""

    package: str
    extra: str = ""


@dataclass(frozen=True)
class Step:
    """One statement that ran to its end or raised."""

    output: str = ""
    printed: str = ""
    displayed: str = ""
    error: Raised | None = None
    #: Set if the statement did not compile; counted from 0 in the statement.
    syntax_line: int | None = None
    #: The line through which the error came, counted likewise.
    error_line: int = 0
    #: ``output`` with what went to the ``sys.stdout`` of the library's import, if anything did.
    logged: str = ""
    #: What the library's checker said, if it was asked.
    accepted: bool | None = None
    #: Set if it did not run, for want of this flag.
    unknown_flag: str = ""
    #: After a ``NameError``: all that the example reads and nothing defines, as ``np.array``.
    undefined: tuple[str, ...] = ()
    #: Set if the error is for want of a package.
    absent: Absent | None = None
    #: The first deprecation that it caused, if the task asks for them.
    deprecation: str = ""
    #: Why it did not run, if the project's runner or its notation ruled that out.
    skipped: str = ""
    #: Whether the project's runner would run it too.
    is_collected: bool = False
    #: How IPython would display its value.
    pretty: str = ""
    #: Whether it added to the job's log, as a warning does.
    has_written: bool = False


@dataclass(frozen=True)
class RunnerFailed:
    """The project's runner could not do its set-up, and the statements run without it."""

    error: Raised


@dataclass(frozen=True)
class HiddenFailed:
    """Code that only the project's runner sees has raised, before the next statement."""

    source: str
    line: int
    error: Raised


@dataclass(frozen=True)
class CheckerFailed:
    error: Raised
    was_imported: bool


@dataclass(frozen=True)
class UnknownFlag:
    """One of the task's ``needs``. Nothing was run."""

    name: str


@dataclass(frozen=True)
class FinalValue:
    #: As ``worker/replay/values.py`` describes it.
    value: Any


@dataclass(frozen=True)
class Confirmed:
    """The build adds this to the events of a failed run that a fresh interpreter has repeated.

    Steps are given by their number. ``WHOLE_RUN`` stands for what belongs to no step.
    """

    #: The steps that go otherwise at another time, on another machine or without private inputs.
    varying: tuple[int, ...] = ()
    #: Those of them whose text must not be shown, and the inputs on which it may rest.
    private: tuple[int, ...] = ()
    causes: str = ""


WHOLE_RUN = -1
