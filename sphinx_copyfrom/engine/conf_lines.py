"""Where ``conf.py`` sets a key of a library."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..core.pysource import parse
from ..model.edits import TextFile
from ..model.settings import PREFIX


def line_of_key(conf: TextFile, library: str, key: str) -> int:
    """If the key is not spelt out, the line of the nearest thing round it. With none, 0."""
    try:
        tree = parse("\n".join(conf.lines))
    except SyntaxError:
        return 0
    line = 0
    scope: ast.AST = tree
    for name in (f"{PREFIX}libraries", library, key):
        found = [(at, value) for each, at, value in _entries(scope) if each == name]
        if not found:
            break
        line, scope = found[-1]
    return line


def _entries(node: ast.AST) -> Iterator[tuple[object, int, ast.AST]]:
    """The name, line and value of each assignment of a module, or of each item of a dict."""
    if isinstance(node, ast.Module):
        for each in ast.walk(node):
            if isinstance(each, ast.Assign | ast.AnnAssign) and each.value:
                targets = each.targets if isinstance(each, ast.Assign) else [each.target]
                names = (target.id for target in targets if isinstance(target, ast.Name))
                yield from ((name, each.lineno, each.value) for name in names)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant):
                yield key.value, key.lineno, value
    elif isinstance(node, ast.Call):
        yield from ((each.arg, each.lineno, each.value) for each in node.keywords)
