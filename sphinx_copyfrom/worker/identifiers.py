"""Which names Python code binds, and which it reads. The build uses this too.

``symtable`` would not serve: it gives no attributes and no imports' meanings, and it refuses a
fragment that has ``return`` or ``nonlocal`` outside a function.
"""

from __future__ import annotations

import ast
import contextlib
import warnings
from dataclasses import dataclass


@dataclass(frozen=True)
class Identifiers:
    #: Each name bound in any scope, with the dotted name that an import gave it, or nothing.
    bound: dict[str, str]
    #: What is read, each with all its attributes, such as ``np.linalg.norm``.
    dotted: tuple[str, ...]

    @property
    def read(self) -> list[str]:
        return list(dict.fromkeys(each.partition(".")[0] for each in self.dotted))

    @property
    def free(self) -> list[str]:
        """The names that it reads and never binds, builtins included."""
        return [name for name in self.read if name not in self.bound]

    @property
    def has_star_import(self) -> bool:
        return "*" in self.bound

    def attributes_of(self, name: str) -> list[str]:
        chains = (each.split(".") for each in self.dotted)
        return list(dict.fromkeys(c[1] for c in chains if c[0] == name and len(c) > 1))


def identifiers(*code: str | ast.AST) -> Identifiers:
    """Of all these pieces together. One that does not parse has none."""
    bound: dict[str, str] = {}
    dotted: list[str] = []
    waiting = [tree for each in reversed(code) if (tree := _tree(each))]
    while waiting:
        node = waiting.pop()
        if (name := dotted_name(node)) and isinstance(getattr(node, "ctx", None), ast.Load):
            dotted.append(name)
        else:
            bound.update((n, meaning or bound.get(n, "")) for n, meaning in bound_by(node))
            waiting += reversed(list(ast.iter_child_nodes(node)))
    return Identifiers(bound, tuple(dict.fromkeys(dotted)))


def _tree(code: str | ast.AST) -> ast.AST | None:
    errors = (SyntaxError, ValueError, RecursionError, MemoryError)
    with contextlib.suppress(*errors), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(code) if isinstance(code, str) else code
    return None


def dotted_name(node: ast.AST) -> str:
    """Nothing unless the node is a name, or a chain of attributes on one."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def bound_by(node: ast.AST) -> list[tuple[str, str]]:
    """The names that this very node binds, each with the dotted name that an import gives it."""
    match node:
        case ast.Import() | ast.ImportFrom():
            return [imported_by(node, alias) for alias in node.names]
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return [(name, "")]
    # Definitions, "except ... as" and the patterns of "match".
    own = getattr(node, "name", None) or getattr(node, "rest", None)
    return [(own, "")] if isinstance(own, str) and not isinstance(node, ast.alias) else []


def imported_by(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, str]:
    """The name that it binds, and what that stands for. A relative import's meaning is unknown."""
    if isinstance(node, ast.ImportFrom):
        return alias.asname or alias.name, "" if node.level else f"{node.module}.{alias.name}"
    top = alias.name.partition(".")[0]
    return (alias.asname, alias.name) if alias.asname else (top, top)
