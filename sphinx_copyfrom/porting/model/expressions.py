"""A row's expression: Python, in the source's parameters, that gives the target's value."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterator

from ...core import limits
from ...core.names import top_level, without_label
from ...core.pysource import parse
from ...model.findings import MalformedError, Problem, did_you_mean, shorten
from ...model.kinds import SYNTAX
from ...signatures.live import Live
from ...signatures.text import ascii_punctuation
from ...worker.identifiers import identifiers
from .mapping import MappingRequest, Row

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|‘[^‘’]*+’|“[^“”]*+”|.""", re.DOTALL)


def split_expression(text: str) -> tuple[str, str]:
    """Split text at the first colon outside brackets and quotes, into expression and note."""
    depth, end = 0, len(text)
    for token in _TOKEN.finditer(text):
        if token[0] in "([{（［":
            depth += 1
        elif token[0] in ")]}）］":
            depth -= 1
        elif token[0] in ":：" and depth <= 0:
            end = token.start()
            break
    if end > limits.SIGNATURE_CHARACTERS:
        limit = f"{limits.SIGNATURE_CHARACTERS:,} characters"
        raise MalformedError(f"its expression is longer than the limit of {limit}")
    expression = ascii_punctuation(text[:end].replace("\n", " ")).strip().strip("`").strip()
    _tree(expression)
    return expression, text[end + 1 :]


def _tree(expression: str) -> ast.expr:
    try:
        statements = parse(expression).body
    except (SyntaxError, ValueError, RecursionError):
        statements = []
    match statements:
        case [ast.Expr(value=value)] if not isinstance(value, ast.Starred) and not any(
            isinstance(node, ast.Yield | ast.YieldFrom | ast.Await) for node in ast.walk(value)
        ):
            return value
    raise MalformedError(f"'{shorten(expression, 60)}' is not a Python expression")


def names_in(expression: str) -> list[str]:
    """Return the names that an expression reads and does not bind, as a comprehension would."""
    return identifiers(expression).free


def unknown_names(row: Row, request: MappingRequest, source: Live) -> list[str]:
    """Return the names in a row's expression that are not known parameters of the source."""
    names = names_in(row.expression)
    # A row that names a parameter which the source lacks is reported separately.
    parameters = {"self", *(name.lstrip("*") for name in row.source), *source.names}
    libraries = {top_level(without_label(side)) for side in request.sides}
    others = [name for name in names if name not in parameters and name not in libraries]
    # In "- ascending -> descending = not reversed" a builtin is mistaken for the parameter.
    may_use_builtins = not row.source or not parameters.isdisjoint(names)
    return [name for name in others if not (may_use_builtins and hasattr(builtins, name))]


def faults(request: MappingRequest, source: Live) -> Iterator[tuple[Row, Problem]]:
    """Yield each row whose expression has an unknown name, with its problem."""
    if not source.signatures:
        return
    for row in request.rows:
        for name in unknown_names(row, request, source)[:1]:
            message = (
                f"The expression '{shorten(row.expression, 80)}' names '{name}', which is no "
                f"parameter of {request.source}.{did_you_mean(name, source.names)}\n"
                "Expected the source's parameters, constants, builtins and the libraries' names. "
                "A parameter that no signature shows must stand on the left of this row."
            )
            yield row, Problem(SYNTAX, message, f"expression:{name}")
