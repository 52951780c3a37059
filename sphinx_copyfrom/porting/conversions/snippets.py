"""Read one side of a conversion: the names that it uses, and where its result is."""

from __future__ import annotations

import ast
import builtins
import contextlib
import inspect
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from ...core.findings import MalformedError
from ...core.names import top_level
from ...core.pysource import parse
from ...library.library import Library
from .results import keeping_result


@dataclass(frozen=True)
class Snippet:
    given: str
    #: The side's own code, which leaves its last value in ``RESULT``.
    own: str
    #: Dotted names of the libraries that it uses.
    library_names: tuple[str, ...]
    #: Names that it uses and never defines.
    free: tuple[str, ...]
    #: Builtins that it uses without calling them, such as ``input``. They may be meant as data.
    doubtful: tuple[str, ...] = ()

    @property
    def code(self) -> str:
        return "\n".join(filter(None, (self.given, self.own)))


def split_sides(text: str, libraries: tuple[str, str]) -> tuple[str, str, str]:
    """The code under ``# given`` and under each library's name."""
    wanted = [name.lower() for name in libraries]
    parts: list[list[str]] = [[], [], []]
    current, seen = 0, set()
    for number, line in enumerate(text.split("\n")):
        match = re.fullmatch(r"[#＃] *([\w.]+) *[:：]?", line.strip())
        word = match[1].lower() if match else ""
        # Both sides may be of one library, as in a guide from its old API to its new one.
        free = [n for n, name in enumerate(["given", *wanted]) if name == word and n not in seen]
        if free:
            current = free[0]
            seen.add(current)
        elif word in wanted:
            raise MalformedError(f"'{line.strip()}' stands twice.\nUse two conversions.", number)
        else:
            parts[current].append(line)
    given, *sides = ("\n".join(part).strip("\n") for part in parts)
    for name, code in zip(libraries, sides, strict=True):
        if not code.strip():
            raise MalformedError(
                f"The conversion has no code for {name}.\nExpected a line '# {libraries[0]}' "
                f"before one side and a line '# {libraries[1]}' before the other."
            )
    return given, sides[0], sides[1]


def names_given_by(library: Library) -> set[str]:
    """The names that exist before any code runs in the library."""
    with contextlib.suppress(SyntaxError):  # Running it will report that.
        return {library.name, *bound_names(list(ast.walk(parse(library.settings.setup))))}
    return {library.name}


def read_snippet(given: str, code: str, libraries: Collection[str], defined: set[str]) -> Snippet:
    """Raises ``SyntaxError``. ``defined`` are the names that exist before the code runs."""
    before, own = parse(given), parse(code)
    nodes = [*ast.walk(before), *ast.walk(own)]
    bound = bound_names(nodes)
    used = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
    has_star = any(isinstance(node, ast.alias) and node.name == "*" for node in nodes)
    free = [
        name
        for name in used
        if name not in bound and name not in defined and not hasattr(builtins, name)
    ]
    names = [name for name in _dotted(nodes) if top_level(name) in libraries]
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    doubtful = {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and node not in called and node.id not in bound
        if inspect.isbuiltin(getattr(builtins, node.id, None))
    }
    return Snippet(
        given,
        keeping_result(code),
        tuple(dict.fromkeys(names)),
        () if has_star else tuple(sorted(set(free))),
        tuple(sorted(doubtful)),
    )


def bound_names(nodes: list[ast.AST]) -> set[str]:
    bound = set()
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound.add(node.id)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or top_level(node.name))
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(name := getattr(node, "name", None), str):  # def, class, except, case
            bound.add(name)
    return bound


def _dotted(nodes: list[ast.AST]) -> Iterator[str]:
    """Whole chains of attributes, with what was imported under another name spelt out."""
    imported = {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom) and alias.name != "*":
                imported[alias.asname or alias.name] = f"{node.module}.{alias.name}"
            elif alias.asname:
                imported[alias.asname] = alias.name
    yield from imported.values()
    inner = {
        id(node.value)
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)
    }
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            parts, root = [node.attr], node.value
            while id(node) not in inner and isinstance(root, ast.Attribute):
                parts.append(root.attr)
                root = root.value
            if id(node) not in inner and isinstance(root, ast.Name):
                yield ".".join([imported.get(root.id, root.id), *reversed(parts)])
