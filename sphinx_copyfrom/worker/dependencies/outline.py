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
    parts = Parts(tree)
    docstrings = {}
    for position, node in parts.documented.items():
        text = ast.get_docstring(node, clean=False) or ""
        opening = re.search(r"\w[\w ]{2,23}", text)
        docstrings[position] = [digest_of(ascii(text).encode())[:16], opening[0] if opening else ""]
    return Outline(digest, parts.code, parts.lines, docstrings)


class Parts:
    """The module and its functions, each without the bodies of those inside it.

    So decorators, defaults, constants and the list of a class's methods belong to the code that
    runs the ``def``, and only a function's own statements to the function.
    """

    def __init__(self, tree: ast.Module) -> None:
        self.code: dict[str, str] = {}
        self.lines: dict[str, list[int]] = {}
        #: What has a docstring that is not empty.
        self.documented: dict[str, Documented] = {}
        module = _Body(self, "", 0)
        module.finish(module.body_of(tree))


class _Body:
    def __init__(self, parts: Parts, position: str, line: int) -> None:
        self._parts = parts
        self._position = position
        self._lines = parts.lines[position] = [line]
        self._words: list[object] = []
        self._count = 0
        self.yields = False

    def finish(self, body: list[ast.stmt]) -> None:
        self._add(body)
        self._parts.code[self._position] = digest_of(ascii(self._words).encode())[:16]

    def _next_position(self) -> str:
        self._count += 1
        return f"{self._position}/{self._count}"

    def body_of(self, node: Documented) -> list[ast.stmt]:
        """Its statements, without those that are only a string."""
        text = ast.get_docstring(node, clean=False)
        self._words.append(None if text is None else bool(text))
        if text:
            self._parts.documented[self._next_position()] = node
        return [
            each
            for each in node.body
            if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        ]

    def _add(self, node: Any) -> None:
        cls = type(node)
        if cls is list:
            self._words.append(len(node))
            for each in node:
                self._add(each)
        elif cls is ast.Name:  # The commonest by far. Its context follows from where it stands.
            self._words.append([node.id])
        elif not isinstance(node, ast.AST):
            self._words.append(node)
        else:
            self._words.append(cls.__name__)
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
            # Calling a generator function runs none of its body, so this is part of its header.
            self._words.append(function.yields)
            # So is whether it uses its class, for which a dataclass with slots looks.
            if ["super"] in function._words or ["__class__"] in function._words:
                self._words.append(["__class__"])
        else:
            self._add(body)
