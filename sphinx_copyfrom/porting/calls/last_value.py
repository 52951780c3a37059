"""Find where one side of a conversion has its result, and make the code keep it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ...core.pysource import parse

RESULT = "_copyfrom_result"


def keeping_result(code: str) -> str:
    """Return the code, changed to store its last expression or assignment in ``RESULT``."""
    tree = parse(code)
    endings = list(_endings(tree.body))
    if not any(isinstance(ending, ast.Expr) for ending in endings):
        name = _last_assigned(tree)
        return f"{code}\n{RESULT} = {name}" if name else code
    lines = code.encode().split(b"\n")  # ast counts columns in bytes.
    for ending in sorted(endings, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        if isinstance(ending, ast.Expr):
            row, column, text = ending.lineno, ending.col_offset, f"{RESULT} = "
        elif isinstance(ending, ast.Assign | ast.AugAssign) and (name := _last_assigned(ending)):
            row, column = ending.end_lineno or 0, ending.end_col_offset or 0
            text = f"; {RESULT} = {name}"
        else:
            continue
        line = lines[row - 1]
        lines[row - 1] = line[:column] + text.encode() + line[column:]
    return b"\n".join(lines).decode()


def _endings(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements that may be the last to run."""
    match body[-1] if body else None:
        case ast.With(body=inner):
            yield from _endings(inner)
        case ast.If(body=inner, orelse=other):
            yield from (*_endings(inner), *_endings(other))
        case ast.Try(body=inner, orelse=other, handlers=handlers):
            for branch in (other or inner, *(handler.body for handler in handlers)):
                yield from _endings(branch)
        case ast.Match(cases=cases):
            for case in cases:
                yield from _endings(case.body)
        case ast.For(body=inner) | ast.While(body=inner):
            # A loop calls a method, such as append, for its effect on a name.
            yield from (ending for ending in _endings(inner) if not _calls_a_method(ending))
        case ast.stmt() as last:
            yield last


def _calls_a_method(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute())):
            return True
    return False


def _last_assigned(tree: ast.AST) -> str:
    assignments = [
        node
        for node in _outside_definitions(tree)
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign)
    ]
    if not assignments:
        return ""
    latest = max(assignments, key=lambda node: (node.lineno, node.col_offset))
    target = latest.targets[0] if isinstance(latest, ast.Assign) else latest.target
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    if isinstance(target, ast.Tuple | ast.List):
        kept = [part for part in target.elts if ast.unparse(part).lstrip("*") != "_"]
        target = kept[0] if len(kept) == 1 and isinstance(kept[0], ast.Name) else ast.Tuple(kept)
    elif not isinstance(target, ast.Name):
        return ""
    return ast.unparse(target)


def _outside_definitions(tree: ast.AST) -> Iterator[ast.AST]:
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            waiting.extend(ast.iter_child_nodes(node))
