"""Run an example, and report the arguments of each call that it makes to one API.

The calls are found in the example's syntax tree, so nothing in the library is patched, and the
library's internal calls are not seen. The recorded calls serve only as inputs: both libraries are
called afresh later. So a statement that raises is skipped, and an undefined name is guessed.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
import inspect
import sys
from typing import Any

from .. import errors
from ..identifiers import identifiers
from ..protocol.jobs import Job, SetupFailed
from ..protocol.replay import Arguments, Called, Record
from ..run.namespace import main_module, run_setup
from ..scratch import Events, Scratch
from . import seeds
from .packing import LAMBDA_SOURCE, pack

_SPY = "_copyfrom_spy"


def perform(task: Record, job: Job, scratch: Scratch, events: Events) -> None:
    """Run the statements up to the last use of the API, and emit a ``Called`` for each call."""
    try:
        names = run_setup(vars(main_module(job.library, task.names_from)), job)
    except BaseException as error:
        events.emit(SetupFailed(errors.summary(error)))
        return
    # A module may have a "float" of its own, where its examples mean the builtin.
    for name in (names.keys() & vars(builtins).keys()) - {*task.words, job.library}:
        if not name.startswith("__"):
            del names[name]
    trees = []
    for statement in task.statements:
        with contextlib.suppress(SyntaxError, ValueError):
            trees.append(ast.parse(statement))
    _guess_modules(trees, names, job.library, task.module)
    spy = names[_SPY] = _Spy(task, job.library, events)
    seeds.seed(job.library, 0)
    instrumenter = _Instrumenter(task)
    last = -1
    for index, tree in enumerate(trees):
        before = instrumenter.found
        ast.fix_missing_locations(instrumenter.visit(tree))
        last = index if instrumenter.found > before else last
    for index, tree in enumerate(trees):
        if (index > last or spy.is_full) and not spy.instances:
            break
        with contextlib.suppress(BaseException):
            exec(compile(tree, "<example>", "exec", dont_inherit=True), names)
        events.exit_if_forked()


def _guess_modules(trees: list[ast.Module], names: dict[str, Any], library: str, home: str) -> None:
    """Bind each short name, such as ``pd``, to the module that has all that is read from it."""
    used = identifiers(*trees)
    for name in set(used.read) - names.keys() - vars(builtins).keys():
        attributes = set(used.attributes_of(name))
        for candidate in (f"{library}.{name}", home, library):
            module = sys.modules.get(candidate)
            if module and attributes and attributes <= vars(module).keys():
                names[name] = module
                break


class _Instrumenter(ast.NodeTransformer):
    """Rewrites an example to pass every callee, and each receiver of the API, to the spy."""

    def __init__(self, task: Record) -> None:
        self._task = task
        self.found = 0

    def _spy(self, method: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(
            ast.Attribute(ast.Name(_SPY, ast.Load()), method, ast.Load()), [*arguments], []
        )

    def _member(self, node: ast.expr) -> ast.Call | None:
        """Return a call of the spy to replace an attribute that names the API, or None."""
        if not isinstance(node, ast.Attribute) or node.attr not in self._task.words:
            return None
        owner, path = node.value, (*self._task.through, node.attr)
        for step in reversed(self._task.through):
            if not isinstance(owner, ast.Attribute) or owner.attr != step:
                return None
            owner = owner.value
        self.found += 1
        return self._spy("member", owner, ast.Constant(".".join(path)))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if self._task.is_property and isinstance(node.ctx, ast.Load):
            return self._member(node) or node
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        source = _self_contained(node)
        self.generic_visit(node)
        return ast.Call(self._spy("noting", ast.Constant(source)), [node], []) if source else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        only = node.body[0] if len(node.body) == 1 and not node.decorator_list else None
        value = only.value if isinstance(only, ast.Return) else None
        source = value and _self_contained(ast.Lambda(node.args, value))
        self.generic_visit(node)
        node.decorator_list += [self._spy("noting", ast.Constant(source))] if source else []
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in self._task.words:
            self.found += 1
            node.func = self._spy("function", node.func)
        else:
            node.func = self._member(node.func) or self._spy("other", node.func)
        return node


def _self_contained(function: ast.Lambda) -> str:
    """Return the source of a lambda that uses only its parameters and builtins, or else ""."""
    source = ast.unparse(function)
    with contextlib.suppress(SyntaxError):  # A ``def`` may have annotations, which no lambda has.
        return source if set(identifiers(ast.parse(source)).free) <= vars(builtins).keys() else ""
    return ""


class _Spy:
    """Records the calls of the API. The rewritten example calls its public methods."""

    def __init__(self, task: Record, library: str, events: Events) -> None:
        self._task = task
        self._library = library
        self._events = events
        self._count = 0
        #: Instances of the API, by id, that have not been called yet.
        self.instances: dict[int, tuple[object, Called]] = {}

    @property
    def is_full(self) -> bool:
        return self._count >= self._task.max_calls

    def noting(self, source: str) -> Any:
        """Return a decorator that gives a function its source, so that it can be carried."""

        def decorate(function: Any) -> Any:
            setattr(function, LAMBDA_SOURCE, source)
            return function

        return decorate

    def member(self, owner: Any, path: str) -> Any:
        """Return the attribute at ``path``, and record its use if it is the API."""
        found = functools.reduce(getattr, path.split("."), owner)
        if inspect.ismodule(owner):
            is_in_library = owner.__name__.partition(".")[0] == self._library
            return self.function(found) if is_in_library and not self._task.is_property else found
        if self._task.is_property:
            self._record((owner,), {})
            return found
        return self.function(found, *(() if inspect.isclass(owner) else (owner,)))

    def function(self, function: Any, *receiver: object) -> Any:
        """Wrap the API so that each call of it is recorded."""
        if id(function) in self.instances:  # The example has named an instance after its class.
            return self.other(function)

        def call(*positional: object, **named: object) -> Any:
            called = self._record((*receiver, *positional), named)
            result = function(*positional, **named)
            if called and inspect.isclass(function) and callable(result):
                self.instances[id(result)] = result, called
            return result

        return call

    def other(self, function: Any) -> Any:
        """Return any other callee, wrapped if it is an instance of the API on its first call."""
        if id(function) not in self.instances:
            return function
        called = self.instances.pop(id(function))[1]

        def call(*positional: object, **named: object) -> Any:
            self._events.emit(
                Called(called.number, called.arguments, self._pack(positional, named))
            )
            return function(*positional, **named)

        return call

    def _record(self, positional: tuple[object, ...], named: dict[str, object]) -> Called | None:
        if self.is_full:
            return None
        self._count += 1
        called = Called(self._count, self._pack(positional, named))
        self._events.emit(called)
        return called

    def _pack(self, positional: tuple[object, ...], named: dict[str, object]) -> Arguments:
        limit = self._task.max_elements
        return Arguments(
            tuple(pack(value, limit) for value in positional),
            tuple((name, pack(value, limit)) for name, value in named.items()),
        )
