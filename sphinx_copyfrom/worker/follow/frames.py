"""Find the statement of a live function, and what its names mean in one call."""

from __future__ import annotations

import ast
import functools
import inspect
from dataclasses import dataclass, replace
from typing import Any

from ..describe import origins, scopes
from ..describe.declarations import has_decorator
from ..identifiers import dotted_name
from .annotations import Annotations, in_class
from .types import (
    UNKNOWN,
    Function,
    Instance,
    Types,
)

Definition = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Frame:
    """A function's statement, and what its names mean in one call."""

    called: Function
    node: Definition | None
    #: The module of a statement that was not found through the live function.
    module: str = ""

    @functools.cached_property
    def annotations(self) -> Annotations:
        names = getattr(origins.unwrap(self.called.function), "__globals__", {})
        module, owner = self.module or names.get("__name__", ""), self.called.owner
        if owner is None or self.called.base is None:
            return Annotations(module)
        own = owner if isinstance(owner, Instance) else Instance(owner)
        annotations = in_class(own, self.called.base, module)
        # `def copy(self: T) -> T` and `def parse(cls: type[T]) -> T`.
        hint = self._receiver.annotation if self._receiver else None
        variable = dotted_name(
            hint.slice if isinstance(hint, ast.Subscript) else hint or ast.Pass()
        )
        if not variable or variable in annotations.variables:
            return annotations
        return replace(annotations, variables={**annotations.variables, variable: (own,)})

    @property
    def _receiver(self) -> ast.arg | None:
        """The parameter that takes the instance or the class."""
        if not (self.node and self.called.owner) or has_decorator(self.node, "staticmethod"):
            return None
        return next(iter([*self.node.args.posonlyargs, *self.node.args.args]), None)

    @functools.cached_property
    def parameters(self) -> dict[str, Types]:
        assert self.node
        arguments, owner = self.node.args, self.called.owner
        named = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
        types = {each.arg: self.annotations.types(each.annotation) for each in named}
        types |= {each.arg: UNKNOWN for each in (arguments.vararg, arguments.kwarg) if each}
        if self._receiver and owner:
            own = owner if isinstance(owner, Instance) else Instance(owner)
            takes_class = has_decorator(self.node, "classmethod") or self.node.name == "__new__"
            types[self._receiver.arg] = (own.of if takes_class else own,)
        return types


def source_of(function: Any) -> Definition | None:
    """Return the ``def`` of the function behind a property, a method or decorators."""
    return origins.statement_of(origins.unwrap(function))


@functools.cache
def own_nodes(function: Definition) -> list[ast.AST]:
    """Return the nodes of a function's body, without those inside its functions and classes."""
    found: list[ast.AST] = list(function.body)
    for node in found:
        if not isinstance(node, (*scopes.FUNCTIONS, ast.Lambda, ast.ClassDef)):
            found += ast.iter_child_nodes(node)
    return found


@functools.cache
def assignments(cls: type) -> dict[str, list[tuple[Any, ast.AST]]]:
    """Return, by attribute, each method of a class that sets it, with the statement or target."""
    found: dict[str, list[tuple[Any, ast.AST]]] = {}
    for function in filter(inspect.isfunction, list(vars(cls).values())):
        if not (node := source_of(function)) or not node.args.args:
            continue
        parts = own_nodes(node)
        statements: dict[ast.AST, ast.AST] = {
            target: part
            for part in parts
            if isinstance(part, ast.Assign | ast.AnnAssign)
            for target in (part.targets if isinstance(part, ast.Assign) else [part.target])
        }
        for part in parts:
            match part:
                case ast.Attribute(ast.Name(owner), name, ast.Store()):
                    if owner == node.args.args[0].arg:
                        found.setdefault(name, []).append((function, statements.get(part, part)))
    return found
