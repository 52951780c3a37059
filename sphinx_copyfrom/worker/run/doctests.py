"""Run a group as Sphinx's doctest builder does: on the standard runner, in an empty namespace."""

from __future__ import annotations

import base64
import contextlib
import doctest
import functools
import importlib
import os
import re
import sys
import traceback
from collections.abc import Iterable
from typing import Any

from .. import errors
from ..protocol.doctests import (
    Began,
    Conditions,
    Evaluated,
    Group,
    Part,
    PartEnded,
    PythonVersion,
    Tried,
    Unreadable,
)
from ..protocol.jobs import Job, OutputLimitPassed, SetupFailed
from ..protocol.run import CheckerFailed
from ..scratch import Events, Scratch

_PARSER = doctest.DocTestParser()


def perform(task: Group | Conditions, job: Job, scratch: Scratch, events: Events) -> None:
    for module in task.preload:
        with contextlib.suppress(Exception):  # Autodoc may have had mocks for what it imports.
            importlib.import_module(module)
    sys.path[:0] = task.path
    names: dict[str, Any] = {}
    try:
        exec(compile(job.setup, "<setup>", "exec", dont_inherit=True), names)
    except BaseException as error:
        events.emit(SetupFailed(errors.summary(error)))
        return
    if isinstance(task, Conditions):
        events.emit(PythonVersion("{}.{}.{}".format(*sys.version_info)))
        for expression in task.expressions:
            events.emit(_evaluate(expression, task, dict(names)))
        return
    # The runner puts this one in place for each part, and the library's setup may have its own.
    vars(sys)["__displayhook__"] = sys.displayhook
    for earlier in task.after:
        _run(earlier, job, Events(os.open(os.devnull, os.O_WRONLY)), dict(names))
    _run(task, job, events, names)


def _run(task: Group, job: Job, events: Events, names: dict[str, Any]) -> None:
    for name, data in task.files:
        os.makedirs(os.path.dirname(name) or os.curdir, exist_ok=True)
        with open(name, "wb") as file:
            file.write(base64.b64decode(data))
    for name in task.registered:
        doctest.register_optionflag(name)
    runner = _Runner(task, job, events)
    for index, part in enumerate(task.parts):
        if index == task.setups and runner.failures:
            return
        runner.run_part(index, part, names)


def _evaluate(expression: str, task: Conditions, names: dict[str, Any]) -> Evaluated:
    setting = "doctest_global_setup"
    try:
        exec(compile(task.setup, f"<{setting}>", "exec", dont_inherit=True), names)
        setting = ""
        holds = bool(eval(expression, names))
        setting = "doctest_global_cleanup"
        exec(compile(task.cleanup, f"<{setting}>", "exec", dont_inherit=True), names)
    except BaseException as error:
        return Evaluated(False, errors.summary(error), setting)
    return Evaluated(holds)


def _bits(options: Iterable[tuple[str, bool]]) -> dict[int, bool]:
    known = doctest.OPTIONFLAGS_BY_NAME
    return {known[name]: on for name, on in options if name in known}


class _Checker(doctest.OutputChecker):
    """It notes what it is asked, since the runner tells only the verdict."""

    def __init__(self, named: str, events: Events) -> None:
        self.asked: list[tuple[str, str]] = []
        self._events = events
        module, _, name = named.partition(":")
        try:
            found: Any = doctest.OutputChecker
            if named:
                found = functools.reduce(getattr, name.split("."), importlib.import_module(module))
            self._check = (found() if isinstance(found, type) else found).check_output
        except BaseException as error:
            events.abort(CheckerFailed(errors.summary(error), was_imported=False))

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        self.asked.append((want, got))
        try:
            return bool(self._check(want, got, optionflags))
        except BaseException as error:
            self._events.abort(CheckerFailed(errors.summary(error), was_imported=True))


class _Runner(doctest.DocTestRunner):
    def __init__(self, task: Group, job: Job, events: Events) -> None:
        self._noting = _Checker(task.checker, events)
        super().__init__(self._noting, verbose=False)
        self._task, self._events, self._part = task, events, 0
        self._trace = sys.gettrace()
        self._fakeout = _limited(self._fakeout, job.limits.output_bytes, events)  # type: ignore[has-type]

    def run_part(self, index: int, part: Part, names: dict[str, Any]) -> None:
        self._part = index
        # Only now, since the setup may have registered one of them.
        self.optionflags = sum(_bits((name, True) for name in self._task.flags))
        try:
            examples = self._examples(part)
        except ValueError as error:
            line = re.match(r"line (\d+)", str(error))
            message = re.sub(r"^line \d+ of the doc\w+ for .*? (?=ha|lacks)", "", str(error))
            self._events.emit(Unreadable(index, int(line[1]) - 1 if line else 0, message))
            return
        test = doctest.DocTest(examples, {}, self._task.name, None, 0, None)
        test.globs = names
        # The runner can only compile as at a prompt. Sphinx steers it in the same way.
        mode = "single" if part.output is None else "exec"
        vars(doctest)["compile"] = lambda code, file, _, *rest: compile(code, file, mode, *rest)
        self.run(test, out=lambda text: None, clear_globs=False)
        self._events.emit(PartEnded(index, len(examples)))

    def _examples(self, part: Part) -> list[doctest.Example]:
        if part.output is None:
            examples = _PARSER.get_examples(part.text, self._task.name)
        else:
            raises = _PARSER._EXCEPTION_RE.match(part.output)  # type: ignore[attr-defined]
            examples = [doctest.Example(part.text, part.output, raises and raises["msg"])]
            examples[0].options[doctest.DONT_ACCEPT_BLANKLINE] = True
        for example in examples:
            example.options = {**_bits(part.options), **example.options}
            # It changes no verdict, and would keep later failures from us.
            example.options[doctest.REPORT_ONLY_FIRST_FAILURE] = False
        return examples

    def report_start(self, out: Any, test: doctest.DocTest, example: doctest.Example) -> None:
        self._noting.asked.clear()
        is_script = self._task.parts[self._part].output is not None
        self._events.emit(Began(self._part, example.lineno, example.source, is_script))
        if self._trace:  # The runner's debugger takes it off after each statement.
            sys.settrace(self._trace)

    def report_success(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        self._tell(example, agrees=True)

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        self._tell(example, agrees=False)

    def report_unexpected_exception(
        self, out: Any, test: Any, example: doctest.Example, exc_info: Any
    ) -> None:
        self._events.leave_if_forked()
        frames = traceback.walk_tb(exc_info[2])
        own = (n for frame, n in frames if frame.f_code.co_filename.startswith("<doctest "))
        line = next(own, None) or getattr(exc_info[1], "lineno", None)
        error, at = errors.summary(exc_info[1]), line - 1 if isinstance(line, int) else 0
        self._events.emit(Tried(False, (), error=error, error_line=at))

    def _tell(self, example: doctest.Example, agrees: bool) -> None:
        self._events.leave_if_forked()
        asked, expects_error = tuple(self._noting.asked), example.exc_msg is not None
        known = doctest.OPTIONFLAGS_BY_NAME
        flags = tuple(name for name, bit in known.items() if bit & self.optionflags)
        raised = expects_error and asked[0][0] == example.exc_msg
        self._events.emit(Tried(agrees, flags, asked, expects_error, raised))


def _limited(stream: Any, limit: int, events: Events) -> Any:
    """A stream like the runner's own, which ends the job when it has taken too much."""

    class Limited(type(stream)):  # type: ignore[misc]
        room = limit

        def write(self, text: str) -> int:
            written: int = super().write(text)
            self.room -= written
            if self.room < 0:
                events.abort(OutputLimitPassed())
            return written

    return Limited()
