"""Run an example's statements, telling how each one went."""

from __future__ import annotations
import __future__

import ast
import importlib
import inspect
import os
import sys
import types
from dataclasses import replace
from importlib.machinery import ModuleSpec
from typing import Any

from . import errors, values
from .capture import Capture
from .protocol.jobs import Job, SetupFailed
from .protocol.run import Result, Run, Step
from .scratch import Events, Scratch


def perform(task: Run, job: Job, scratch: Scratch, events: Events) -> None:
    # A real file, so that inspect.getsource works on what the example defines.
    file = os.path.join(scratch.path, "example.py")
    with open(file, "wb") as stream:
        source = "".join(statement.source + "\n" for statement in task.statements)
        stream.write(source.encode("utf-8", "backslashreplace"))
    try:
        script = file if task.is_script or "__main__" in source else None
        namespace = _namespace(task, job.library, script)
        exec(compile(job.setup, "<setup>", "exec", dont_inherit=True), namespace)
    except BaseException as error:
        events.emit(SetupFailed(errors.summary(error)))
        return
    capture = Capture(job.limits.output_bytes, events)
    line = 0
    for statement in task.statements:
        capture.displaying, capture.strict = statement.observed, statement.compared
        code = raised = syntax_line = None
        try:
            code = _compile(statement.source, file, line, namespace, task.is_script)
            _execute(code, namespace)
        except BaseException as error:
            raised = errors.summary(error)
            if code is None and isinstance(error, SyntaxError):
                syntax_line = (error.lineno or 1) - 1
        events.leave_if_forked()
        output = capture.take()
        step = output if statement.observed else Step()
        events.emit(replace(step, error=raised, syntax_line=syntax_line) if raised else step)
        if raised and not statement.may_raise:
            return
        line += statement.source.count("\n") + 1
    if task.result in namespace:
        events.emit(Result(values.snapshot(namespace[task.result], job.limits)))


def _namespace(task: Run, library: str, script: str | None) -> dict[str, Any]:
    """A real ``__main__`` module, where pickle and so multiprocessing can find definitions."""
    module = types.ModuleType("__main__")
    names = vars(module)
    for name in task.preload:
        importlib.import_module(name)
    if task.binds_library:
        names[library] = sys.modules[library]
    if task.names_from:
        names.update(vars(importlib.import_module(task.names_from)))
    for name in ("__getattr__", "__dir__", "__path__"):
        names.pop(name, None)
    # multiprocessing's "spawn" runs the main file again, unless the spec is named "__main__".
    names.update(__name__="__main__", __loader__=None, __spec__=ModuleSpec("__main__", None))
    if script:
        names.update(__file__=script, __spec__=None)
    sys.modules["__main__"] = module
    return names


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
