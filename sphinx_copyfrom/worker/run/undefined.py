"""After a ``NameError``, all the names that an example lacks, so that one advice covers them."""

from __future__ import annotations

import ast
import builtins
import contextlib
import functools
from typing import Any

from ..protocol.jobs import Raised

_MOST_NAMES = 50


class UndefinedNames:
    def __init__(self, sources: list[str]) -> None:
        self._sources = sources

    def undefined(self, error: Raised, namespace: dict[str, Any]) -> tuple[str, ...]:
        """Nothing if the name that was missed is one that the example itself should have bound."""
        if not error.text.startswith("NameError: name '"):
            return ()
        uses = [use for use in self._free if use.partition(".")[0] not in namespace]
        missed = error.text.split("'")[1]
        is_free = any(use.partition(".")[0] == missed for use in uses)
        return tuple(uses[:_MOST_NAMES]) if is_free else ()

    @functools.cached_property
    def _free(self) -> list[str]:
        bound, uses = set(vars(builtins)), []
        for source in self._sources:
            with contextlib.suppress(SyntaxError, ValueError, RecursionError):
                for node in ast.walk(ast.parse(source)):
                    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                        uses.append(f"{node.value.id}.{node.attr}")
                    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                        uses.append(node.id)
                    else:
                        bound.add(_bound_by(node))
        return [use for use in dict.fromkeys(uses) if use.partition(".")[0] not in bound]


def _bound_by(node: ast.AST) -> str:
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    names = (getattr(node, field, None) for field in ("id", "name"))
    return node.arg if isinstance(node, ast.arg) else next(filter(None, names), "")
