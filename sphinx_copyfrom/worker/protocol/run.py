"""Messages for running statements, and for reporting how each one went."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .jobs import PytestSession, Raised, Task


@dataclass(frozen=True)
class Code:
    """One statement, and how to run it."""

    source: str
    #: Whether any expected output could cover what the statement prints, and whether the statement
    #: has an expected output that is compared.
    observed: bool = False
    compared: bool = False
    #: Whether the run continues if the statement raises.
    may_raise: bool = False
    #: The doctest flags that are on, if the worker needs any of them.
    flags: tuple[str, ...] = ()
    #: The statement runs only if these flags are registered with doctest.
    needs: tuple[str, ...] = ()
    #: For the library's checker: the expected output, and the exception that it ends with.
    want: str | None = None
    want_error: str | None = None
    #: Whether to run as a script, which does not display values as a prompt does.
    is_script: bool = False
    #: The file name for tracebacks. By default, it is the file that holds all the statements.
    file: str = ""
    #: Whether to restore ``sys.stdout`` and the display hook first, as doctest does for a block.
    resets: bool = False
    #: Whether the statement may use IPython's magics, and displays values as IPython does.
    is_ipython: bool = False
    #: Whether to run the statement as a Jupyter kernel runs a cell, inside an event loop.
    in_kernel: bool = False
    #: Whether to run the statement only if the project's test runner would run it.
    only_if_collected: bool = False
    #: Whether the statement is the first of a block, and whether that block sees no earlier names.
    starts_block: bool = False
    is_alone: bool = False
    #: Three lines of the block, from 0. The statement's output is what the second to the third have
    #: printed. What was printed from the first on is its ``logged``.
    printed_at: tuple[int, ...] = ()
    reports_warnings: bool = False
    #: Whether the page may show the statement's value as ``print`` would.
    may_show_str: bool = False


@dataclass(frozen=True)
class PytestFile:
    """A file for the project's pytest to collect and set up."""

    session: PytestSession
    #: The file is either a page, relative to the root, or a module, given by its dotted name.
    page: str = ""
    module: str = ""
    #: Statements that the build excludes, and that must not run as hidden statements either.
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Run(Task):
    """Run an example's statements in order, and emit a ``Step`` for each."""

    performer = "run.execute"

    statements: tuple[Code, ...]
    #: Whether to run as a script, which does not display values as a prompt does.
    is_script: bool = False
    #: Whether to bind the library's top-level name, and a module whose names to bind as well.
    binds_library: bool = False
    names_from: str = ""
    #: Whether the namespace is a plain dict without ``__name__``, as in Sphinx's doctest builder.
    is_bare: bool = False
    #: Folders to put before ``sys.path``.
    path: tuple[str, ...] = ()
    #: A folder to make in the scratch folder and to work in, so that ``../data`` stays inside.
    subfolder: str = ""
    #: Data files to copy into the working directory, as ``(name, path of the original)``.
    files: tuple[tuple[str, str], ...] = ()
    pytest: PytestFile | None = None
    reports_deprecations: bool = False
    #: The variable whose value is reported in a ``FinalValue`` at the end.
    result: str = ""
    #: ``module:name`` of the ``doctest.OutputChecker`` that judges each ``want``.
    checker: str = ""
    #: Flags in the library's settings, which the library has to register with doctest.
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Absent:
    """A package that is not installed, and the library's extra that would bring it."""

    package: str
    extra: str = ""


@dataclass(frozen=True)
class Step:
    """The outcome of one statement."""

    output: str = ""
    printed: str = ""
    displayed: str = ""
    error: Raised | None = None
    #: The line of the syntax error, from 0 in the statement, if the statement did not compile.
    syntax_line: int | None = None
    #: The line that raised the error, from 0 in the statement.
    error_line: int = 0
    #: ``output`` merged with what was written to the ``sys.stdout`` that the library saw on import.
    #: Empty if nothing was written there.
    logged: str = ""
    #: The verdict of the library's checker, if it was asked.
    accepted: bool | None = None
    #: The unregistered flag that kept the statement from running.
    unknown_flag: str = ""
    #: After a ``NameError``: all undefined names that the example reads, such as ``np.array``.
    undefined: tuple[str, ...] = ()
    #: The missing package that caused the error, if one did.
    absent: Absent | None = None
    #: The first deprecation warning that the statement caused, if the task asks for them.
    deprecation: str = ""
    #: Why the statement did not run, if the project's test runner or its notation ruled it out.
    skipped: str = ""
    #: Whether the project's test runner would run the statement too.
    is_collected: bool = False
    #: How IPython, or else ``print``, would show the statement's value.
    pretty: str = ""
    #: Whether the statement wrote to the job's log, as a warning does.
    has_written: bool = False
    #: The category and the first line of each warning, if the statement asks for them.
    warnings: tuple[str, ...] = ()
    #: Whether the error came of asking the user for input.
    awaits_input: bool = False


@dataclass(frozen=True)
class RunnerFailed:
    """The set-up of the project's test runner failed, so the statements run without it."""

    error: Raised


@dataclass(frozen=True)
class HiddenFailed:
    """Code that only the project's test runner sees has raised, before the next statement."""

    source: str
    line: int
    error: Raised


@dataclass(frozen=True)
class CheckerFailed:
    """The library's output checker raised, either on import or while it compared an output."""

    error: Raised
    was_imported: bool


@dataclass(frozen=True)
class UnknownFlag:
    """A flag in ``Run.needs`` is not registered with doctest, so nothing was run."""

    name: str


@dataclass(frozen=True)
class FinalValue:
    """The value of the variable ``Run.result`` after the last statement."""

    #: Encoded as ``worker/replay/values.py`` describes.
    value: Any


@dataclass(frozen=True)
class Confirmed:
    """An event that the build adds to a failed run after a fresh interpreter has repeated it.

    Steps are given by their number. ``WHOLE_RUN`` stands for what belongs to no step.
    """

    #: The steps whose outcome differs at another time, on another machine or without private
    #: inputs.
    varying: tuple[int, ...] = ()
    #: The varying steps whose text must not be shown, and the inputs that the text may come from.
    private: tuple[int, ...] = ()
    causes: str = ""


WHOLE_RUN = -1
