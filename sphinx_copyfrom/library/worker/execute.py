"""Run an example's statements, telling how each one went."""

from __future__ import annotations
import __future__

import ast
import importlib
import inspect
import os
import sys
import types
from importlib.machinery import ModuleSpec
from typing import Any

from . import errors, values
from .capture import Capture
from .scratch import Events, Scratch


def run(job: dict[str, Any], scratch: Scratch, events: Events) -> None:
    statements = job["statements"]
    # A real file, so that inspect.getsource works on what the example defines.
    file = os.path.join(scratch.path, "example.py")
    with open(file, "wb") as stream:
        source = "".join(statement["code"] + "\n" for statement in statements)
        stream.write(source.encode("utf-8", "backslashreplace"))
    try:
        namespace = _namespace(job, file if job["script"] or "__main__" in source else None)
        exec(compile(job["setup"], "<setup>", "exec", dont_inherit=True), namespace)
    except BaseException as error:
        events.emit(setup_error=errors.summary(error))
        return
    capture = Capture(job["limits"]["output_bytes"], events)
    line = 0
    for statement in statements:
        capture.displaying, capture.strict = statement["observed"], statement["compared"]
        step: dict[str, Any] = {}
        code = None
        try:
            code = _compile(statement["code"], file, line, namespace, job["script"])
            _execute(code, namespace)
        except BaseException as error:
            step["error"] = errors.summary(error)
            if code is None and isinstance(error, SyntaxError):
                step["syntax_line"] = (error.lineno or 1) - 1
        events.leave_if_forked()
        output = capture.take()
        events.emit(step={**step, **output} if statement["observed"] else step)
        if "error" in step and not statement["raises"]:
            return
        line += statement["code"].count("\n") + 1
    if job.get("result") in namespace:
        events.emit(value=values.snapshot(namespace[job["result"]], job["limits"]))


def _namespace(job: dict[str, Any], script: str | None) -> dict[str, Any]:
    """A real ``__main__`` module, where pickle and so multiprocessing can find definitions."""
    module = types.ModuleType("__main__")
    names = vars(module)
    for name in job["preload"]:
        importlib.import_module(name)
    if job["module"] is not None:
        names[job["library"]] = sys.modules[job["library"]]
        if job["module"]:
            names.update(vars(importlib.import_module(job["module"])))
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
