"""What the text of a default means, as far as the text alone can tell."""

from __future__ import annotations

import ast
import builtins
import math
import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ..core.pysource import parse

NO_CONSTANT = object()

#: How Python prints a class, a function and a member of an enum, which pages often paste.
_REPR = re.compile(
    r"<(?:class|enum|type) '([\w.]+)'>|<(?:built-in )?function ([\w.]+)(?: at \w+)?>"
    r"|<(\w+\.\w+): .*>"
)
_NUMBERS = {"inf": math.inf, "nan": math.nan, "pi": math.pi, "e": math.e}
_NUMBER = re.compile(r"(?:math|np|numpy)\.(inf|nan|pi|e)|(inf|nan)", re.IGNORECASE)
_MAKERS = ("float", "dict", "list", "tuple", "set", "frozenset")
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
#: Keeps arithmetic on a page's numbers quick.
_LARGEST_OPERAND, _LARGEST_EXPONENT = 2**256, 1024


def _tree(text: str) -> ast.expr | None:
    if match := _REPR.fullmatch(text):
        text = match[match.lastindex or 0]
    try:
        [statement] = parse(text).body
    except (SyntaxError, ValueError):
        return None
    return statement.value if isinstance(statement, ast.Expr) else None


@lru_cache(maxsize=4096)
def normal(text: str) -> str:
    """The same for two texts that differ only in spaces, quotes and the way to write a number."""
    try:
        return ast.unparse(tree) if (tree := _tree(text)) else text
    except (RecursionError, ValueError):
        return text


def name_in(text: str) -> str:
    """The dotted name that the text is, or nothing."""
    name = normal(text)
    is_name = all(part.isidentifier() for part in name.split("."))
    return name if is_name and not is_constant(text) else ""


def is_constant(text: str | None) -> bool:
    return constant(text) is not NO_CONSTANT


@lru_cache(maxsize=4096)
def constant(text: str | None) -> object:
    """Its value, with tuples as lists and ``nan`` equal to itself, or ``NO_CONSTANT``."""
    tree = _tree(text) if text else None
    try:
        return _comparable(_evaluate(tree)) if tree else NO_CONSTANT
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return NO_CONSTANT


def _evaluate(node: ast.expr | None) -> Any:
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
        case ast.Call(ast.Name(name), arguments, []) if name in _MAKERS:
            return getattr(builtins, name)(*map(_evaluate, arguments))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_evaluate(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            a, b = _evaluate(left), _evaluate(right)
            most = _LARGEST_EXPONENT if isinstance(sign, ast.Pow | ast.LShift) else _LARGEST_OPERAND
            if abs(a) <= _LARGEST_OPERAND and abs(b) <= most:
                return _OPERATORS[type(sign)](a, b)
    raise ValueError


def _comparable(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_comparable(item) for item in value]
    return ("nan",) if value != value else value
