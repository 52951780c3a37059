"""Python blocks without prompts, whose ``#>`` comments may show what they print.

As under pytest-examples, an output belongs to the statement above it, also inside a loop or a
function, and a long one is a string in triple quotes under its ``print``.
"""

from __future__ import annotations

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ...core import pysource
from ...core.text import indent_of
from ...readers.pieces import Piece, piece_of
from ...worker.identifiers import dotted_name, identifiers
from ..consequences import defined_by
from ..flags import Flags
from ..lines import read_lines
from ..session import Example
from ..statements import Statement, parse

_PREFIX = "#> "
_PRINTED = re.compile(r"#>(?: (.*))?")
_QUOTES = ('"""', "'''")
#: The comma that a formatter adds when it wraps a value.
_LAST_COMMA = re.compile(r",(?=\n *[)\]}])")
_ASSIGNMENTS = ast.Assign | ast.AnnAssign | ast.AugAssign
_FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef


class _Shown(NamedTuple):
    """One line of expected output. ``line`` counts from 1 in the block, as ``ast`` does."""

    line: int
    column: int
    text: str
    is_comment: bool


def shows_output(code: str) -> bool:
    """Return whether a block without prompts has a ``#>`` comment on a line of its own."""
    return "#>" in code and any(_comments(piece_of(code)))


@dataclass(frozen=True)
class Script(Example):
    """A block without prompts, whose ``#>`` comments are its expected output."""

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        piece, found = self.selection.shown[0], parse(self.selection, start)
        try:
            tree = pysource.parse(piece.code)
        except SyntaxError:  # The library's Python may be newer, so the worker has the last word.
            return [replace(each, more=_PREFIX, uncompared=True) for each in found]
        offset, inner = piece.code_start - 1, []
        previous = 0
        for node, lines in _outputs(piece, tree).items() if found else ():
            index = max(n for n, each in enumerate(found) if each.line <= node.lineno + offset)
            outer = found[index]
            if node in tree.body:
                found[index] = replace(
                    _with_output(outer, lines, offset),
                    is_script=not isinstance(node, ast.Expr),
                    may_be_silent=isinstance(node, _ASSIGNMENTS),
                    # What a function's body prints comes only when something calls it.
                    uncompared=outer.uncompared or isinstance(node, _FUNCTIONS | ast.ClassDef),
                )
            else:
                first = outer.line - offset
                span = max(previous, first), node.lineno, node.end_lineno or node.lineno
                inner.append(
                    replace(
                        _with_output(outer, lines, offset),
                        code=_source(piece, node),
                        line=node.lineno + offset,
                        within=outer.code,
                        printed_at=(span[0] - first, span[1] - first, span[2] - first),
                        may_be_silent=isinstance(node, _ASSIGNMENTS)
                        or _is_in_a_function(node, tree),
                    )
                )
            previous = lines[-1].line
        is_alone = shows_output(piece.code) and _is_whole_program(tree)
        return [replace(each, is_alone=is_alone) for each in (*found, *inner)]


def _comments(piece: Piece) -> Iterator[_Shown]:
    for number, line in enumerate(read_lines(piece), 1):
        if not (line.code.strip() or line.is_tied) and (found := _PRINTED.fullmatch(line.comment)):
            yield _Shown(number, len(line.code), found[1] or "", True)


def _strings(piece: Piece, nodes: list[ast.stmt]) -> Iterator[_Shown]:
    """Yield the lines of each string in triple quotes that stands under a ``print``."""
    lines, is_after_print = piece.code.split("\n"), False
    for before, node in pairwise(nodes):
        match before:
            case ast.Expr(ast.Call(called)):
                is_after_print = dotted_name(called).endswith("print")
            case ast.Expr(ast.Constant(str())):
                pass  # In a loop, one `print` may have several.
            case _:
                is_after_print = False
        text = lines[node.lineno - 1 : node.end_lineno]
        is_string = len(text) > 2 and text[0].strip() in _QUOTES and text[-1].strip() in _QUOTES
        if is_after_print and is_string and before.col_offset == node.col_offset:
            for number, line in enumerate(text[1:-1], node.lineno + 1):
                margin = min(node.col_offset, indent_of(line))
                yield _Shown(number, node.col_offset, line[margin:], False)


def _outputs(piece: Piece, tree: ast.Module) -> dict[ast.stmt, list[_Shown]]:
    """Return the expected lines of each statement: the last above them that is indented no more."""
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    nodes.sort(key=lambda node: (node.lineno, node.col_offset))
    code = [n for n in nodes if not (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant))]
    outputs = defaultdict(list)
    for shown in sorted((*_comments(piece), *_strings(piece, nodes))):
        above = [n for n in code if n.lineno < shown.line and n.col_offset <= shown.column]
        if above:
            outputs[above[-1]].append(shown)
    return outputs


def _with_output(statement: Statement, lines: list[_Shown], offset: int) -> Statement:
    want = "".join(f"{line.text}\n" for line in lines)
    is_quoted = not all(line.is_comment for line in lines)
    return replace(
        statement,
        want=want,
        verbatim=_LAST_COMMA.sub("", want) if is_quoted else "",
        is_quoted=is_quoted,
        want_line=lines[0].line + offset,
        last_written="",
        output_prefix=_PREFIX,
    )


def _source(piece: Piece, node: ast.stmt) -> str:
    lines = piece.code.split("\n")[node.lineno - 1 : node.end_lineno]
    return "\n".join(line.removeprefix(" " * node.col_offset) for line in lines)


def _is_in_a_function(node: ast.stmt, tree: ast.Module) -> bool:
    functions = (each for each in ast.walk(tree) if isinstance(each, _FUNCTIONS))
    return any(each.lineno <= node.lineno <= (each.end_lineno or 0) for each in functions)


def _is_whole_program(tree: ast.Module) -> bool:
    """Return whether a block starts with an import, and reads no name of an earlier block."""
    if not any(isinstance(node, ast.Import | ast.ImportFrom) for node in tree.body[:1]):
        return False
    known = set(vars(builtins))
    for node in tree.body:
        names = identifiers(node)
        match node:
            case ast.AugAssign():
                needed = [*names.read, *names.bound]
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                needed = [*names.free, *identifiers(value).free]
            case _:
                needed = names.free
        if not known.issuperset(needed):
            return False
        known.update(defined_by(ast.unparse(node)))
    return True


@dataclass(frozen=True)
class WholeScript(Example):
    """A block without prompts that runs as one statement, as the project's runner runs it."""

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        piece = self.selection.shown[0]
        whole = Statement(piece.code, piece.code_start, flags=start, is_script=True, is_whole=True)
        return [whole] if piece.code else []
