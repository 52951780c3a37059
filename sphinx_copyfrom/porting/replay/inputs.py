"""Find which of a conversion's undefined names stand for which recorded arguments."""

from __future__ import annotations

import ast
import builtins
import contextlib
import inspect
from collections.abc import Iterator
from dataclasses import replace

from ...core.names import top_level
from ...core.pysource import parse
from ...worker.protocol.replay import Arguments, Trial, Value, ValueForm
from ..calls.api import OUT, Api, Bound, DroppedError
from ..calls.last_value import RESULT, keeping_result
from ..calls.snippets import names_given_by, read_snippet
from ..model.conversion import UNBOUND_CALL, ConversionRequest
from .carrying import CallTranslator, checked, second_call
from .comparing import TrialRunner

#: Code whose value is what a side prints, or whether it raises. None is nothing to compare.
_OBSERVERS = {
    "output": """
with __import__("contextlib").redirect_stdout(__import__("io").StringIO()) as _printed:
    exec({code!r})
_printed.getvalue().strip() or None""",
    "raises": """
try:
    exec({code!r})
    _outcome = "side {side} does not raise"
except NameError:
    raise
except Exception as _error:
    if type(_error) is TypeError and __import__("re").search({unbound!r}, str(_error)):
        raise
    _names = [_base.__name__ for _base in type(_error).__mro__]
    _outcome = "it raises" if {expected!r} in _names else "side {side} raises " + _names[0]
_outcome""",
}


class Inputs:
    """Matches the undefined names of a conversion with the parameters of the mapped API."""

    def __init__(
        self, request: ConversionRequest, translator: CallTranslator, runner: TrialRunner
    ) -> None:
        tops = [library.name for library in runner.libraries]
        known = [names_given_by(library) for library in runner.libraries]
        self._known = known[0] | known[1]
        self._snippets = [
            read_snippet(request.given, code, tops, names)
            for code, names in zip(request.code, known, strict=True)
        ]
        self._programs = [snippet.program for snippet in self._snippets]
        if observer := _OBSERVERS.get(request.compare):
            sides = enumerate(request.code, 1)
            self._programs = [
                request.given
                + observer.format(
                    code=code, side=n, unbound=UNBOUND_CALL, expected=request.exception_of(n - 1)
                )
                for n, code in sides
            ]
        self._translator = translator
        #: The code that stands for each parameter, and for the arguments of an instance.
        self._written: list[tuple[str, ast.expr]] = []
        self._of_instance: list[tuple[int, ast.expr]] = []
        self.blanks: tuple[str, ...] = ()
        self._blanks_like = ""
        #: For each side, the modules of the API that the code names without importing them.
        self._modules: list[list[tuple[str, Value]]] = [[], []]
        self._free: set[str] = set()
        #: The keywords in the code that the mapped API is certain not to take.
        self.unknown: list[tuple[Api, str]] = []
        for side, api in enumerate((translator.source, translator.target)):
            modules = _modules_of(api) if api else {}
            for name in self._snippets[side].free:
                if name in modules:
                    self._modules[side].append((name, Value(ValueForm.PLAIN, modules[name])))
                    self._known.add(name)
                else:
                    self._free.add(name)
            if api:
                self._read(side, api, parse(request.code[side]), request.given)

    def _read(self, side: int, api: Api, tree: ast.Module, given: str) -> None:
        for node, arguments in _uses(api, tree, self._known):
            with contextlib.suppress(DroppedError):
                bound = (
                    self._translator.to_source(arguments, whole=False)
                    if side
                    else api.bind(arguments)
                )
                self._written += [(name, _node(value)) for name, value in bound.values.items()]
            called = ast.unparse(getattr(node, "func", node))
            if called == api.name or (api.is_member and top_level(called) not in self._known):
                self.unknown += [(api, name) for name, _ in arguments.named if api.lacks(name)]
            self._of_instance += _arguments_of_instance(node, tree)
            for out in [k for k in getattr(node, "keywords", ()) if k.arg == OUT and not side]:
                names = [getattr(e, "id", "") for e in getattr(out.value, "elts", [out.value])]
                if isinstance(node, ast.Call) and {*names} <= {*self._snippets[0].free}:
                    node.keywords.remove(out)
                    self.blanks = tuple(names)
                    self._blanks_like = f"{given}\n{keeping_result(ast.unparse(tree))}\n{RESULT}"

    def trials(self, bound: Bound, then: Arguments | None) -> tuple[Trial, Trial]:
        """Return both sides' trials on a recorded call's values, or raise ``DroppedError``."""
        found: dict[str, Value] = {}
        for parameter, node in self._written:
            if parameter in bound.values:
                self._match(node, parameter, bound.values[parameter], found)
        for index, node in self._of_instance:
            if then and index < len(then.positional):
                self._match(node, "", then.positional[index], found)
        second, more = ("", ()) if self._of_instance else second_call(then)
        if self._free - {*found, *self.blanks} or not (found or second or self.blanks):
            raise DroppedError("no value is recorded")
        watched = self.blanks[0] if self.blanks else next(iter(found), "")
        a, b = (
            Trial((*found.items(), *more, *modules), (program,), second, watched)
            for program, modules in zip(self._programs, self._modules, strict=True)
        )
        return replace(a, blanks=self.blanks, blanks_like=self._blanks_like), b

    def _match(self, node: ast.expr, parameter: str, value: Value, found: dict[str, Value]) -> None:
        if isinstance(node, ast.Name) and node.id not in {*self._known, *self.blanks, *found}:
            # A builtin function, such as input, is meant as data here. A type is meant as it is.
            if inspect.isbuiltin(getattr(builtins, node.id, len)):
                found[node.id] = checked(parameter, value)
        elif isinstance(node, ast.Tuple | ast.List) and value.form in (
            ValueForm.LIST,
            ValueForm.TUPLE,
        ):
            for part, item in zip(node.elts, value.parts, strict=False):
                self._match(part, parameter, item, found)


def _modules_of(api: Api) -> dict[str, str]:
    """Return the API's modules by short name, such as ``linalg`` for ``numpy.linalg.norm``."""
    parts = api.owner.split(".")[: -1 if api.is_member else None]
    return {part: ".".join(parts[: index + 1]) for index, part in enumerate(parts)}


def _node(value: Value) -> ast.expr:
    if value.form is ValueForm.LIST:
        parts = [_node(part) for part in value.parts]
        return ast.List(parts, ast.Load())
    return ast.parse(value.code, mode="eval").body


def _uses(api: Api, tree: ast.Module, modules: set[str]) -> Iterator[tuple[ast.expr, Arguments]]:
    """Yield each node that calls or reads the API, with its arguments' code as their values."""

    def value(node: ast.expr) -> Value:
        return Value(ValueForm.PLAIN, ast.unparse(node))

    for node in ast.walk(tree):
        call = node if isinstance(node, ast.Call) and not api.is_read else None
        named = call.func if call else node if api.is_read else None
        if not isinstance(named, ast.Attribute | ast.Name) or not isinstance(node, ast.expr):
            continue
        text, suffix = ast.unparse(named), "." + ".".join(api.path)
        given = call.args if call else []
        if not f".{text}".endswith(suffix) or any(isinstance(a, ast.Starred) for a in given):
            continue
        owner = text.removesuffix(suffix) if text.endswith(suffix) else ""
        is_module = all(map(str.isidentifier, owner.split("."))) and top_level(owner) in modules
        receiver = (
            (Value(ValueForm.PLAIN, owner),) if api.is_member and owner and not is_module else ()
        )
        keywords = tuple((k.arg, value(k.value)) for k in (call.keywords if call else ()) if k.arg)
        yield node, Arguments((*receiver, *map(value, given)), keywords)


def _arguments_of_instance(made: ast.expr, tree: ast.Module) -> list[tuple[int, ast.expr]]:
    assignments = (n for n in ast.walk(tree) if isinstance(n, ast.Assign) and n.value is made)
    names = {ast.unparse(target) for assignment in assignments for target in assignment.targets}
    return [
        numbered
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and (node.func is made or ast.unparse(node.func) in names)
        for numbered in enumerate(node.args)
    ]
