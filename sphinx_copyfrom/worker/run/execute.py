"""Run an example's statements, and report how each one went."""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import errno
import importlib
import inspect
import linecache
import os
import re
import sys
import traceback
import types
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from .. import errors
from ..containment import landlock
from ..processes import slow_imports
from ..protocol.inputs import UNKNOWN
from ..protocol.jobs import InputsRead, Job, SetupFailed, WriteRefused
from ..protocol.run import CheckerFailed, Code, FinalValue, Run, Step, UnknownFlag
from ..replay import values
from ..runners.harness import Harness
from ..scratch import Events, Scratch, size
from . import checkers, ipython, packages
from .blocks import Blocks
from .capture import Capture
from .deprecations import Deprecations
from .namespace import prepare_namespace, undefined_names

_DENIED = re.compile(r"(?i:err(?:no|or))\W*13\b|attempt to write a readonly database")
_WARNING = re.compile(r":\d+: (\w+: .*)")
_MAX_SEARCHED_CHARACTERS = 100_000
#: ``ATTACH`` makes SQLite open a further file, which raises no audit event.
_ATTACHES_A_DATABASE = re.compile(r"""["']\s*attach\s""", re.IGNORECASE)


def perform(task: Run, job: Job, scratch: Scratch, events: Events) -> None:
    """Set up the namespace, the test runner and the checker, then run the statements."""
    # A real file, so that inspect.getsource works on what the example defines.
    file = os.path.join(scratch.path, "example.py")
    with open(file, "wb") as stream:
        source = "".join(statement.source + "\n" for statement in task.statements)
        stream.write(source.encode("utf-8", "backslashreplace"))
    # Like doctest, ignore a display hook that importing the library has set.
    sys.displayhook = sys.__displayhook__
    deprecations = None
    if task.reports_deprecations:
        deprecations = Deprecations(file, (task.names_from, *task.preload))
    try:
        plain = Harness(task, prepare_namespace(task, job, file))
    except BaseException as error:
        events.emit(SetupFailed(errors.summary(error)))
        return

    def run_statements(harness: Harness) -> None:
        try:
            checker = checkers.load(task.checker) if task.checker else None
        except BaseException as error:
            events.emit(CheckerFailed(errors.summary(error), was_imported=False))
            return
        if flag := checkers.unregistered(task.needs):
            events.emit(UnknownFlag(flag))
            return
        _Execution(harness, job, file, scratch.log, events, checker, deprecations).run()

    if task.pytest:
        from ..runners import under_pytest

        under_pytest.run(plain, run_statements, job, scratch, events)
    else:
        run_statements(plain)


@dataclass
class _Execution:
    """One run of an example's statements."""

    harness: Harness
    job: Job
    file: str
    log: str
    events: Events
    checker: Any
    deprecations: Deprecations | None

    def run(self) -> None:
        """Emit a ``Step`` for each statement, and stop at the first unexpected error."""
        task, names = self.harness.task, self.harness.names
        blocks = Blocks(names, self.file)
        capture = Capture(self.job.limits.output_bytes, self.events, blocks.claims)
        lines = accumulate((code.source.count("\n") + 1 for code in task.statements), initial=0)
        debugger = None
        if self.job.debugged_step is not None:
            from .debugger import Debugger

            debugger = Debugger(self.job.debugged_step, names)
        for index, (statement, line) in enumerate(zip(task.statements, lines, strict=False)):
            if statement.starts_block:
                blocks.start(task.statements[index:], line)
            slow_imports.before_statement(statement.source)
            self.harness.before(index)
            capture.take()  # What hidden code or a checker prints is not the statement's.
            log_start = size(self.log)
            if debugger:
                debugger.before(index, statement.source)
            step = self._step(index, statement, line, capture)
            if debugger:
                debugger.after(step)
            step = replace(step, has_written=size(self.log) > log_start)
            if statement.printed_at:
                step = replace(step, **blocks.printed(statement.printed_at))
            if statement.reports_warnings:
                step = replace(step, warnings=tuple(_WARNING.findall(self._logged(log_start))))
            self._report_kernel_refusals(step, log_start)
            if _ATTACHES_A_DATABASE.search(statement.source):
                self.events.emit(InputsRead((UNKNOWN,)))
            try:
                step = replace(step, accepted=self._accepted(index, statement, step))
            except BaseException as error:
                self.events.emit(CheckerFailed(errors.summary(error), was_imported=True))
                return
            self.events.emit(step)
            if step.error and not statement.may_raise:
                return
        self.harness.before(len(task.statements))
        if task.result in names:
            self.events.emit(FinalValue(values.snapshot(names[task.result], self.job.limits)))

    def _report_kernel_refusals(self, step: Step, log_start: int) -> None:
        """Emit ``WriteRefused`` if the step's error or log says that permission was denied.

        When the kernel refuses compiled code or a child process, that text is the only sign.
        """
        if not landlock.version():
            return
        if step.error and _DENIED.search(step.error.text):
            self.events.emit(WriteRefused())
        elif step.has_written and os.strerror(errno.EACCES) in self._logged(log_start):
            self.events.emit(WriteRefused(is_from_child_process=True))

    def _logged(self, start: int) -> str:
        """Return the text of the job's log from an offset on."""
        with contextlib.suppress(OSError), open(self.log, errors="replace") as log:
            log.seek(start)
            return log.read(_MAX_SEARCHED_CHARACTERS)
        return ""

    def _step(self, index: int, statement: Code, line: int, capture: Capture) -> Step:
        """Run one statement through the harness, and add its output and warnings to the step."""
        if flag := checkers.unregistered(statement.needs):
            return Step(unknown_flag=flag)
        if statement.resets:
            capture.reset()
        capture.displaying, capture.strict = statement.observed, statement.compared
        step = self.harness.run(index, lambda: self._attempt(statement, line))
        self.events.exit_if_forked()
        if statement.observed:
            step = replace(step, **capture.take())
        if statement.is_ipython and statement.compared and step.displayed:
            step = replace(step, pretty=step.printed + ipython.pretty())
        elif statement.may_show_str and step.displayed not in ("", "None\n"):
            with contextlib.suppress(Exception):
                step = replace(step, pretty=f"{step.printed}{vars(builtins)['_']!s}\n")
        if step.error:
            sources = [code.source for code in self.harness.task.statements]
            step = replace(step, undefined=undefined_names(step.error, sources, self.harness.names))
        if self.deprecations:
            step = replace(step, deprecation=self.deprecations.take(statement.source))
        return step

    def _accepted(self, index: int, statement: Code, step: Step) -> bool | None:
        """Return a checker's verdict on the output, or None to leave the comparison to the build.

        The library's checker has the last word. The project's test runner can only accept: the
        build may still accept an output that the runner rejects.
        """
        if self.checker is not None and statement.want is not None and not step.skipped:
            wanted = statement.want, statement.want_error, checkers.bits(statement.flags)
            return checkers.accepts(self.checker, *wanted, step, self.harness.task.names_from)
        is_asked = statement.compared and not step.skipped
        return True if is_asked and self.harness.accepts(index, step) else None

    def _attempt(self, statement: Code, line: int) -> Step:
        """Compile and execute one statement, and return a step with its error, if any."""
        code = None
        file = self.file
        source = statement.source
        names = self.harness.names
        if statement.file:
            file = statement.file
            line = 0
            lines = f"{source}\n".splitlines(keepends=True)
            linecache.cache[file] = len(source), None, lines, file
        try:
            source = ipython.as_python(source, names) if statement.is_ipython else source
            is_script = self.harness.task.is_script or statement.is_script
            code = _compile(source, file, line, names, is_script)
            with _warnings_as_flagged(statement.flags):
                if statement.in_kernel:
                    from . import kernel  # It imports asyncio.

                    kernel.execute(code, names)
                else:
                    _execute(code, names)
        except ipython.NotRunError as reason:
            return Step(skipped=str(reason))
        except BaseException as error:
            if code is None and isinstance(error, SyntaxError):
                return Step(error=errors.summary(error), syntax_line=(error.lineno or 1) - 1)
            if self.job.debugged_step is not None:
                sys.last_traceback = error.__traceback__
            error_lines = (
                n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_code is code
            )
            return Step(
                error=errors.summary(error),
                error_line=(next(error_lines, 0) or line + 1) - line - 1,
                absent=packages.absent(error, self.job.library),
                awaits_input=_awaits_input(error),
            )
        return Step()


def _awaits_input(error: BaseException | None) -> bool:
    """Return whether ``input`` or ``getpass`` raised the error, or one that it replaced."""
    for _ in range(10):
        if isinstance(error, EOFError):
            frames = traceback.walk_tb(error.__traceback__)
            modules = [frame.f_globals.get("__name__") for frame, _ in frames]
            if str(error) == "EOF when reading a line" or "getpass" in modules:
                return True
        error = error.__context__ if error else None
    return False


@contextlib.contextmanager
def _warnings_as_flagged(flags: tuple[str, ...]) -> Iterator[None]:
    """Apply the flags ``IGNORE_WARNINGS`` and ``SHOW_WARNINGS`` in this context."""
    ignore = "IGNORE_WARNINGS" in flags
    if not ignore and "SHOW_WARNINGS" not in flags:
        yield
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore" if ignore else "always")
        yield
    for warning in () if ignore else caught:
        print(f"{warning.category.__name__}: {warning.message}")


def _compile(
    source: str, file: str, line: int, namespace: dict[str, Any], script: bool
) -> types.CodeType:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if namespace.get("annotations") is __future__.annotations:
        flags |= __future__.annotations.compiler_flag
    # Parsed under another name, or a SyntaxError would quote the wrong line of the file.
    tree = ast.increment_lineno(ast.parse(source, "<example>"), line)
    mode = "exec" if script or not tree.body else "single"
    root = tree if mode == "exec" else ast.Interactive(tree.body)
    code: types.CodeType = compile(root, file, mode, flags, dont_inherit=True)
    return code


_loops: list[Any] = []


def _execute(code: types.CodeType, namespace: dict[str, Any]) -> None:
    """Execute code, on an event loop if it has a top-level ``await``."""
    result = eval(code, namespace)
    if code.co_flags & inspect.CO_COROUTINE:
        if not _loops:
            _loops.append(importlib.import_module("asyncio").new_event_loop())
        _loops[0].run_until_complete(result)
