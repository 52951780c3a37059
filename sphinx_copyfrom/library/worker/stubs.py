"""Read signatures from ``.pyi`` stubs, following imports as a type checker would."""

from __future__ import annotations

import ast
import copy
import functools
import inspect
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import resolve_name

from .resolve import Trail

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass
class _Scope:
    """The names that a module or a class binds."""

    module: str
    is_stub: bool
    bindings: dict[str, list[ast.stmt | str]] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)


def find(trail: Trail) -> list[str]:
    target = trail.objects[-1]
    paths = [".".join(trail.parts)]
    owner = getattr(target, "__objclass__", None)
    if owner is not None:
        paths.insert(0, f"{owner.__module__}.{owner.__qualname__}.{trail.parts[-1]}")
    paths.append(f"{getattr(target, '__module__', '')}.{getattr(target, '__qualname__', '')}")
    suffixes = (".__init__", ".__new__") if inspect.isclass(target) else ("",)
    for path in paths:
        for suffix in suffixes:
            if found := _look_up(path + suffix, set()):
                return found
    return []


def _look_up(path: str, seen: set[str]) -> list[str]:
    parts = path.split(".")
    # Imports that go round in a circle can make a path longer at each turn.
    if path in seen or len(seen) > 150 or len(parts) > 10:
        return []
    seen.add(path)
    for length in range(len(parts) - 1, 0, -1):
        scope = _module(".".join(parts[:length]))
        if scope and (found := _within(scope, parts[length:], seen, in_class=False)):
            return found
    return []


def _within(scope: _Scope, parts: list[str], seen: set[str], in_class: bool) -> list[str]:
    name, *rest = parts
    bound = scope.bindings.get(name, [])
    functions = [node for node in bound if isinstance(node, _FUNCTIONS)]
    # In real source only overloads tell more than the live function does.
    functions = [node for node in functions if scope.is_stub or _has(node, "overload")]
    if functions and not rest:
        return [
            _parameters(node, in_class and not _has(node, "staticmethod")) for node in functions
        ]
    elsewhere = [node for node in bound if isinstance(node, str)]
    for node in bound:
        if isinstance(node, ast.ClassDef) and rest:
            inner = _Scope(scope.module, scope.is_stub)
            _bind(inner, node.body, "")
            if rest[0] in inner.bindings:
                return _within(inner, rest, seen, in_class=True)
            for base in map(ast.unparse, node.bases):
                elsewhere += [f"{scope.module}.{base}", base]
    if not bound:
        elsewhere = [f"{module}.{name}" for module in scope.stars]
    for path in elsewhere:
        if found := _look_up(".".join([path, *rest]), seen):
            return found
    return []


def _has(function: ast.FunctionDef | ast.AsyncFunctionDef, decorator: str) -> bool:
    return any(ast.unparse(node).endswith(decorator) for node in function.decorator_list)


def _parameters(function: ast.FunctionDef | ast.AsyncFunctionDef, has_self: bool) -> str:
    arguments = copy.copy(function.args)
    if has_self and arguments.posonlyargs:
        arguments.posonlyargs = arguments.posonlyargs[1:]
    elif has_self:
        arguments.args = arguments.args[1:]
    return ast.unparse(arguments)


def _files(module: str) -> Iterator[str]:
    top, *rest = module.split(".")
    names = getattr(sys.modules.get(top), "__dict__", {})
    roots = list(names.get("__path__", ()))
    if not roots and names.get("__file__"):
        roots = [os.path.join(os.path.dirname(names["__file__"]), top)]
    for suffix in (".pyi", ".py"):
        for root in (*(root + "-stubs" for root in roots), *roots):
            base = os.path.join(root, *rest)
            yield os.path.join(base, "__init__" + suffix)
            yield base + suffix


@functools.cache
def _module(name: str) -> _Scope | None:
    path = next(filter(os.path.isfile, _files(name)), None)
    if path is None:
        return None
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read())
    except (SyntaxError, ValueError):
        return None
    scope = _Scope(name, path.endswith(".pyi"))
    is_package = os.path.basename(path).startswith("__init__.")
    _bind(scope, tree.body, name if is_package else name.rpartition(".")[0])
    return scope


def _bind(scope: _Scope, body: list[ast.stmt], package: str) -> None:
    for node in body:
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
            scope.bindings.setdefault(node.name, []).append(node)
        elif isinstance(node, ast.If | ast.Try):
            _bind(scope, [*node.body, *node.orelse], package)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Name) and scope.is_stub:
            path = f"{scope.module}.{node.value.id}"
            scope.bindings.setdefault(ast.unparse(node.targets[0]), []).append(path)
        elif isinstance(node, ast.ImportFrom):
            try:
                module = resolve_name("." * node.level + (node.module or ""), package)
            except ImportError:
                continue
            for alias in node.names:
                if alias.name == "*":
                    scope.stars.append(module)
                else:
                    path = f"{module}.{alias.name}"
                    scope.bindings.setdefault(alias.asname or alias.name, []).append(path)
