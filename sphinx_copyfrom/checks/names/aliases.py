"""Find the short names that the ``setup`` of the libraries imports, such as ``np``."""

from __future__ import annotations

import ast
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator

from ...core.names import top_level
from ...core.pysource import parse
from ...model.settings import Settings


def aliases_of(libraries: Collection[str], settings: Settings) -> dict[str, str]:
    """Return the full name behind each alias that means one thing in one of these libraries."""
    meanings: dict[str, set[str]] = defaultdict(set)
    for library in libraries:
        for alias, name in _imports(settings.library(library).setup):
            meanings[alias].add(name)
    return {
        alias: name
        for alias, (name, *others) in meanings.items()
        if not others and top_level(name) in libraries
        if alias not in libraries and alias not in sys.stdlib_module_names
    }


def _imports(code: str) -> Iterator[tuple[str, str]]:
    try:
        statements = parse(code).body
    except (SyntaxError, ValueError):
        return
    for node in statements:
        if isinstance(node, ast.Import):
            yield from ((alias.asname, alias.name) for alias in node.names if alias.asname)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"
