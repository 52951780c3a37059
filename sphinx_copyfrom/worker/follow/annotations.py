"""Turn the annotations in sources and stubs into live classes, without evaluating them."""

from __future__ import annotations

import ast
import collections.abc
import contextlib
import functools
import importlib
import inspect
import pkgutil
import sys
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..describe import declarations, scopes
from ..describe.declarations import Declaration
from ..identifiers import dotted_name
from .types import UNKNOWN, Instance, Types, instance, union

_STANDARD = frozenset({*sys.stdlib_module_names, "typing_extensions", "_typeshed"})
#: These say something about their first argument, and leave its type as it is.
_QUALIFIERS = {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly"}


@functools.cache
def declaration(path: str) -> Declaration | None:
    """Return the nearest declaration of a dotted name. The standard library is not searched."""
    return next(declarations.find(path, _STANDARD), None)


def class_statement(cls: type) -> tuple[ast.ClassDef, scopes.SourceScope] | None:
    """Return the statement that declares a live class, and the scope of its body."""
    declared = declaration(f"{cls.__module__}.{cls.__qualname__}")
    for node in reversed(declared.nodes if declared else ()):
        if isinstance(node, ast.ClassDef) and declared and declared.scope:
            return node, scopes.of_class(node, declared.scope)
    return None


@dataclass(frozen=True)
class Annotations:
    """Reads the annotations of one module."""

    module: str
    #: What ``Self`` and the type variables stand for.
    variables: Mapping[str, Types] = field(default_factory=dict)
    #: The aliases that are being expanded, since an alias may refer to itself.
    aliases: frozenset[str] = frozenset()

    def types(self, node: ast.expr | None) -> Types:
        """Return the types that an annotation allows."""
        match node:
            case ast.Constant(None):
                return ()
            case ast.Constant(str(text)):
                with contextlib.suppress(SyntaxError, ValueError):
                    return self.types(ast.parse(text.strip(), mode="eval").body)
            case ast.BinOp(left, ast.BitOr(), right):
                return union([self.types(left), self.types(right)])
            case ast.Subscript(generic, ast.Tuple(arguments)):
                return self._named(dotted_name(generic), arguments)
            case ast.Subscript(generic, argument):
                return self._named(dotted_name(generic), [argument])
            case ast.Name() | ast.Attribute():
                return self._named(dotted_name(node), [])
        return UNKNOWN

    def _named(self, name: str, arguments: Sequence[ast.expr]) -> Types:
        if name in self.variables:
            return self.variables[name]
        declared = declaration(f"{self.module}.{name}") or Declaration(f"builtins.{name}")
        if declared.scope is None:
            return self._standard(declared.path, arguments)
        module, node = declared.scope.module, declared.nodes[-1]
        if isinstance(node, ast.ClassDef):
            return self._generic(_live(module, node.name, declared), arguments)
        value = getattr(node, "value", None)
        if declared.path in self.aliases or value is None:
            return UNKNOWN
        inner = Annotations(module, aliases=self.aliases | {declared.path})
        if isinstance(value, ast.Call) and dotted_name(value.func).endswith("TypeVar"):
            return inner.types(next((k.value for k in value.keywords if k.arg == "bound"), None))
        return inner.types(value)

    def _standard(self, path: str, arguments: Sequence[ast.expr]) -> Types:
        """Return the types for a name of the standard library."""
        module, _, name = path.rpartition(".")
        if name in ("Union", "Optional"):
            return union(map(self.types, arguments))
        if name in ("NoReturn", "Never"):
            return ()
        if name in ("Literal", "LiteralString"):
            return instance(str)
        if name == "Self":
            return self.variables.get("Self", UNKNOWN)
        if name in _QUALIFIERS and arguments:
            return self.types(arguments[0])
        if name in ("type", "Type") and arguments:
            instances = self.types(arguments[0])
            return tuple(one.of if isinstance(one, Instance) else None for one in instances)
        with contextlib.suppress(ImportError, AttributeError, ValueError):
            found = pkgutil.resolve_name(f"{module.removesuffix('_extensions')}:{name}")
            cls = typing.get_origin(found) or found
            if cls is collections.abc.Callable:
                return self._generic(cls, arguments[-1:])
            if cls not in (object, type, typing.Any):
                return self._generic(cls, arguments)
        return UNKNOWN

    def _generic(self, cls: object, arguments: Sequence[ast.expr]) -> Types:
        if not inspect.isclass(cls):
            return UNKNOWN
        is_repeated = arguments and ast.unparse(arguments[-1]) == "..."  # tuple[int, ...]
        return instance(cls, *map(self.types, arguments[:-1] if is_repeated else arguments))


def _live(module: str, name: str, declared: Declaration) -> object:
    """Return the object for a declaration, or None if only type checkers have it."""
    with contextlib.suppress(Exception):  # The import of a module can raise anything.
        return None if declared.in_class else getattr(importlib.import_module(module), name)
    return None


def in_class(owner: Instance, base: type, module: str) -> Annotations:
    """Return the reader for the annotations that a base class has for an instance."""
    return Annotations(module, {**_variables(owner, base), "Self": (owner,)})


def _variables(owner: Instance, base: type) -> dict[str, Types]:
    """Return what the type variables of a base class stand for in an instance."""
    if not (statement := class_statement(owner.of.cls)):
        return {}
    node, scope = statement
    variables = dict(zip(_type_parameters(node), owner.arguments, strict=False))
    if owner.of.cls is base:
        return variables
    annotations = replace(Annotations(scope.module), variables=variables)
    for written in (parent for parent in node.bases if isinstance(parent, ast.Subscript)):
        for parent in annotations.types(written):
            if isinstance(parent, Instance) and base in parent.of.cls.__mro__:
                return {} if parent.of.cls is owner.of.cls else _variables(parent, base)
    return {}


def _type_parameters(node: ast.ClassDef) -> list[str]:
    if declared := getattr(node, "type_params", None):
        return [parameter.name for parameter in declared]
    generics = [base for base in node.bases if isinstance(base, ast.Subscript)]
    listing = [base for base in generics if dotted_name(base.value).endswith("Generic")]
    names = (part for base in listing or generics for part in ast.walk(base.slice))
    return list(dict.fromkeys(part.id for part in names if isinstance(part, ast.Name)))
