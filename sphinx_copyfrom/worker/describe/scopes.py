"""Read the names that a stub or source file binds as a type checker would, without running it."""

from __future__ import annotations

import ast
import contextlib
import functools
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import resolve_name
from types import SimpleNamespace

from . import origins

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
#: The names that a type checker understands in an ``if``, according to PEP 484.
_STATIC_NAMES = {
    "sys": SimpleNamespace(version_info=sys.version_info, platform=sys.platform),
    "typing": SimpleNamespace(TYPE_CHECKING=True),
    "TYPE_CHECKING": True,
    "__builtins__": {},
}
#: Conditions under which nothing is defined for a user who imports the module.
_NOT_ON_IMPORT = re.compile(r"__main__|^(?:False|0)$")
_NEVER = re.compile(rf"^(?:\w+\.)?TYPE_CHECKING$|{_NOT_ON_IMPORT.pattern}")
_ATTRIBUTES = {"version_info", "major", "minor", "platform", "startswith", "TYPE_CHECKING"}


@dataclass(eq=False)
class SourceScope:
    """The names that a module or a class binds.

    A binding is a statement, or the full name of what was imported or assigned. ``stars`` are the
    modules of ``from module import *``.
    """

    module: str
    is_stub: bool
    bindings: dict[str, list[ast.stmt | str]] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)


def _files(module: str) -> Iterator[str]:
    """Yield a module's possible files in PEP 561's order: stub package, inline stub, source."""
    top, *rest = module.split(".")
    names = getattr(sys.modules.get(top), "__dict__", {})
    roots = list(names.get("__path__", ()))
    if not roots and names.get("__file__"):
        roots = [os.path.join(os.path.dirname(names["__file__"]), top)]
    stub_roots = [os.path.join(entry, top) for entry in sys.path] + roots
    places = [(root + "-stubs", ".pyi") for root in stub_roots]
    for root, suffix in places + [(root, suffix) for suffix in (".pyi", ".py") for root in roots]:
        base = os.path.join(root, *rest)
        yield os.path.join(base, "__init__" + suffix)
        yield base + suffix


@functools.cache
def of_module(name: str) -> SourceScope | None:
    """Return the scope of a module's stub or source, or None if it has neither."""
    path = next(filter(os.path.isfile, _files(name)), None)
    if path is None:
        return None
    scope = SourceScope(name, path.endswith(".pyi"))
    is_package = os.path.basename(path).startswith("__init__.")
    _bind(scope, origins.tree(path).body, name if is_package else name.rpartition(".")[0])
    return scope


@functools.cache
def of_class(node: ast.ClassDef, outer: SourceScope) -> SourceScope:
    """Return the scope of a class statement."""
    scope = SourceScope(outer.module, outer.is_stub)
    _bind(scope, node.body, "")
    return scope


def defined_under_a_condition(module: str, classes: list[str]) -> set[str]:
    """Return the functions and classes that are defined inside an ``if`` or a ``try``.

    They may exist only on one platform, or with an optional package. ``classes`` is the path from
    the module to the class whose body is searched.
    """
    body = origins.tree(origins.file_of(sys.modules.get(module))).body
    for name in classes:
        matching = (n for n, _ in _flat(body) if isinstance(n, ast.ClassDef) and n.name == name)
        body = [statement for cls in matching for statement in cls.body]
    return {
        node.name
        for node, is_conditional in _flat(body)
        if is_conditional and isinstance(node, (*FUNCTIONS, ast.ClassDef))
    }


def bound_under_a_condition(module: str) -> set[str]:
    """Return the imports, variables and classes that a module has in an ``if`` or a ``try``.

    They may exist only on another platform, with an optional package, or for type checkers.
    """
    names: set[str] = set()
    waiting: list[ast.AST] = [
        node
        for node in origins.tree(origins.file_of(sys.modules.get(module))).body
        if isinstance(node, ast.If | ast.Try | ast.With)
    ]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.If) and _NOT_ON_IMPORT.search(ast.unparse(node.test)):
            waiting += node.orelse
        elif isinstance(node, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            waiting += ast.iter_child_nodes(node)
        elif isinstance(node, ast.ImportFrom):
            names.update(alias.asname or alias.name for alias in node.names)
        elif isinstance(node, ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names.update(target.id for target in targets if isinstance(target, ast.Name))
    return names


def _flat(body: list[ast.stmt], is_conditional: bool = False) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield the statements, also inside ``if`` and ``try``, each with whether it is in one."""
    for node in body:
        if not isinstance(node, ast.If | ast.Try):
            yield node, is_conditional
        elif isinstance(node, ast.If) and _NEVER.search(ast.unparse(node.test)):
            yield from _flat(node.orelse, is_conditional)
        else:
            yield from _flat([*node.body, *node.orelse], True)


def _evaluate_test(test: ast.expr) -> bool | None:
    """Evaluate a test of the version, platform or type checking. Return None for any other."""
    for node in ast.walk(test):
        if isinstance(node, ast.Attribute) and node.attr not in _ATTRIBUTES:
            return None
    with contextlib.suppress(Exception):
        return bool(eval(compile(ast.Expression(test), "<stub>", "eval"), dict(_STATIC_NAMES)))
    return None


def _bind(scope: SourceScope, body: list[ast.stmt], package: str) -> None:
    """Add the names that these statements bind to the scope."""

    def add(name: str, bound: ast.stmt | str) -> None:
        scope.bindings.setdefault(name, []).append(bound)

    for node in body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            add(node.name, node)
        elif isinstance(node, ast.If) and (holds := _evaluate_test(node.test)) is not None:
            _bind(scope, node.body if holds else node.orelse, package)
        elif isinstance(node, ast.If | ast.Try):
            _bind(scope, [*node.body, *node.orelse], package)
        elif isinstance(node, ast.Assign):
            is_alias = scope.is_stub and isinstance(node.value, ast.Name | ast.Attribute)
            meaning = f"{scope.module}.{ast.unparse(node.value)}" if is_alias else node
            for target in (target for target in node.targets if isinstance(target, ast.Name)):
                add(target.id, meaning)
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            add(node.target.id, node)
        elif type(node).__name__ == "TypeAlias":  # Python 3.12 has added this statement.
            add(vars(node)["name"].id, node)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                add(alias.asname or top, alias.name if alias.asname else top)
        elif isinstance(node, ast.ImportFrom):
            try:
                module = resolve_name("." * node.level + (node.module or ""), package)
            except ImportError:
                continue
            for alias in node.names:
                if alias.name == "*":
                    scope.stars.append(module)
                else:
                    add(alias.asname or alias.name, f"{module}.{alias.name}")
