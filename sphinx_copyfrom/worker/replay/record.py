"""Run an example, and tell the arguments of each call that it makes to one API.

The calls are found in the example's own syntax, so nothing in the library is patched, and calls
that the library makes to itself are not seen. They only serve as inputs: both sides are called
afresh. So a statement that raises is passed over, and a name that the example lacks is guessed.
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
from ..run import seeds
from ..run.namespace import after_setup, main_module
from ..scratch import Events, Scratch
from .packing import pack

_SPY = "_copyfrom_spy"


def perform(task: Record, job: Job, scratch: Scratch, events: Events) -> None:
    try:
        names = after_setup(vars(main_module(job.library, task.names_from)), job)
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
    watcher = _Watcher(task)
    last = -1
    for index, tree in enumerate(trees):
        before = watcher.found
        ast.fix_missing_locations(watcher.visit(tree))
        last = index if watcher.found > before else last
    for index, tree in enumerate(trees):
        if (index > last or spy.is_full) and not spy.instances:
            break
        with contextlib.suppress(BaseException):
            exec(compile(tree, "<example>", "exec", dont_inherit=True), names)
        events.leave_if_forked()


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


class _Watcher(ast.NodeTransformer):
    """Hands the spy whatever is called, and the receiver of what bears the API's name."""

    def __init__(self, task: Record) -> None:
        self._task = task
        self.found = 0

    def _spy(self, method: str, *arguments: ast.expr) -> ast.Call:
        return ast.Call(
            ast.Attribute(ast.Name(_SPY, ast.Load()), method, ast.Load()), [*arguments], []
        )

    def _member(self, node: ast.expr) -> ast.Call | None:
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
        is_read = self._task.is_property and isinstance(node.ctx, ast.Load)
        return (self._member(node) if is_read else None) or node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in self._task.words:
            self.found += 1
            node.func = self._spy("function", node.func)
        else:
            node.func = self._member(node.func) or self._spy("other", node.func)
        return node


class _Spy:
    def __init__(self, task: Record, library: str, events: Events) -> None:
        self._task = task
        self._library = library
        self._events = events
        self._count = 0
        #: Instances of the API, by id, that have not been called yet.
        self.instances: dict[int, tuple[object, Called]] = {}

    @property
    def is_full(self) -> bool:
        return self._count >= self._task.most_calls

    def member(self, owner: Any, path: str) -> Any:
        found = functools.reduce(getattr, path.split("."), owner)
        if inspect.ismodule(owner):
            is_ours = owner.__name__.partition(".")[0] == self._library
            return self.function(found) if is_ours and not self._task.is_property else found
        if self._task.is_property:
            self._tell((owner,), {})
            return found
        return self.function(found, *(() if inspect.isclass(owner) else (owner,)))

    def function(self, function: Any, *receiver: object) -> Any:
        if id(function) in self.instances:  # The example has named it after its class.
            return self.other(function)

        def call(*positional: object, **named: object) -> Any:
            called = self._tell((*receiver, *positional), named)
            result = function(*positional, **named)
            if called and inspect.isclass(function) and callable(result):
                self.instances[id(result)] = result, called
            return result

        return call

    def other(self, function: Any) -> Any:
        if id(function) not in self.instances:
            return function
        called = self.instances.pop(id(function))[1]

        def call(*positional: object, **named: object) -> Any:
            self._events.emit(
                Called(called.number, called.arguments, self._pack(positional, named))
            )
            return function(*positional, **named)

        return call

    def _tell(self, positional: tuple[object, ...], named: dict[str, object]) -> Called | None:
        if self.is_full:
            return None
        self._count += 1
        called = Called(self._count, self._pack(positional, named))
        self._events.emit(called)
        return called

    def _pack(self, positional: tuple[object, ...], named: dict[str, object]) -> Arguments:
        most = self._task.most_elements
        return Arguments(
            tuple(pack(each, most) for each in positional),
            tuple((name, pack(each, most)) for name, each in named.items()),
        )
