"""Collect the deprecation warnings that an example's own code causes."""

from __future__ import annotations

import ast
import contextlib
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from ..identifiers import with_parents
from ..paths import WORKER_FOLDER

_CATEGORIES = DeprecationWarning, FutureWarning
#: By dotted name, the deprecation warning of each import that was made ahead of the example.
_early_import_warnings: dict[str, str] = {}


@contextlib.contextmanager
def saved_for_statement(module: str) -> Iterator[None]:
    """Save the deprecation warning of an early import, for the statement that has that import."""
    show, importer = warnings.showwarning, re.compile("_copyfrom_worker")
    rule = ("always", None, DeprecationWarning, importer, 0)

    def on_warning(message: Any, category: type[Warning], filename: str, *rest: Any) -> None:
        if filename.startswith(WORKER_FOLDER) and issubclass(category, _CATEGORIES):
            _early_import_warnings.setdefault(module, f"{category.__name__}: {message}")
        else:
            show(message, category, filename, *rest)

    names = vars(warnings)
    names["showwarning"] = on_warning
    names["filters"].insert(0, rule)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            names["filters"].remove(rule)
        if names["showwarning"] is on_warning:
            names["showwarning"] = show


class Deprecations:
    """Collects the deprecation warnings of one run.

    Create it before the library's ``setup`` runs, so that warning filters set there still apply.
    """

    def __init__(self, file: str, imported: Iterable[str]) -> None:
        """Start to collect the warnings of the code in ``file``.

        ``imported`` are the modules that doctest would have imported before the example, so their
        warnings are not the example's.
        """
        for name in with_parents(*imported):
            _early_import_warnings.pop(name, None)
        self._files = file, "<doctest "
        self._messages: list[str] = []
        self._show = warnings.showwarning
        vars(warnings)["showwarning"] = self._on_warning
        warnings.filterwarnings("default", category=DeprecationWarning)

    def take(self, source: str) -> str:
        """Return the first warning that this statement, which has just run, caused, or ""."""
        messages, self._messages = self._messages, []
        for name in with_parents(*_imported_by(source)) if _early_import_warnings else ():
            messages.append(_early_import_warnings.pop(name, ""))
        return next(filter(None, messages), "")

    def _on_warning(self, message: Any, category: type[Warning], filename: str, *rest: Any) -> None:
        if not issubclass(category, _CATEGORIES):
            self._show(message, category, filename, *rest)
        elif filename.startswith(self._files) or self._was_called_by_the_example():
            self._messages.append(f"{category.__name__}: {message}")

    def _was_called_by_the_example(self) -> bool:
        """Return whether the example directly called the function that warns.

        A function that warns without a ``stacklevel`` names itself, and not its caller.
        """
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("warnings", "_py_warnings"):
            frame = frame.f_back
        caller = frame.f_back.f_code.co_filename if frame.f_back else ""
        return "warn" in frame.f_code.co_names and caller.startswith(self._files)


def _imported_by(source: str) -> Iterator[str]:
    """Yield the dotted names that the top-level import statements of the source import."""
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.parse(source).body:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
