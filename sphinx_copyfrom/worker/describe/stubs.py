"""Read signatures from ``.pyi`` stubs, following imports as a type checker would."""

from __future__ import annotations

import ast
import inspect

from ..protocol.signatures import LiveParameter
from . import parameters, scopes
from .resolve import ResolvedName

_Overloads = list[tuple[LiveParameter, ...]]


def find(resolved: ResolvedName) -> _Overloads:
    """Return the parameters of each signature that stubs or overloads give for an object."""
    target = resolved.objects[-1]
    paths = [".".join(resolved.parts)]
    owner = getattr(target, "__objclass__", None)
    if owner is not None:
        paths.insert(0, f"{owner.__module__}.{owner.__qualname__}.{resolved.parts[-1]}")
    paths.append(f"{getattr(target, '__module__', '')}.{getattr(target, '__qualname__', '')}")
    suffixes = (".__init__", ".__new__") if inspect.isclass(target) else ("",)
    for path in paths:
        for suffix in suffixes:
            if found := _look_up(path + suffix, set()):
                return found
    return []


def _look_up(path: str, seen: set[str]) -> _Overloads:
    """Return the signatures at a dotted path, trying the longest module name first."""
    parts = path.split(".")
    # Imports that go round in a circle can make a path longer at each turn.
    if path in seen or len(seen) > 150 or len(parts) > 10:
        return []
    seen.add(path)
    for length in range(len(parts) - 1, 0, -1):
        scope = scopes.of_module(".".join(parts[:length]))
        if scope and (found := _within(scope, parts[length:], seen, in_class=False)):
            return found
    return []


def _within(
    scope: scopes.SourceScope, parts: list[str], seen: set[str], in_class: bool
) -> _Overloads:
    """Return the signatures at a path in a scope, following imports, aliases and base classes."""
    name, *rest = parts
    bound = scope.bindings.get(name, [])
    functions = [node for node in bound if isinstance(node, scopes.FUNCTIONS)]
    overloads = [node for node in functions if _has_decorator(node, "overload")]
    # In a source file, only overloads say more than the live function does.
    functions = overloads or (functions if scope.is_stub else [])
    if functions and not rest:
        return [
            parameters.of_stub(node.args, in_class and not _has_decorator(node, "staticmethod"))
            for node in functions
        ]
    elsewhere = [node for node in bound if isinstance(node, str)]
    for node in bound:
        if isinstance(node, ast.ClassDef) and rest:
            inner = scopes.of_class(node, scope)
            if rest[0] in inner.bindings:
                return _within(inner, rest, seen, in_class=True)
            for base in node.bases:
                path = ast.unparse(base.value if isinstance(base, ast.Subscript) else base)
                elsewhere += [f"{scope.module}.{path}", path]
    if not bound:
        elsewhere = [f"{module}.{name}" for module in scope.stars]
    for path in elsewhere:
        if found := _look_up(".".join([path, *rest]), seen):
            return found
    return []


def _has_decorator(function: ast.FunctionDef | ast.AsyncFunctionDef, decorator: str) -> bool:
    return any(ast.unparse(node).endswith(decorator) for node in function.decorator_list)
