"""Read annotations without evaluating them, and find the class that one names."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import pkgutil
import sys
import types
import typing
from typing import Any

from . import origins, scopes

if sys.version_info >= (3, 14):
    from annotationlib import Format

    # Annotations are evaluated when first read, and may name what only type checkers import.
    def annotations_of(target: Any) -> dict[str, Any]:
        return dict(inspect.get_annotations(target, format=Format.FORWARDREF))

    def signature(target: Any) -> inspect.Signature:
        try:
            return inspect.signature(target)
        except Exception:
            return inspect.signature(target, annotation_format=Format.STRING)

else:
    annotations_of = inspect.get_annotations
    signature = inspect.signature


def is_property(found: Any) -> bool:
    return inspect.isdatadescriptor(found) or type(found) is functools.cached_property


def attribute_class(owner: type, name: str) -> type | None:
    """Return the class of an instance's attribute, if an annotation names exactly one class."""
    with contextlib.suppress(Exception):  # An annotation can be anything at all.
        getter = origins.unwrap(inspect.getattr_static(owner, name, None))
        if inspect.isfunction(getter):
            return _one_class(annotations_of(getter)["return"], getter.__module__, owner)
        base = next(base for base in owner.__mro__ if name in annotations_of(base))
        return _one_class(annotations_of(base)[name], base.__module__, owner)
    return None


def _one_class(hint: Any, module: str, owner: type) -> type | None:
    """Return the one concrete class that an annotation names, ignoring ``None``."""
    hint = getattr(hint, "__forward_arg__", hint)
    if isinstance(hint, str):
        hint = _resolve_annotation(ast.parse(hint, mode="eval").body, module)
    if isinstance(hint, str | typing.ForwardRef):  # The annotation was quoted as well.
        return _one_class(hint, module, owner)
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        [only] = (member for member in typing.get_args(hint) if member is not type(None))
        return _one_class(only, module, owner)
    if getattr(hint, "_name", None) == "Self":
        return owner
    cls = typing.get_origin(hint) or hint
    if not inspect.isclass(cls) or cls in (object, type) or cls.__module__ == "typing":
        return None
    # A value of an abstract type may have any further attributes.
    is_open = getattr(cls, "_is_protocol", False) or cls.__module__ == "collections.abc"
    return None if is_open else cls


def _resolve_annotation(node: ast.expr, module: str) -> Any:
    """Resolve an annotation's syntax tree to an object, without evaluating it."""
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.BinOp):
        [only] = (side for side in (node.left, node.right) if ast.unparse(side) != "None")
        return _resolve_annotation(only, module)
    if isinstance(node, ast.Subscript):
        is_optional = ast.unparse(node.value).rpartition(".")[2] == "Optional"
        return _resolve_annotation(node.slice if is_optional else node.value, module)
    if isinstance(node, ast.Attribute):
        return getattr(_resolve_annotation(node.value, module), node.attr)
    name = ast.unparse(node)
    for names in (vars(sys.modules[module]), vars(sys.modules["builtins"])):
        if name in names:
            return names[name]
    scope = scopes.of_module(module)  # The name may be imported only under TYPE_CHECKING.
    [path] = {
        binding for binding in (scope.bindings[name] if scope else ()) if isinstance(binding, str)
    }
    return pkgutil.resolve_name(path)
