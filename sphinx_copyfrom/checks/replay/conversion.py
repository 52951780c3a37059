"""Try a conversion that lacks input, on values recorded for the mapping that it stands in."""

from __future__ import annotations

import ast
import builtins
import contextlib
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.findings import Status, shorten
from ...core.names import top_level
from ...core.pysource import parse
from ...library.worker.protocol.replay import Arguments, Called, Form, Trial, Value
from ..conversions.model import ConversionRequest
from ..conversions.results import RESULT, keeping_result
from ..conversions.snippets import names_given_by, read_snippet
from ..mappings.model import Behavior, TriedCall
from . import limits, wording
from .api import Api, Bound, DroppedError
from .carrying import Bridge, checked, second_call
from .comparing import Bench, StoppedError

#: By a custom that array libraries share, this parameter receives the result.
_OUT = "out"


@dataclass(frozen=True, slots=True)
class Filled:
    #: Empty if no recorded call has what it lacks.
    reason: str = ""
    status: Status = Status.UNVERIFIED
    call: TriedCall | None = None


def fill(
    request: ConversionRequest, bridge: Bridge, recorded: Sequence[Sequence[Called]], bench: Bench
) -> Filled:
    reader = _Reader(request, bridge, bench)
    pairs: dict[tuple[Trial, Trial], None] = {}
    for side, calls in enumerate(recorded):
        for called in calls:
            with contextlib.suppress(DroppedError):
                given = called.arguments
                bound = bridge.back(given, whole=False) if side else bridge.source.bind(given)
                pairs[reader.trials(bound, called.then)] = None
    if reader.blanks:
        with contextlib.suppress(DroppedError):  # All else may be written out.
            pairs[reader.trials(Bound({}), None)] = None
    chosen = sorted(pairs, key=lambda pair: len(repr(pair)) > 20_000)[: limits.INPUTS_TRIED]
    try:
        judged = bench.judge(chosen)
    except StoppedError as why:
        return Filled(f"on recorded values, {why}")
    order = list(Behavior)
    order.insert(0, order.pop(order.index(Behavior.DIFFERS)))
    ranked = sorted(zip(chosen, judged, strict=True), key=lambda e: order.index(e[1].behavior))
    for trials, found in ranked[:1]:
        a, b = (
            wording.pasteable(trial, tried, found.behavior, _shown(request, code, trial))
            for trial, tried, code in zip(trials, found.tried, request.code, strict=True)
        )
        call = TriedCall(a, b, found.behavior, found.remark)
        if found.behavior is (Behavior.SHAPE if request.compare == "shape" else Behavior.AGREES):
            by = "shape" if request.compare == "shape" else "value"
            return Filled(f"by {by}, on recorded values", Status.VERIFIED, call)
        if found.behavior is Behavior.DIFFERS:
            # The author may have had other input in mind, so this says nothing of the mapping.
            values = "; ".join(
                shorten(line, 160) for line in a.split("\n")[1 : len(trials[0].values) + 1]
            )
            reason = f"on recorded values ({values}), {found.remark}"
            return Filled(reason, call=replace(call, behavior=Behavior.UNTRIED))
        agreement = "; the shapes agree" * (found.behavior is Behavior.SHAPE)
        return Filled(f"on recorded values, {found.remark}{agreement}", call=call)
    return Filled()


def _shown(request: ConversionRequest, code: str, trial: Trial) -> str:
    called = trial.then and f"# The result is called with {trial.then}."
    return "\n".join(filter(None, (request.given, code, called)))


class _Reader:
    """Finds which of the conversion's names stand for which parameters of the source."""

    def __init__(self, request: ConversionRequest, bridge: Bridge, bench: Bench) -> None:
        tops = [top_level(name) for name in request.libraries]
        known = [names_given_by(library) for library in bench.libraries]
        self._known = known[0] | known[1]
        self._snippets = [
            read_snippet(request.given, code, tops, names)
            for code, names in zip(request.code, known, strict=True)
        ]
        self._bridge = bridge
        #: The code that stands for each parameter, and for the arguments of an instance.
        self._written: list[tuple[str, ast.expr]] = []
        self._of_instance: list[tuple[int, ast.expr]] = []
        self.blanks: tuple[str, ...] = ()
        self._blanks_like = ""
        #: For each side, the modules of the API that the code names without importing them.
        self._modules: list[list[tuple[str, Value]]] = [[], []]
        self._free: set[str] = set()
        for side, api in enumerate((bridge.source, bridge.target)):
            modules = _modules_of(api) if api else {}
            for name in self._snippets[side].free:
                if name in modules:
                    self._modules[side].append((name, Value(Form.PLAIN, modules[name])))
                    self._known.add(name)
                else:
                    self._free.add(name)
            if api:
                self._read(side, api, parse(request.code[side]), request.given)

    def _read(self, side: int, api: Api, tree: ast.Module, given: str) -> None:
        for node, arguments in _uses(api, tree, self._known):
            with contextlib.suppress(DroppedError):
                bound = self._bridge.back(arguments, whole=False) if side else api.bind(arguments)
                self._written += [(name, _node(value)) for name, value in bound.values.items()]
            self._of_instance += _arguments_of_instance(node, tree)
            for out in [k for k in getattr(node, "keywords", ()) if k.arg == _OUT and not side]:
                names = [getattr(e, "id", "") for e in getattr(out.value, "elts", [out.value])]
                if isinstance(node, ast.Call) and {*names} <= {*self._snippets[0].free}:
                    node.keywords.remove(out)
                    self.blanks = tuple(names)
                    self._blanks_like = f"{given}\n{keeping_result(ast.unparse(tree))}\n{RESULT}"

    def trials(self, bound: Bound, then: Arguments | None) -> tuple[Trial, Trial]:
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
            Trial((*found.items(), *more, *own), (f"{snippet.code}\n{RESULT}",), second, watched)
            for snippet, own in zip(self._snippets, self._modules, strict=True)
        )
        return replace(a, blanks=self.blanks, blanks_like=self._blanks_like), b

    def _match(self, node: ast.expr, parameter: str, value: Value, found: dict[str, Value]) -> None:
        if isinstance(node, ast.Name) and node.id not in {*self._known, *self.blanks, *found}:
            # A builtin function, such as input, is meant as data here. A type is meant as it is.
            if inspect.isbuiltin(getattr(builtins, node.id, len)):
                found[node.id] = checked(parameter, value)
        elif isinstance(node, ast.Tuple | ast.List) and value.form in (Form.LIST, Form.TUPLE):
            for part, each in zip(node.elts, value.parts, strict=False):
                self._match(part, parameter, each, found)


def _modules_of(api: Api) -> dict[str, str]:
    """Such as ``linalg`` for ``numpy.linalg.norm``."""
    parts = api.owner.split(".")[: -1 if api.is_member else None]
    return {part: ".".join(parts[: index + 1]) for index, part in enumerate(parts)}


def _node(value: Value) -> ast.expr:
    if value.form is Form.LIST:
        parts = [_node(part) for part in value.parts]
        return ast.List(parts, ast.Load())
    return ast.parse(value.code, mode="eval").body


def _uses(api: Api, tree: ast.Module, modules: set[str]) -> Iterator[tuple[ast.expr, Arguments]]:
    """Each place that calls or reads the API, with the code of its arguments as their values."""

    def value(node: ast.expr) -> Value:
        return Value(Form.PLAIN, ast.unparse(node))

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
        receiver = (Value(Form.PLAIN, owner),) if api.is_member and owner and not is_module else ()
        keywords = tuple((k.arg, value(k.value)) for k in (call.keywords if call else ()) if k.arg)
        yield node, Arguments((*receiver, *map(value, given)), keywords)


def _arguments_of_instance(made: ast.expr, tree: ast.Module) -> list[tuple[int, ast.expr]]:
    assignments = (n for n in ast.walk(tree) if isinstance(n, ast.Assign) and n.value is made)
    names = {ast.unparse(target) for each in assignments for target in each.targets}
    return [
        numbered
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and (node.func is made or ast.unparse(node.func) in names)
        for numbered in enumerate(node.args)
    ]
