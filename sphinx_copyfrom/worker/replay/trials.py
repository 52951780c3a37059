"""Replay recorded calls in this library, and report the result of each."""

from __future__ import annotations

import ast
import contextlib
import inspect
import json
import math
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import replace
from types import CodeType
from typing import Any

from .. import errors
from ..dependencies import imports
from ..protocol.jobs import Job, SetupFailed
from ..protocol.replay import Replay, Trial, Tried, Value, ValueForm
from ..run.namespace import main_module, run_setup
from ..scratch import Events, Scratch
from . import seeds, values
from .packing import pack
from .unpacking import CannotRebuildError, ValueWriter

_MAX_REPR_CHARACTERS = 2000


def perform(task: Replay, job: Job, scratch: Scratch, events: Events) -> None:
    """Make each trial, and emit a ``Tried`` for it."""
    try:
        names = run_setup(vars(main_module(job.library)), job)
    except BaseException as error:
        events.emit(SetupFailed(errors.summary(error)))
        return
    modules = {job.library, *filter(None, map(_module_to_import, task.names))}
    seeds.seed(job.library, task.seed)
    for trial in task.trials:
        tried = _Attempt(trial, task, job, names, modules).make(scratch)
        events.exit_if_forked()
        events.emit(tried)


def _module_to_import(name: str) -> str:
    """Return the module that holds a name, or "" if importing the library already loads it."""
    with contextlib.suppress(Exception):
        pkgutil.resolve_name(name)
    if "." not in name:
        return name
    while name and name not in sys.modules:
        name = name.rpartition(".")[0]
    return "" if name in imports.base else name


def _compile(code: str) -> tuple[CodeType, CodeType]:
    """Compile code in two parts: the leading statements, and the final expression."""
    *body, last = ast.parse(code).body
    assert isinstance(last, ast.Expr)
    return (
        compile(ast.Module(body, []), "<call>", "exec", dont_inherit=True),
        compile(ast.Expression(last.value), "<call>", "eval", dont_inherit=True),
    )


class _Attempt:
    """Makes one trial."""

    def __init__(
        self, trial: Trial, task: Replay, job: Job, names: dict[str, Any], modules: set[str]
    ) -> None:
        self._trial = trial
        self._task = task
        self._names = names
        self._limits = replace(job.limits, value_elements=task.max_elements)
        self._writer = ValueWriter(task, job.library)
        self._writer.imports |= modules
        self._outcome = Tried()
        self._prelude = compile("", "<values>", "exec")

    def make(self, scratch: Scratch) -> Tried:
        """Make the trial, and mark its result as varying if it contains a scratch path."""
        tried = self._try_spellings()
        # A scratch path is the same in each fork, and yet says nothing about the API.
        results = [tried.result, tried.watched]
        has_scratch_path = json.dumps(scratch.root)[1:-1] in json.dumps(results)
        return replace(tried, again=tried.again or results) if has_scratch_path else tried

    def _try_spellings(self) -> Tried:
        """Try each spelling until one raises no ``TypeError``, and return its outcome."""
        try:
            self._write_prelude(self._trial.values)
            if self._trial.blanks:
                self._add_blanks()
            for number, spelling in enumerate(self._trial.spellings):
                self._outcome = replace(self._outcome, spelling=number)
                try:
                    return self._observe(_compile(spelling))
                except TypeError:
                    if number == len(self._trial.spellings) - 1:
                        raise
        except CannotRebuildError as reason:
            return replace(self._outcome, refusal=f"cannot take it: {reason}")
        except BaseException as error:
            text = " ".join(errors.summary(error).text.split())
            return replace(self._outcome, refusal=f"raised {text[:200]}")
        return self._outcome

    def _write_prelude(self, named: tuple[tuple[str, Value], ...]) -> None:
        """Generate and compile the code that binds these values to their names."""
        lines = [f"{name} = {self._writer.code(value)}" for name, value in named]
        prelude = "\n".join([f"import {', '.join(sorted(self._writer.imports))}", *lines])
        self._outcome = replace(self._outcome, prelude=prelude)
        self._prelude = compile(prelude, "<values>", "exec", dont_inherit=True)

    def _fresh_namespace(self) -> dict[str, Any]:
        """Return a new namespace with newly built values."""
        names = dict(self._names)
        exec(self._prelude, names)
        owner = pkgutil.resolve_name(self._trial.owner) if self._trial.owner else None
        if inspect.isclass(owner) and not isinstance(names["self"], owner):
            raise CannotRebuildError(f"the receiver is no {self._trial.owner}")
        return names

    def _add_blanks(self) -> None:
        """Add zero-filled values for the trial's output arguments."""
        names = self._fresh_namespace()
        body, last = _compile(self._trial.blanks_like)
        exec(body, names)
        blank = pack(eval(last, names), self._task.max_elements, blank=True)
        parts = blank.parts if len(self._trial.blanks) > 1 else (blank,)
        if blank.form is ValueForm.UNTRANSFERABLE or len(parts) != len(self._trial.blanks):
            raise CannotRebuildError(f"no value is known for {', '.join(self._trial.blanks)}")
        blanks = tuple(zip(self._trial.blanks, parts, strict=True))
        self._outcome = replace(self._outcome, blanks=blanks)
        self._write_prelude((*self._trial.values, *blanks))

    def _call(self, code: tuple[CodeType, CodeType], names: dict[str, Any]) -> tuple[Any, Any]:
        """Run the code, and return its value and the result to compare.

        The two differ if the value is callable and the trial has arguments to call it with.
        """
        exec(code[0], names)
        made = eval(code[1], names)
        return made, self._call_instance(made, names) if self._trial.then and callable(
            made
        ) else made

    def _call_instance(self, made: Any, names: dict[str, Any]) -> Any:
        return eval(f"_copyfrom_made{self._trial.then}", {**names, "_copyfrom_made": made})

    def _describe(self, value: object) -> Any:
        return values.snapshot(value, self._limits)

    def _observe(self, code: tuple[CodeType, CodeType]) -> Tried:
        """Run one spelling, repeat it to see whether the result varies, and return the outcome."""
        names = self._fresh_namespace()
        before = json.dumps(self._describe(names.get(self._trial.watched)))
        made, result = self._call(code, names)
        watched = names.get(self._trial.watched)
        first = [self._describe(result), self._describe(watched)]
        tried = replace(
            self._outcome,
            result=first[0],
            watched=first[1],
            has_changed=json.dumps(first[1]) != before,
        )
        if self._task.reports_repr:
            tried = replace(tried, result_repr=_repr(result), watched_repr=_repr(watched))
        # Keep earlier results alive, so that an uninitialized array does not reuse their memory.
        kept, text = [result], json.dumps(first)
        for _ in range(self._task.times - 1):
            names = self._fresh_namespace()
            kept.append(self._call(code, names)[1])
            again = [self._describe(kept[-1]), self._describe(names.get(self._trial.watched))]
            if json.dumps(again) != text:
                tried = replace(tried, again=again)
                break
        if made is not result:
            with contextlib.suppress(Exception):  # The shapes can still be compared.
                if _set_weights(made, self._rebuild, self._task.max_elements):
                    tried = replace(
                        tried,
                        weighted=self._describe(self._call_instance(made, self._fresh_namespace())),
                    )
        return tried

    def _rebuild(self, value: Value) -> Any:
        return eval(self._writer.code(value), dict(self._names))


def _repr(value: object) -> str:
    try:
        return repr(value)[:_MAX_REPR_CHARACTERS]
    except Exception:
        return f"<{type(value).__name__}>"


def _set_weights(layer: Any, rebuild: Callable[[Value], Any], max_elements: int) -> bool:
    """Set a layer's weights to a fixed pattern, which its counterpart in another library gets too.

    Return whether the layer has trainable weights and they could be set.
    """
    load = getattr(layer, "load_state_dict", None) or getattr(layer, "set_state_dict", None)
    if not load or not hasattr(layer, "named_parameters"):
        return False
    trainable = {
        name: p for name, p in layer.named_parameters() if getattr(p, "requires_grad", True)
    }
    if not 0 < sum(math.prod(weight.shape) for weight in trainable.values()) <= max_elements:
        return False
    state = layer.state_dict()
    for name, weight in trainable.items():
        home, dtype = type(weight).__module__.partition(".")[0], values.dtype_name(weight.dtype)
        code = repr(_weight_pattern(tuple(weight.shape), 0))
        state[name] = rebuild(Value(ValueForm.ARRAY, code, dtype=dtype, home=home))
    load(state)
    return True


def _weight_pattern(shape: tuple[int, ...], total: int) -> Any:
    """Return nested lists of weights in this shape.

    Each element depends on the sum of its indices, so the order of the axes does not matter.
    """
    if not shape:
        return (total * 7 % 11 - 4.5) / 20
    return [_weight_pattern(shape[1:], total + index) for index in range(shape[0])]
