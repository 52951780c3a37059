"""Read one side of a conversion: the names that it uses, and where its result is."""

from __future__ import annotations

import ast
import builtins
import inspect
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ...core.names import top_level
from ...core.pysource import parse
from ...library.library import Library
from ...worker.identifiers import Identifiers, identifiers
from .last_value import RESULT, keeping_result


@dataclass(frozen=True)
class Snippet:
    """One side of a conversion, ready to run."""

    given: str
    #: The side's code without the given part. It leaves its last value in ``RESULT``.
    side_code: str
    #: The dotted names from either library that the code uses.
    library_names: tuple[str, ...]
    #: The names that the code uses and never defines.
    free: tuple[str, ...]
    #: Builtins that the code uses without calling them, such as ``input``. They may be meant as
    #: data.
    doubtful: tuple[str, ...] = ()

    @property
    def code(self) -> str:
        return "\n".join(filter(None, (self.given, self.side_code)))

    @property
    def program(self) -> str:
        """The code, ending in its result as an expression, which is None if it has none."""
        return f"{RESULT} = None\n{self.code}\n{RESULT}"


def names_given_by(library: Library) -> set[str]:
    """Return the names that exist before any code runs in the library."""
    return {library.name, *identifiers(library.settings.setup).bound}


def read_snippet(given: str, code: str, libraries: Collection[str], defined: set[str]) -> Snippet:
    """Parse one side of a conversion, or raise ``SyntaxError``.

    ``defined`` holds the names that exist before the code runs.
    """
    trees = parse(given), parse(code)
    used = identifiers(*trees)
    free = [name for name in used.free if name not in defined and not hasattr(builtins, name)]
    names = [name for name in _spelt_out(used) if top_level(name) in libraries]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    doubtful = {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and node not in called and node.id not in used.bound
        if inspect.isbuiltin(getattr(builtins, node.id, None))
    }
    return Snippet(
        given,
        keeping_result(code),
        tuple(dict.fromkeys(names)),
        () if used.has_star_import else tuple(sorted(free)),
        tuple(sorted(doubtful)),
    )


def _spelt_out(used: Identifiers) -> Iterator[str]:
    """Yield the full dotted name of each aliased import and each chain of attributes."""
    yield from (full for name, full in used.bound.items() if full and name not in (full, "*"))
    for first, dot, rest in (dotted.partition(".") for dotted in used.dotted):
        if dot:
            yield f"{used.bound.get(first) or first}.{rest}"
