"""Hear the deprecations that an example causes by its own use of something."""

from __future__ import annotations

import ast
import contextlib
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from ..protocol.forks import Import

_CATEGORIES = DeprecationWarning, FutureWarning
_OURS = os.path.dirname(os.path.dirname(__file__))
#: By dotted name, what an import that was made ahead of the example has warned its importer of.
_of_early_imports: dict[str, str] = {}


@contextlib.contextmanager
def kept_for_later(step: Import) -> Iterator[None]:
    """Keep the deprecation that an import gives, for the statement that would have made it."""
    show, importer = warnings.showwarning, re.compile("_copyfrom_worker")
    rule = ("always", None, DeprecationWarning, importer, 0)

    def hear(message: Any, category: type[Warning], filename: str, *rest: Any) -> None:
        if filename.startswith(_OURS) and issubclass(category, _CATEGORIES):
            name = ".".join(filter(None, (step.module, step.name)))
            _of_early_imports.setdefault(name, f"{category.__name__}: {message}")
        else:
            show(message, category, filename, *rest)

    names = vars(warnings)
    names["showwarning"] = hear
    names["filters"].insert(0, rule)
    try:
        yield
    finally:
        with contextlib.suppress(ValueError):
            names["filters"].remove(rule)
        if names["showwarning"] is hear:
            names["showwarning"] = show


class Deprecations:
    """Make it before the library's ``setup`` runs, so that each filter after that still holds."""

    def __init__(self, file: str, imported: Iterable[str]) -> None:
        """``imported`` are the modules that the example finds imported, as under doctest."""
        for name in _with_parents(imported):
            _of_early_imports.pop(name, None)
        self._files = file, "<doctest "
        self._heard: list[str] = []
        self._show = warnings.showwarning
        vars(warnings)["showwarning"] = self._hear
        warnings.filterwarnings("default", category=DeprecationWarning)

    def take(self, source: str) -> str:
        """Return the first that was given since the last call, which was for this statement."""
        heard, self._heard = self._heard, []
        for name in _with_parents(_imported_by(source)) if _of_early_imports else ():
            heard.append(_of_early_imports.pop(name, ""))
        return next(filter(None, heard), "")

    def _hear(self, message: Any, category: type[Warning], filename: str, *rest: Any) -> None:
        if not issubclass(category, _CATEGORIES):
            self._show(message, category, filename, *rest)
        elif filename.startswith(self._files) or self._was_called_by_the_example():
            self._heard.append(f"{category.__name__}: {message}")

    def _was_called_by_the_example(self) -> bool:
        """A function that warns without a ``stacklevel`` names itself, and not its caller."""
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("warnings", "_py_warnings"):
            frame = frame.f_back
        caller = frame.f_back.f_code.co_filename if frame.f_back else ""
        return "warn" in frame.f_code.co_names and caller.startswith(self._files)


def _imported_by(source: str) -> Iterator[str]:
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.parse(source).body:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _with_parents(names: Iterable[str]) -> list[str]:
    return [each for name in names for each in accumulate(name.split("."), "{}.{}".format)]
