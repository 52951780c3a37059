"""Find where a plain type that an entry states conflicts with the annotation or the default."""

from __future__ import annotations

import ast
import functools
import re

from ..core.pysource import parse_expression
from .docstring_entries import DocstringEntry
from .expressions import constant
from .model import Parameter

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
_REMARKS = re.compile(r"[,;(，]?\s*\b(?:optional\b(?!\[)|defaults?\b|可选).*", re.IGNORECASE)
_ITERATORS = ("iterator", "iterable", "generator")
_MARKUP = re.compile(r":[\w:]+:|[`~]")


def conflict(entry: DocstringEntry, parameter: Parameter) -> str:
    """Return a phrase with the entry's type or choice and what contradicts it, or ""."""
    stated, annotation = _bare(entry.type), annotation_of(parameter)
    members, allowed = _alternatives(stated.replace(" or ", " | ")), _alternatives(annotation)
    choices = _constants(members)
    allowed_choices = _constants(allowed)
    if allowed and len(allowed_choices) == len(allowed):
        wrong = [choice for choice in choices if choice not in (None, *allowed_choices)]
        if others := ", ".join(map(repr, wrong)):
            return f"the choice {others}, which its annotation {annotation} does not have"
    if annotation:
        return conflict_with(entry.type, annotation)
    families = _stated_families(stated)
    if families and not any(choices) and _default_conflicts(parameter, families, entry):
        return f"the type {stated}, but its default is {parameter.shown_default}"
    return ""


def conflict_with(written: str, annotation: str) -> str:
    """Return a phrase with a plain type and the plain annotation that rules it out, or ""."""
    stated = _bare(written)
    families, annotated = _stated_families(stated), _families(_alternatives(annotation))
    if families and annotated and not families & annotated:
        return f"the type {stated}, but its annotation is {annotation}"
    return ""


def annotation_of(parameter: Parameter) -> str:
    """Return the text of a parameter's annotation, with any alias resolved."""
    return (parameter.hint or parameter.annotation).strip("'\"")


def yielded_by(annotation: str) -> str:
    """Return the type of the items that an annotation such as ``Iterator[int]`` names, or ""."""
    match parse_expression(annotation):
        case ast.Subscript(outer, inner) if _name(outer).endswith(_ITERATORS):
            return ast.unparse(next(iter(getattr(inner, "elts", ())), inner))
    return ""


def _bare(written: str) -> str:
    """Return a stated type without its markup, and without remarks such as "optional"."""
    return _REMARKS.sub("", _MARKUP.sub("", written)).strip(" ,")


def _stated_families(stated: str) -> set[str]:
    if stated.startswith("("):  # (float, float) is a pair, and no union.
        return set()
    return _families(_alternatives(stated.replace(" or ", " | ")))


def _constants(members: list[ast.expr]) -> list[object]:
    return [member.value for member in members if isinstance(member, ast.Constant)]


def _default_conflicts(parameter: Parameter, families: set[str], entry: DocstringEntry) -> bool:
    """Return whether the default is of none of the stated families of types.

    False, 0, -1 and a word that the entry explains may stand for "off" beside any type.
    """
    value = constant(parameter.shown_default)
    family = _FAMILIES.get(type(value).__name__)
    if not family or not value or value == -1 or families - {"number", "flag", "text"}:
        return False
    is_explained = str(value).lower() in f"{entry.type} {entry.text} deprecated warn".lower()
    return isinstance(value, int | float | str) and not (family & families or is_explained)


@functools.lru_cache(maxsize=1000)
def _alternatives(text: str) -> list[ast.expr]:
    """Return the members of a union. The choices of a ``Literal`` or ``{...}`` are constants."""
    node = parse_expression(text)
    return _members(node) if node else []


def _members(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            return _members(left) + _members(right)
        case ast.Tuple(items) | ast.Set(items):
            return [member for item in items for member in _members(item)]
        case ast.Subscript(outer, inner) if _name(outer) in ("optional", "union", "literal"):
            members = _members(inner)
            if _name(outer) == "literal":
                return members
            # Outside a Literal, a string is a forward reference, and no choice.
            arguments = getattr(inner, "elts", [inner])
            values = (getattr(argument, "value", None) for argument in arguments)
            return [outer] if any(isinstance(value, str) for value in values) else members
        case ast.Subscript(outer):
            return [outer]
    return [node]


def _name(node: ast.expr) -> str:
    if isinstance(node, ast.Constant):
        return "none" if node.value is None else type(node.value).__name__
    return re.sub(r"^(?:typing|t|builtins)\.", "", ast.unparse(node)).lower()


def _families(members: list[ast.expr]) -> set[str]:
    """Return the families of a union's members, or none unless every member is a plain type."""
    names = [_name(member) for member in members]
    if not all(name in _FAMILIES for name in names):
        return set()
    return {family for name in names for family in _FAMILIES[name]}
