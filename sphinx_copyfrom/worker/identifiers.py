"""Find the names that Python code binds and reads. The build uses this module too.

``symtable`` is not enough: it reports neither attributes nor what an import refers to, and it
rejects a fragment that has ``return`` or ``nonlocal`` outside a function.
"""

from __future__ import annotations

import ast
import contextlib
import warnings
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Identifiers:
    """The names that some code binds and reads."""

    #: Each name bound in any scope, with its dotted name if an import bound it, or else "".
    bound: dict[str, str]
    #: The names that are read, each with its chain of attributes, such as ``np.linalg.norm``.
    dotted: tuple[str, ...]

    @property
    def read(self) -> list[str]:
        """The names that the code reads, without their attributes."""
        return list(dict.fromkeys(name.partition(".")[0] for name in self.dotted))

    @property
    def free(self) -> list[str]:
        """The names that the code reads and never binds, builtins included."""
        return [name for name in self.read if name not in self.bound]

    @property
    def has_star_import(self) -> bool:
        return "*" in self.bound

    def attributes_of(self, name: str) -> list[str]:
        """Return the attributes that the code reads directly from a name."""
        chains = (dotted.split(".") for dotted in self.dotted)
        return list(
            dict.fromkeys(parts[1] for parts in chains if parts[0] == name and len(parts) > 1)
        )


def identifiers(*code: str | ast.AST) -> Identifiers:
    """Return the names in all these pieces of code, ignoring a piece that does not parse."""
    bound: dict[str, str] = {}
    dotted: list[str] = []
    stack = [tree for piece in reversed(code) if (tree := _parse(piece))]
    while stack:
        node = stack.pop()
        if (name := dotted_name(node)) and isinstance(getattr(node, "ctx", None), ast.Load):
            dotted.append(name)
        else:
            bound.update((n, meaning or bound.get(n, "")) for n, meaning in bound_by(node))
            stack += reversed(list(ast.iter_child_nodes(node)))
    return Identifiers(bound, tuple(dict.fromkeys(dotted)))


def _parse(code: str | ast.AST) -> ast.AST | None:
    errors = (SyntaxError, ValueError, RecursionError, MemoryError)
    with contextlib.suppress(*errors), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(code) if isinstance(code, str) else code
    return None


def dotted_name(node: ast.AST) -> str:
    """Return the text of a name or of a chain of attributes on a name, or "" for other nodes."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def bound_by(node: ast.AST) -> list[tuple[str, str]]:
    """Return the names that the node itself binds, each with its dotted name if it is imported."""
    match node:
        case ast.Import() | ast.ImportFrom():
            return [imported_by(node, alias) for alias in node.names]
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return [(name, "")]
    # Definitions, "except ... as" and the patterns of "match".
    defined = getattr(node, "name", None) or getattr(node, "rest", None)
    return [(defined, "")] if isinstance(defined, str) and not isinstance(node, ast.alias) else []


def imported_by(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, str]:
    """Return the name that an import binds, and the dotted name of what it imports.

    The dotted name is empty for a relative import, whose package is unknown.
    """
    if isinstance(node, ast.ImportFrom):
        return alias.asname or alias.name, "" if node.level else f"{node.module}.{alias.name}"
    top = alias.name.partition(".")[0]
    return (alias.asname, alias.name) if alias.asname else (top, top)


def with_parents(*names: str) -> list[str]:
    """Return ``a``, ``a.b`` and ``a.b.c`` for each dotted name such as ``a.b.c``."""
    parts = (name.split(".") for name in names if name)
    return [prefix for each in parts for prefix in accumulate(each, "{}.{}".format)]
