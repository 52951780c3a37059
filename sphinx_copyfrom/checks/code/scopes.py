"""Python's scopes, and the statements that bind names in them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


@dataclass(frozen=True)
class Scope:
    bound: dict[str, str]
    outer: Scope | None = None
    is_class: bool = False
    is_guarded: bool = False
    #: Names that an import here may or may not be the last to bind.
    unsure: frozenset[str] = frozenset()

    def meaning(self, name: str) -> str | None:
        if name in self.bound or not self.outer:
            return self.bound.get(name)
        return self.outer.meaning(name)

    def inner(self, names: Iterable[str] = (), is_class: bool = False) -> Scope:
        outer = self.outer if self.is_class else self
        return Scope(dict.fromkeys(names, ""), outer, is_class, self.is_guarded)


def of_import(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, str]:
    """The name that it binds, and what that stands for."""
    if isinstance(node, ast.ImportFrom):
        return alias.asname or alias.name, "" if node.level else f"{node.module}.{alias.name}"
    top = alias.name.partition(".")[0]
    return (alias.asname, alias.name) if alias.asname else (top, top)


def own_bindings(node: ast.AST) -> list[tuple[str, str]]:
    match node:
        case ast.Import() | ast.ImportFrom():
            return [of_import(node, alias) for alias in node.names]
        case ast.Name(name, ast.Store() | ast.Del()):
            return [(name, "")]
    # Definitions, "except ... as" and the patterns of "match".
    own = getattr(node, "name", None) or getattr(node, "rest", None)
    return [(own, "")] if isinstance(own, str) and not isinstance(node, ast.alias) else []


def bindings(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """All that these nodes bind in their own scope."""
    for node in nodes:
        yield from own_bindings(node)
        if not isinstance(node, FUNCTIONS | ast.ClassDef):
            yield from bindings(ast.iter_child_nodes(node))
