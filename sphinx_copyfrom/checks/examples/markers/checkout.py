"""Look for an example in the ``source`` checkout, which is read and never imported."""

from __future__ import annotations

import ast
from pathlib import Path

from ....examples.sources.reference import Reference
from ....examples.sources.selection import Examples, NoExampleError


def has_example(file: Path, qualname: str, reference: Reference) -> bool:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return False
    owners: list[ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef] = [tree]
    for name in filter(str.isidentifier, qualname.split(".")):
        owners = [
            node
            for owner in owners
            for node in ast.walk(owner)
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
            and node.name == name
        ]
    for owner in owners:
        try:
            Examples(ast.get_docstring(owner) or "").select(reference)
        except NoExampleError:
            continue
        return True
    return False
