"""Report a default's value only if the source spells it out.

Any other value may be private to the build machine, such as a token from the environment. Such a
value never leaves this process, so that no table, message, fix or cache can hold it.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any

from ..protocol.signatures import DefaultValue, ValueKind
from . import defaults, origins

_ARITHMETIC = (ast.Constant, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.Load)
_CONTAINERS = (ast.Tuple, ast.List, ast.Set, ast.Dict)
_SAFE_BUILTINS = {cls.__name__: cls for cls in (float, tuple, list, dict, set, frozenset, bytes)}
#: These values reveal nothing about a machine, so they need not be found in the source.
_TRIVIAL = {"None", "True", "False", "0", "1", "-1", "''", "b''", "()", "[]", "{}"}
_SPECIAL_FLOATS = {"inf", "-inf", "nan"}
_MISSING = object()


def public_value(
    default: Any, written: str | None, files: Sequence[str], names: Any
) -> DefaultValue:
    """Describe a default's value, without its text unless the source spells the value out.

    ``written`` is the default's expression, if known, and ``names`` is the namespace of that
    expression. ``files`` are the files in which the default is or may be written.
    """
    value = defaults.value_of(default)
    if value.constant and not isinstance(default.value, int):
        is_spelt = _is_literal_in(default.value, [origins.definition(type(default))[0]])
        value = value if is_spelt else replace(value, constant="")
    if not value.text or value.text in _SPECIAL_FLOATS:
        return value
    if written:
        spellings = _spellings(ast.parse(written, mode="eval").body, default, files, names, set())
        is_spelt = any(_spells(node, default, value) for node in spellings)
    elif value.kind is ValueKind.CONSTANT:
        is_spelt = value.text in _TRIVIAL or _is_literal_in(default, files)
    else:
        is_spelt = all(part.isidentifier() for part in value.text.split(".")) and (
            value.kind is not ValueKind.OTHER or "." in value.text
        )
    if is_spelt:
        return value
    return DefaultValue(value.kind if value.kind is ValueKind.CONSTANT else ValueKind.OTHER)


def _spells(node: ast.expr, default: Any, value: DefaultValue) -> bool:
    """Return whether an expression in the source spells out this value."""
    if value.kind is ValueKind.CONSTANT:
        return _is_literal_of(node, default)
    shown = ast.parse(value.text, mode="eval").body
    if isinstance(node, ast.Call) and value.kind is ValueKind.MEMBER:  # As in Mode(1).
        is_plain = all(isinstance(argument, ast.Constant) for argument in node.args)
        return is_plain and _last_name(node.func) == type(default).__name__
    if isinstance(node, ast.Call):  # As in timedelta(seconds=5).
        is_same = _last_name(node.func) == _last_name(getattr(shown, "func", shown))
        return is_same and _constants(shown) <= _constants(node)
    return "" != _last_name(node) == _last_name(shown)


def _is_literal_of(node: ast.expr, default: Any) -> bool:
    """Return whether the node is a literal, or arithmetic like ``60 * 60``, with this value."""
    parts = (part for part in ast.walk(node) if not isinstance(part, ast.Call))
    if all(
        isinstance(p, _ARITHMETIC + _CONTAINERS) or _last_name(p) in _SAFE_BUILTINS for p in parts
    ):
        with contextlib.suppress(Exception):
            code = compile(ast.Expression(node), "<default>", "eval")
            return bool(eval(code, {"__builtins__": _SAFE_BUILTINS}) == default)
    return False


def _last_name(node: ast.AST) -> str:
    return str(getattr(node, "attr", "") or getattr(node, "id", ""))


def _constants(tree: ast.AST) -> set[object]:
    return {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}


def _spellings(
    node: ast.expr, default: Any, files: Sequence[str], names: Any, seen: set[str]
) -> Iterator[ast.expr]:
    """Yield the expression and, if it is a name, every expression that the source assigns to it."""
    yield node
    if (name := _last_name(node)) and name not in seen:
        seen.add(name)
        for path in _files_that_bind(node, default, files, names):
            if re.search(rf"{name}(?:[^\n=]*=|(?<= as {name}))", origins.read(path).text):
                for assigned in _assigned(path).get(name, ()):
                    yield from _spellings(assigned, default, [path], names, seen)


def _files_that_bind(
    node: ast.expr, default: Any, files: Sequence[str], names: Any
) -> Iterator[str]:
    """Yield the files that may assign to the name in this node."""
    yield from files
    first, *middle, _ = [*ast.unparse(node).split("."), ""]
    with contextlib.suppress(KeyError, AttributeError):
        owner = functools.reduce(inspect.getattr_static, middle[:-1], names[first])
        yield from (origins.definition(base)[0] for base in inspect.getmro(owner))
    # However it was imported, the module that assigns it still has it.
    for module in list(sys.modules.values()):
        # vars() would load a lazy module.
        is_module = issubclass(type(module), ModuleType)
        namespace = object.__getattribute__(module, "__dict__") if is_module else {}
        if namespace.get(_last_name(node), _MISSING) is default:
            yield origins.file_of(module)


@functools.lru_cache(maxsize=16)
def _assigned(path: str) -> dict[str, list[ast.expr]]:
    """Return the expressions that a file assigns to each name, in any scope.

    An unrelated variable of the same name does no harm, since its literal has to equal the value.
    """
    found: dict[str, list[ast.expr]] = {}
    for _, node in origins.statements(path):
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                pairs = zip(*(getattr(n, "elts", ()) for n in (target, node.value)), strict=False)
                for name, value in [(target, node.value), *pairs]:
                    found.setdefault(_last_name(name), []).append(value)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                found.setdefault(alias.asname or "", []).append(ast.Name(alias.name))
    return found


def _is_literal_in(constant: Any, files: Sequence[str]) -> bool:
    """Return whether each string and number in a constant is a literal in one of these files."""
    if isinstance(constant, list | tuple | set | frozenset | dict):
        items = constant.items() if isinstance(constant, dict) else constant
        return all(_is_literal_in(item, files) for item in items)
    plain = abs(constant) if isinstance(constant, int | float) else constant
    return constant is None or any(plain in _literals(path) for path in files)


@functools.lru_cache(maxsize=16)
def _literals(path: str) -> set[object]:
    return _constants(origins.tree(path))


def of_field(cls: type, name: str) -> tuple[str, type] | None:
    """Return the source of a field's default and the class that defines the field, or None.

    This is for generated constructors, such as those of dataclasses and attrs.
    """
    for base in cls.__mro__:
        for node in origins.class_body(base):
            targets = getattr(node, "targets", [getattr(node, "target", node)])
            if name in map(_last_name, targets) and (value := getattr(node, "value", None)):
                if re.fullmatch("[Ff]ield|ib|attrib", _last_name(getattr(value, "func", node))):
                    named = [
                        keyword.value for keyword in value.keywords if keyword.arg == "default"
                    ]
                    value = next(iter(named + value.args), None)
                return (defaults.expression(ast.unparse(value)), base) if value else None
    return None
