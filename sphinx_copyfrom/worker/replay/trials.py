"""Make recorded calls in this library, and tell what each gives."""

from __future__ import annotations

import ast
import contextlib
import inspect
import json
import pkgutil
import sys
from dataclasses import replace
from types import CodeType
from typing import Any

from .. import errors
from ..dependencies import imports
from ..protocol.jobs import Job, SetupFailed
from ..protocol.replay import Replay, Trial, Tried, Value, ValueForm
from ..run import seeds
from ..run.namespace import after_setup, main_module
from ..scratch import Events, Scratch
from . import values, weights
from .packing import pack
from .unpacking import CannotRebuildError, ValueWriter

_MOST_REPR_CHARACTERS = 2000


def perform(task: Replay, job: Job, scratch: Scratch, events: Events) -> None:
    try:
        names = after_setup(vars(main_module(job.library)), job)
    except BaseException as error:
        events.emit(SetupFailed(errors.summary(error)))
        return
    modules = {job.library, *filter(None, map(_module_to_import, task.names))}
    seeds.seed(job.library, task.seed)
    for trial in task.trials:
        tried = _Attempt(trial, task, job, names, modules).make(scratch)
        events.leave_if_forked()
        events.emit(tried)


def _module_to_import(name: str) -> str:
    """The module that holds a name, if importing the library alone does not load it."""
    with contextlib.suppress(Exception):
        pkgutil.resolve_name(name)
    if "." not in name:
        return name
    while name and name not in sys.modules:
        name = name.rpartition(".")[0]
    return "" if name in imports.base else name


def _compile(code: str) -> tuple[CodeType, CodeType]:
    """All but the last statement, and the expression that the last one is."""
    *body, last = ast.parse(code).body
    assert isinstance(last, ast.Expr)
    return (
        compile(ast.Module(body, []), "<call>", "exec", dont_inherit=True),
        compile(ast.Expression(last.value), "<call>", "eval", dont_inherit=True),
    )


class _Attempt:
    def __init__(
        self, trial: Trial, task: Replay, job: Job, names: dict[str, Any], modules: set[str]
    ) -> None:
        self._trial = trial
        self._task = task
        self._names = names
        self._limits = replace(job.limits, value_elements=task.most_elements)
        self._writer = ValueWriter(task, job.library)
        self._writer.imports |= modules
        self._told = Tried()
        self._prelude = compile("", "<values>", "exec")

    def make(self, scratch: Scratch) -> Tried:
        tried = self._tried()
        # A path in the scratch folder is the same in each fork, and yet says nothing of the API.
        told = [tried.result, tried.watched]
        is_local = json.dumps(scratch.root)[1:-1] in json.dumps(told)
        return replace(tried, again=tried.again or told) if is_local else tried

    def _tried(self) -> Tried:
        try:
            self._write(self._trial.values)
            if self._trial.blanks:
                self._add_blanks()
            for number, spelling in enumerate(self._trial.spellings):
                self._told = replace(self._told, spelling=number)
                try:
                    return self._observe(_compile(spelling))
                except TypeError:
                    if number == len(self._trial.spellings) - 1:
                        raise
        except CannotRebuildError as why:
            return replace(self._told, refusal=f"cannot take it: {why}")
        except BaseException as error:
            text = " ".join(errors.summary(error).text.split())
            return replace(self._told, refusal=f"raised {text[:200]}")
        return self._told

    def _write(self, named: tuple[tuple[str, Value], ...]) -> None:
        lines = [f"{name} = {self._writer.code(value)}" for name, value in named]
        prelude = "\n".join([f"import {', '.join(sorted(self._writer.imports))}", *lines])
        self._told = replace(self._told, prelude=prelude)
        self._prelude = compile(prelude, "<values>", "exec", dont_inherit=True)

    def _fresh(self) -> dict[str, Any]:
        names = dict(self._names)
        exec(self._prelude, names)
        owner = self._trial.owner and pkgutil.resolve_name(self._trial.owner)
        if inspect.isclass(owner) and not isinstance(names["self"], owner):
            raise CannotRebuildError(f"the receiver is no {self._trial.owner}")
        return names

    def _add_blanks(self) -> None:
        names = self._fresh()
        body, last = _compile(self._trial.blanks_like)
        exec(body, names)
        blank = pack(eval(last, names), self._task.most_elements, blank=True)
        parts = blank.parts if len(self._trial.blanks) > 1 else (blank,)
        if blank.form is ValueForm.STUCK or len(parts) != len(self._trial.blanks):
            raise CannotRebuildError(f"no value is known for {', '.join(self._trial.blanks)}")
        blanks = tuple(zip(self._trial.blanks, parts, strict=True))
        self._told = replace(self._told, blanks=blanks)
        self._write((*self._trial.values, *blanks))

    def _call(self, code: tuple[CodeType, CodeType], names: dict[str, Any]) -> tuple[Any, Any]:
        """What the code gives, and what is to be compared."""
        exec(code[0], names)
        made = eval(code[1], names)
        return made, self._then(made, names) if self._trial.then and callable(made) else made

    def _then(self, made: Any, names: dict[str, Any]) -> Any:
        return eval(f"_copyfrom_made{self._trial.then}", {**names, "_copyfrom_made": made})

    def _describe(self, value: object) -> Any:
        return values.snapshot(value, self._limits)

    def _observe(self, code: tuple[CodeType, CodeType]) -> Tried:
        names = self._fresh()
        before = json.dumps(self._describe(names.get(self._trial.watched)))
        made, result = self._call(code, names)
        watched = names.get(self._trial.watched)
        first = [self._describe(result), self._describe(watched)]
        told = replace(
            self._told,
            result=first[0],
            watched=first[1],
            has_changed=json.dumps(first[1]) != before,
        )
        if self._task.tells_repr:
            told = replace(told, result_repr=_repr(result), watched_repr=_repr(watched))
        # Earlier results stay alive, so that memory which is never set is not the same memory.
        kept, text = [result], json.dumps(first)
        for _ in range(self._task.times - 1):
            names = self._fresh()
            kept.append(self._call(code, names)[1])
            again = [self._describe(kept[-1]), self._describe(names.get(self._trial.watched))]
            if json.dumps(again) != text:
                told = replace(told, again=again)
                break
        if made is not result:
            with contextlib.suppress(Exception):  # The shapes can still be compared.
                if weights.set_pattern(made, self._rebuild, self._task.most_elements):
                    told = replace(told, weighted=self._describe(self._then(made, self._fresh())))
        return told

    def _rebuild(self, value: Value) -> Any:
        return eval(self._writer.code(value), dict(self._names))


def _repr(value: object) -> str:
    try:
        return repr(value)[:_MOST_REPR_CHARACTERS]
    except Exception:
        return f"<{type(value).__name__}>"
