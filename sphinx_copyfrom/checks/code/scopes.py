"""Python's scopes, and the statements that bind names in them."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...worker.identifiers import bound_by
from .model import Use

FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
#: The full name that a name stands for, the class of the instance that it holds, or nothing.
Meaning = str | Use


@dataclass(frozen=True)
class Scope:
    bound: dict[str, Meaning]
    outer: Scope | None = None
    is_class: bool = False
    is_guarded: bool = False
    #: Names that an import here may or may not be the last to bind.
    unsure: frozenset[str] = frozenset()
    #: Whether it is guarded only by a comment which says that the statement fails.
    is_said_to_fail: bool = False

    def meaning(self, name: str) -> Meaning | None:
        if name in self.bound or not self.outer:
            return self.bound.get(name)
        return self.outer.meaning(name)

    def inner(self, names: Iterable[str] = (), is_class: bool = False) -> Scope:
        outer = self.outer if self.is_class else self
        return Scope(dict.fromkeys(names, ""), outer, is_class, self.is_guarded)


def bindings(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """All that these nodes bind in their own scope."""
    for node in nodes:
        yield from bound_by(node)
        if not isinstance(node, FUNCTIONS | ast.ClassDef):
            yield from bindings(ast.iter_child_nodes(node))
