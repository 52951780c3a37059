"""Reduce a source file to a digest of each function, which no comment or layout can change."""

from __future__ import annotations

import ast
import contextlib
import gc
import re
from typing import Any

from ..protocol.jobs import Job
from ..protocol.trace import MakeOutlines, Outline
from ..scratch import Events, Scratch
from .hashing import chunks, digest_of

Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def perform(task: MakeOutlines, job: Job, scratch: Scratch, events: Events) -> None:
    """Emit the outline of each file that parses and still has the expected digest."""
    gc.disable()  # A tree has many nodes and no cycle.
    for path, digest in task.files:
        source = b"".join(chunks(path))
        with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            if digest_of(source) == digest:
                tree = ast.parse(source)
                if task.compiles:
                    compile(tree, path, "exec", dont_inherit=True)
                events.emit(outline(tree, digest))


def outline(tree: ast.Module, digest: str) -> Outline:
    """Return the outline of a parsed file whose content has this digest."""
    parts = Parts(tree)
    docstrings = {}
    for position, node in parts.documented.items():
        text = ast.get_docstring(node, clean=False) or ""
        opening = re.search(r"\w[\w ]{2,23}", text)
        docstrings[position] = [digest_of(ascii(text).encode())[:16], opening[0] if opening else ""]
    return Outline(digest, parts.code, parts.lines, docstrings)


class Parts:
    """A module split into its top level and its functions, each without nested function bodies.

    Decorators, defaults, constants and the list of a class's methods thus belong to the code that
    runs the ``def``. Only the statements of a function's body belong to the function.
    """

    def __init__(self, tree: ast.Module) -> None:
        self.code: dict[str, str] = {}
        self.lines: dict[str, list[int]] = {}
        #: By position, the nodes that have a non-empty docstring.
        self.documented: dict[str, Documented] = {}
        module = _Body(self, "", 0)
        module.finish(module.body_of(tree))


class _Body:
    """Serializes and hashes the statements of one module or function."""

    def __init__(self, parts: Parts, position: str, line: int) -> None:
        self._parts = parts
        self._position = position
        self._lines = parts.lines[position] = [line]
        self._tokens: list[object] = []
        self._count = 0
        self.yields = False

    def finish(self, body: list[ast.stmt]) -> None:
        self._add(body)
        self._parts.code[self._position] = digest_of(ascii(self._tokens).encode())[:16]

    def _next_position(self) -> str:
        self._count += 1
        return f"{self._position}/{self._count}"

    def body_of(self, node: Documented) -> list[ast.stmt]:
        """Register the node's docstring, and return its statements other than bare constants."""
        text = ast.get_docstring(node, clean=False)
        self._tokens.append(None if text is None else bool(text))
        if text:
            self._parts.documented[self._next_position()] = node
        return [
            statement
            for statement in node.body
            if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        ]

    def _add(self, node: Any) -> None:
        cls = type(node)
        if cls is list:
            self._tokens.append(len(node))
            for item in node:
                self._add(item)
        elif cls is ast.Name:  # By far the most common node. Its position implies its `ctx`.
            self._tokens.append([node.id])
        elif not isinstance(node, ast.AST):
            self._tokens.append(node)
        else:
            self._tokens.append(cls.__name__)
            if isinstance(node, ast.stmt):
                self._lines.append(node.lineno)
            yielded = self.yields
            for field in cls._fields:
                if field == "body" and isinstance(node, Documented):
                    self._add_body(node)
                else:
                    self._add(getattr(node, field, None))
            if cls is ast.Lambda:
                self.yields = yielded
            elif cls is ast.Yield or cls is ast.YieldFrom:
                self.yields = True

    def _add_body(self, node: Documented) -> None:
        body = self.body_of(node)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = node.decorator_list[0] if node.decorator_list else node
            function = _Body(self._parts, self._next_position(), first.lineno)
            function.finish(body)
            # Calling a generator function runs none of its body, so being a generator counts as
            # part of the function's header.
            self._tokens.append(function.yields)
            # So does the use of `__class__`, which a dataclass with slots looks for.
            if ["super"] in function._tokens or ["__class__"] in function._tokens:
                self._tokens.append(["__class__"])
        else:
            self._add(body)
