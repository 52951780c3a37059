"""Run an example's statements, telling how each one went."""

from __future__ import annotations
import __future__

import ast
import contextlib
import importlib
import inspect
import linecache
import os
import sys
import traceback
import types
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any

from .. import errors
from ..protocol.jobs import Job, SetupFailed
from ..protocol.run import CheckerFailed, Code, Result, Run, Step, UnknownFlag
from ..replay import values
from ..scratch import Events, Scratch
from . import checkers
from .capture import Capture
from .namespace import of_run
from .undefined import UndefinedNames


def perform(task: Run, job: Job, scratch: Scratch, events: Events) -> None:
    # A real file, so that inspect.getsource works on what the example defines.
    file = os.path.join(scratch.path, "example.py")
    with open(file, "wb") as stream:
        source = "".join(statement.source + "\n" for statement in task.statements)
        stream.write(source.encode("utf-8", "backslashreplace"))
    # Doctest, too, takes no notice of a hook that importing the library has set.
    sys.displayhook = sys.__displayhook__
    try:
        namespace = of_run(task, job, file)
    except BaseException as error:
        events.emit(SetupFailed(errors.summary(error)))
        return
    try:
        checker = checkers.load(task.checker) if task.checker else None
    except BaseException as error:
        events.emit(CheckerFailed(errors.summary(error), was_imported=False))
        return
    if flag := checkers.unregistered(task.needs):
        events.emit(UnknownFlag(flag))
        return
    capture = Capture(job.limits.output_bytes, events)
    lines = accumulate((each.source.count("\n") + 1 for each in task.statements), initial=0)
    names = UndefinedNames([each.source for each in task.statements])
    for statement, line in zip(task.statements, lines, strict=False):
        if flag := checkers.unregistered(statement.needs):
            events.emit(Step(unknown_flag=flag))
            continue
        if statement.resets:
            capture.reset()
        capture.displaying, capture.strict = statement.observed, statement.compared
        step = _attempt(statement, file, line, namespace, task.is_script or statement.is_script)
        events.leave_if_forked()
        output = capture.take()
        if statement.observed:
            step = replace(step, **output)
        if step.error:
            step = replace(step, undefined=names.undefined(step.error, namespace))
        if checker is not None and statement.want is not None:
            try:
                step = replace(
                    step, accepted=checkers.accepts(checker, statement, step, task.names_from)
                )
            except BaseException as error:
                events.emit(CheckerFailed(errors.summary(error), was_imported=True))
                return
            capture.take()  # What the checker prints is not the next statement's.
        events.emit(step)
        if step.error and not statement.may_raise:
            return
    if task.result in namespace:
        events.emit(Result(values.snapshot(namespace[task.result], job.limits)))


def _attempt(
    statement: Code, file: str, line: int, namespace: dict[str, Any], is_script: bool
) -> Step:
    code = None
    if statement.file:
        file, line, lines = statement.file, 0, f"{statement.source}\n".splitlines(keepends=True)
        linecache.cache[file] = len(statement.source), None, lines, file
    try:
        code = _compile(statement.source, file, line, namespace, is_script)
        with _warnings_as_flagged(statement.flags):
            _execute(code, namespace)
    except BaseException as error:
        if code is None and isinstance(error, SyntaxError):
            return Step(error=errors.summary(error), syntax_line=(error.lineno or 1) - 1)
        own = (n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_code is code)
        return Step(error=errors.summary(error), error_line=(next(own, 0) or line + 1) - line - 1)
    return Step()


@contextlib.contextmanager
def _warnings_as_flagged(flags: tuple[str, ...]) -> Iterator[None]:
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
    result = eval(code, namespace)
    if code.co_flags & inspect.CO_COROUTINE:
        if not _loops:
            _loops.append(importlib.import_module("asyncio").new_event_loop())
        _loops[0].run_until_complete(result)
