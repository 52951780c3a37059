"""The names that a stub or a source file binds, read as a type checker would and never run."""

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
#: What a branch may test, by PEP 484.
_KNOWN = {
    "sys": SimpleNamespace(version_info=sys.version_info, platform=sys.platform),
    "typing": SimpleNamespace(TYPE_CHECKING=True),
    "TYPE_CHECKING": True,
    "__builtins__": {},
}
#: Under these, nothing is defined for any reader.
_NEVER = re.compile(r"^(?:\w+\.)?TYPE_CHECKING$|__main__|^(?:False|0)$")
_ATTRIBUTES = {"version_info", "major", "minor", "platform", "startswith", "TYPE_CHECKING"}


@dataclass
class SourceScope:
    """A module or a class. A string is the full name of what was imported or assigned."""

    module: str
    is_stub: bool
    bindings: dict[str, list[ast.stmt | str]] = field(default_factory=dict)
    stars: list[str] = field(default_factory=list)


def _files(module: str) -> Iterator[str]:
    """In the order of PEP 561: a stub package, stubs inside the package, its source."""
    top, *rest = module.split(".")
    names = getattr(sys.modules.get(top), "__dict__", {})
    roots = list(names.get("__path__", ()))
    if not roots and names.get("__file__"):
        roots = [os.path.join(os.path.dirname(names["__file__"]), top)]
    apart = [os.path.join(entry, top) for entry in sys.path] + roots
    places = [(root + "-stubs", ".pyi") for root in apart]
    for root, suffix in places + [(root, suffix) for suffix in (".pyi", ".py") for root in roots]:
        base = os.path.join(root, *rest)
        yield os.path.join(base, "__init__" + suffix)
        yield base + suffix


@functools.cache
def of_module(name: str) -> SourceScope | None:
    path = next(filter(os.path.isfile, _files(name)), None)
    if path is None:
        return None
    scope = SourceScope(name, path.endswith(".pyi"))
    is_package = os.path.basename(path).startswith("__init__.")
    _bind(scope, origins.tree(path).body, name if is_package else name.rpartition(".")[0])
    return scope


def of_class(node: ast.ClassDef, outer: SourceScope) -> SourceScope:
    scope = SourceScope(outer.module, outer.is_stub)
    _bind(scope, node.body, "")
    return scope


def defined_under_a_condition(module: str, classes: list[str]) -> set[str]:
    """Functions and classes in an ``if``, as those for one platform or an optional package are."""
    body = origins.tree(origins.file_of(sys.modules.get(module))).body
    for name in classes:
        own = (n for n, _ in _flat(body) if isinstance(n, ast.ClassDef) and n.name == name)
        body = [statement for each in own for statement in each.body]
    return {
        node.name
        for node, is_conditional in _flat(body)
        if is_conditional and isinstance(node, (*FUNCTIONS, ast.ClassDef))
    }


def _flat(body: list[ast.stmt], is_conditional: bool = False) -> Iterator[tuple[ast.stmt, bool]]:
    for node in body:
        if not isinstance(node, ast.If | ast.Try):
            yield node, is_conditional
        elif isinstance(node, ast.If) and _NEVER.search(ast.unparse(node.test)):
            yield from _flat(node.orelse, is_conditional)
        else:
            yield from _flat([*node.body, *node.orelse], True)


def _holds(test: ast.expr) -> bool | None:
    """None unless the test is about the version, the platform or type checking alone."""
    for node in ast.walk(test):
        if isinstance(node, ast.Attribute) and node.attr not in _ATTRIBUTES:
            return None
    with contextlib.suppress(Exception):
        return bool(eval(compile(ast.Expression(test), "<stub>", "eval"), dict(_KNOWN)))
    return None


def _bind(scope: SourceScope, body: list[ast.stmt], package: str) -> None:
    def add(name: str, bound: ast.stmt | str) -> None:
        scope.bindings.setdefault(name, []).append(bound)

    for node in body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            add(node.name, node)
        elif isinstance(node, ast.If) and (holds := _holds(node.test)) is not None:
            _bind(scope, node.body if holds else node.orelse, package)
        elif isinstance(node, ast.If | ast.Try):
            _bind(scope, [*node.body, *node.orelse], package)
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Name | ast.Attribute):
            if scope.is_stub:
                add(ast.unparse(node.targets[0]), f"{scope.module}.{ast.unparse(node.value)}")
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
