"""Where ``conf.py`` sets a key of a library."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from ..core.pysource import parse
from ..model.edits import TextFile
from ..model.settings import PREFIX


def line_of_key(conf: TextFile, library: str, key: str) -> int:
    """Return the line on which ``conf.py`` sets a key of a library.

    If the key is not spelt out, return the line of the nearest enclosing item. With none, return 0.
    """
    try:
        tree = parse("\n".join(conf.lines))
    except SyntaxError:
        return 0
    line = 0
    scope: ast.AST = tree
    for name in (f"{PREFIX}libraries", library, key):
        found = [
            (item_line, value)
            for item_name, item_line, value in _items_of(scope)
            if item_name == name
        ]
        if not found:
            break
        line, scope = found[-1]
    return line


def _items_of(node: ast.AST) -> Iterator[tuple[object, int, ast.AST]]:
    """Yield the name, line and value of each assignment of a module, or each item of a dict."""
    if isinstance(node, ast.Module):
        for child in ast.walk(node):
            if isinstance(child, ast.Assign | ast.AnnAssign) and child.value:
                targets = child.targets if isinstance(child, ast.Assign) else [child.target]
                names = (target.id for target in targets if isinstance(target, ast.Name))
                yield from ((name, child.lineno, child.value) for name in names)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant):
                yield key.value, key.lineno, value
    elif isinstance(node, ast.Call):
        yield from ((keyword.arg, keyword.lineno, keyword.value) for keyword in node.keywords)
