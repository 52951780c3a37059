"""Tell from a module's source whether importing it is worth the work that it may do."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator
from pathlib import Path

from ..model.document import Docstring
from ..model.findings import NOWHERE
from ..signatures.docstring_entries import ParsedDocstring
from .docstrings import DocstringReader

_WITH_DOCSTRINGS = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class ModuleSource:
    def __init__(self, file: Path, is_in_a_package: bool) -> None:
        self._file, self._is_in_a_package = file, is_in_a_package
        try:
            self._tree: ast.Module | None = ast.parse(file.read_bytes())
        except (OSError, SyntaxError, ValueError):  # Its import will say why.
            self._tree = None

    @property
    def may_be_script(self) -> bool:
        """Whether it lies outside any package, or has a call or a loop at its top level."""
        if self._tree is None or self._file.name == "__init__.py":
            return False
        return not self._is_in_a_package or any(
            isinstance(each, ast.For | ast.While | ast.With)
            or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Call))
            for each in self._tree.body
        )

    @property
    def is_worth_importing(self) -> bool:
        return not self.may_be_script or any(map(_has_something_to_check, self._docstrings()))

    def _docstrings(self) -> Iterator[str]:
        """Yield the docstrings. In a package any string may become one."""
        for node in ast.walk(self._tree) if self._tree else ():
            if isinstance(node, _WITH_DOCSTRINGS):
                yield ast.get_docstring(node) or ""
            elif self._is_in_a_package and isinstance(text := getattr(node, "value", None), str):
                yield inspect.cleandoc(text) if "\n" in text else ""


def _has_something_to_check(text: str) -> bool:
    """Return whether a docstring has parameters, members, code, or a name to look up."""
    lines = (1,) * (text.count("\n") + 1)
    reader = DocstringReader(Docstring(NOWHERE, "", "", "", "", text, lines, is_exact=False))
    parsed = ParsedDocstring(text)
    return bool(parsed.entries or parsed.member_sections or reader.blocks or reader.mentions)
