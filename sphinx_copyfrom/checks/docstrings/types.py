"""The type that an entry states, where it is plain enough for the signature to rule it out."""

from __future__ import annotations

import ast
import functools
import re

from ...core.pysource import parse
from ...signatures.descriptions import DocstringEntry
from ...signatures.expressions import constant
from ...signatures.model import Parameter

#: Types of one family pass for each other, as an int does for a float and for a flag.
_FAMILIES = {
    **dict.fromkeys(("int", "integer"), frozenset({"number", "flag"})),
    "float": frozenset({"number"}),
    **dict.fromkeys(("bool", "boolean"), frozenset({"flag"})),
    **dict.fromkeys(("str", "string"), frozenset({"text"})),
    "bytes": frozenset({"bytes"}),
    **dict.fromkeys(("list", "tuple", "set"), frozenset({"items"})),
    "dict": frozenset({"mapping"}),
    "none": frozenset[str](),
}
_REMARKS = re.compile(r"[,;(]?\s*\b(?:optional\b(?!\[)|defaults?\b).*", re.IGNORECASE)
_MARKUP = re.compile(r":[\w:]+:|[`~]")


def conflict(entry: DocstringEntry, parameter: Parameter) -> str:
    """What the entry states and what speaks against it, or nothing."""
    stated = _REMARKS.sub("", _MARKUP.sub("", entry.type)).strip(" ,")
    annotation = (parameter.hint or parameter.annotation).strip("'\"")
    said, allowed = _alternatives(stated.replace(" or ", " | ")), _alternatives(annotation)
    choices = [each.value for each in said if isinstance(each, ast.Constant)]
    if allowed and all(isinstance(each, ast.Constant) for each in allowed):
        known = [None, *(getattr(each, "value", None) for each in allowed)]
        if others := ", ".join(repr(each) for each in choices if each not in known):
            return f"the choice {others}, which its annotation {annotation} does not have"
    families = _families(said)
    if not families or stated.startswith("("):  # (float, float) is a pair, and no union.
        return ""
    if (annotated := _families(allowed)) and not annotated & families:
        return f"the type {stated}, but its annotation is {annotation}"
    if not annotation and not any(choices) and _rules_out(parameter, families, entry):
        return f"the type {stated}, but its default is {parameter.shown_default}"
    return ""


def _rules_out(parameter: Parameter, families: set[str], entry: DocstringEntry) -> bool:
    """False, 0, -1 and a word that the entry explains may stand for "off" beside any type."""
    value = constant(parameter.shown_default)
    family = _FAMILIES.get(type(value).__name__)
    if not family or not value or value == -1 or families - {"number", "flag", "text"}:
        return False
    is_explained = str(value).lower() in f"{entry.type} {entry.text} deprecated warn".lower()
    return isinstance(value, int | float | str) and not (family & families or is_explained)


@functools.lru_cache(maxsize=1000)
def _alternatives(text: str) -> list[ast.expr]:
    """The members of a union, with the choices of a ``Literal`` or of ``{...}`` as constants."""
    try:
        [statement] = parse(text).body
    except (SyntaxError, ValueError):
        return []
    return _members(statement.value) if isinstance(statement, ast.Expr) else []


def _members(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            return _members(left) + _members(right)
        case ast.Tuple(items) | ast.Set(items):
            return [member for each in items for member in _members(each)]
        case ast.Subscript(outer, inner) if _name(outer) in ("optional", "union", "literal"):
            members = _members(inner)
            if _name(outer) == "literal":
                return members
            # Anywhere else, a string names a type that is defined later.
            is_later = any(
                isinstance(getattr(n, "value", 0), str) for n in getattr(inner, "elts", [inner])
            )
            return [outer] if is_later else members
        case ast.Subscript(outer):
            return [outer]
    return [node]


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Constant):
        return "none" if node.value is None else type(node.value).__name__
    return re.sub(r"^(?:typing|t|builtins)\.", "", ast.unparse(node)).lower()


def _families(members: list[ast.expr]) -> set[str]:
    """None at all, unless each member is plain."""
    names = list(map(_name, members))
    is_plain = all(name in _FAMILIES for name in names)
    return {family for name in names if is_plain for family in _FAMILIES[name]}
