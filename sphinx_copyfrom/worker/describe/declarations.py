"""Find where stubs or sources declare a dotted name, following imports as a type checker would."""

from __future__ import annotations

import ast
from collections.abc import Container, Iterator
from dataclasses import dataclass

from . import scopes


@dataclass(frozen=True)
class Declaration:
    """The statements that bind one name in one scope."""

    path: str
    #: None for a name in a package that is not searched.
    scope: scopes.SourceScope | None = None
    nodes: tuple[ast.stmt, ...] = ()
    in_class: bool = False

    @property
    def functions(self) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
        return [node for node in self.nodes if isinstance(node, scopes.FUNCTIONS)]

    @property
    def overloads(self) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
        return [node for node in self.functions if has_decorator(node, "overload")]


def has_decorator(function: ast.FunctionDef | ast.AsyncFunctionDef, decorator: str) -> bool:
    return any(ast.unparse(node).endswith(decorator) for node in function.decorator_list)


def find(path: str, not_searched: Container[str] = ()) -> Iterator[Declaration]:
    """Yield the declarations of a dotted name, the nearest first."""
    return _Search(not_searched).at_path(path)


class _Search:
    def __init__(self, not_searched: Container[str]) -> None:
        self._not_searched = not_searched
        self._seen: set[str] = set()

    def at_path(self, path: str) -> Iterator[Declaration]:
        """Yield the declarations at a dotted path, trying the longest module name first."""
        parts = path.split(".")
        # Imports that go round in a circle can make a path longer at each turn.
        if path in self._seen or len(self._seen) > 150 or len(parts) > 10:
            return
        self._seen.add(path)
        if parts[0] in self._not_searched:
            yield Declaration(path)
            return
        for length in range(len(parts) - 1, 0, -1):
            if scope := scopes.of_module(".".join(parts[:length])):
                yield from self._in_scope(path, scope, parts[length:], in_class=False)

    def _in_scope(
        self, path: str, scope: scopes.SourceScope, parts: list[str], in_class: bool
    ) -> Iterator[Declaration]:
        """Yield the declarations in a scope, and behind its imports, aliases and base classes."""
        name, *rest = parts
        bound = scope.bindings.get(name, [])
        nodes = tuple(node for node in bound if not isinstance(node, str))
        if nodes and not rest:
            yield Declaration(path, scope, nodes, in_class)
        elsewhere = [node for node in bound if isinstance(node, str)]
        for node in nodes if rest else ():
            if isinstance(node, ast.ClassDef):
                inner = scopes.of_class(node, scope)
                if rest[0] in inner.bindings:
                    yield from self._in_scope(path, inner, rest, in_class=True)
                    return
                for base in node.bases:
                    written = ast.unparse(base.value if isinstance(base, ast.Subscript) else base)
                    elsewhere += [f"{scope.module}.{written}", written]
        if not bound:
            elsewhere = [f"{module}.{name}" for module in scope.stars]
        for other in elsewhere:
            yield from self.at_path(".".join([other, *rest]))
