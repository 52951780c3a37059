"""Work out what a default means from its text alone."""

from __future__ import annotations

import ast
import builtins
import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ..core.pysource import parse_expression

NO_CONSTANT = object()

#: How Python prints a class, a function and a member of an enum, which pages often paste.
_REPR = re.compile(
    r"<(?:class|enum|type) '([\w.]+)'>|<(?:built-in )?function ([\w.]+)(?: at \w+)?>"
    r"|<(\w+\.\w+): .*>"
)
_NUMBERS = {"inf": math.inf, "nan": math.nan, "pi": math.pi, "e": math.e}
_NUMBER = re.compile(r"(?:math|np|numpy)\.(inf|nan|pi|e)|(inf|nan)", re.IGNORECASE)
_CONSTRUCTORS = ("float", "dict", "list", "tuple", "set", "frozenset")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.BitOr: operator.or_,
}
#: These limits keep arithmetic on a page's numbers quick.
_MAX_OPERAND = 2**256
_MAX_EXPONENT = 1024


def _parse_default(text: str) -> ast.expr | None:
    match = _REPR.fullmatch(text)
    return parse_expression(match[match.lastindex or 0] if match else text)


@lru_cache(maxsize=4096)
def normalized(text: str) -> str:
    """Return the text with its spaces, quotes and numbers written in one standard way."""
    try:
        return ast.unparse(tree) if (tree := _parse_default(text)) else text
    except (RecursionError, ValueError):
        return text


def name_in(text: str) -> str:
    """Return the text as a dotted name, or "" if it is a constant or another expression."""
    name = normalized(text)
    is_name = all(part.isidentifier() for part in name.split("."))
    return name if is_name and not is_constant(text) else ""


def is_constant(text: str | None) -> bool:
    """Return whether the text has a value that can be worked out without the library."""
    return constant(text) is not NO_CONSTANT


@lru_cache(maxsize=4096)
def constant(text: str | None) -> object:
    """Return the value of the text in a form for comparing, or ``NO_CONSTANT``.

    Tuples become lists, and ``nan`` becomes a value that equals itself.
    """
    tree = _parse_default(text) if text else None
    try:
        return _comparable(_evaluate(tree)) if tree else NO_CONSTANT
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return NO_CONSTANT


def _evaluate(node: ast.expr | None) -> Any:
    """Evaluate literals and simple arithmetic, and raise ``ValueError`` for anything else."""
    match node:
        case ast.Constant(value) if value is not ...:
            return value
        case ast.Tuple(items) | ast.List(items):
            return tuple(map(_evaluate, items))
        case ast.Set(items):
            return frozenset(map(_evaluate, items))
        case ast.Dict(keys, values):
            return dict(zip(map(_evaluate, keys), map(_evaluate, values), strict=True))
        case ast.Name() | ast.Attribute() if match := _NUMBER.fullmatch(ast.unparse(node)):
            return _NUMBERS[(match[1] or match[2]).lower()]
        case ast.Call(ast.Name(name), arguments, []) if name in _CONSTRUCTORS:
            return getattr(builtins, name)(*map(_evaluate, arguments))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            a, b = _evaluate(left), _evaluate(right)
            limit = _MAX_EXPONENT if isinstance(sign, ast.Pow | ast.LShift) else _MAX_OPERAND
            if abs(a) <= _MAX_OPERAND and abs(b) <= limit:
                return _OPERATORS[type(sign)](a, b)
    raise ValueError


def _comparable(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_comparable(item) for item in value]
    return ("nan",) if value != value else value
