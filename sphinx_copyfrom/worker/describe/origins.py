"""Find the file and lines where an object and its docstring are written."""

from __future__ import annotations

import functools
import inspect
import linecache
import os
import re
import sys
from typing import Any

#: How many source lines one line of a docstring may take, when backslashes join them.
_LOOK_AHEAD = 12
_QUOTES = ('"""', "'''")


def unwrap(target: Any) -> Any:
    """The function behind a property, a method or decorators."""
    if isinstance(target, property):
        target = target.fget
    elif isinstance(target, functools.cached_property):
        target = target.func
    try:
        return inspect.unwrap(target.__func__ if inspect.ismethod(target) else target)
    except ValueError:
        return target


@functools.cache
def _prompts(path: str) -> bytes:
    """A file's prompt lines, which are enough to search and far less to search through."""
    try:
        with open(path, "rb") as file:
            return b"\n".join(re.findall(rb">>> .*", file.read()))
    except OSError:
        return b""


@functools.lru_cache(maxsize=8)
def _class_lines(path: str) -> dict[str, int]:
    lines = enumerate(linecache.getlines(path), 1)
    found = ((re.match(r"\s*class (\w+)", line), n) for n, line in lines if "class " in line)
    return {match[1]: number for match, number in found if match}


class Finder:
    """Gives paths from the package's name down, which are the same on every machine."""

    def __init__(self, library: str) -> None:
        self._library = library
        folders = vars(sys.modules[library]).get("__path__", [])
        self._roots = [*map(os.path.dirname, folders), *sorted(sys.path, key=len, reverse=True)]
        self._paths: dict[str, str] = {}
        self._holders: list[str] | None = None

    def _relative(self, path: str) -> str:
        root = next((root for root in self._roots if path.startswith(root + os.sep)), None)
        short = path[len(root) + 1 :] if root else os.path.basename(path)
        short = short.replace(os.sep, "/")
        self._paths[short] = path
        return short

    def definition(self, target: Any, home: Any) -> tuple[str, int]:
        target = unwrap(target)
        if inspect.isfunction(target) and os.path.isfile(target.__code__.co_filename):
            return self._relative(target.__code__.co_filename), target.__code__.co_firstlineno
        path = getattr(home, "__file__", None)
        if not isinstance(path, str):
            return "", 0
        if inspect.isclass(target) and path.endswith(".py"):
            return self._relative(path), _class_lines(path).get(target.__name__, 0)
        return self._relative(path), int(inspect.ismodule(target))

    def docstring(self, doc: str, file: str, line: int) -> dict[str, Any]:
        """Where the docstring stands, as ``(docstring line, file line)`` wherever they shift."""
        lines = [line.strip() for line in doc.split("\n")]
        if not doc:
            return {}
        if file.endswith(".py") and line:
            shifts = _align(lines, self._paths[file], line - 1)
            if shifts:
                return {"shifts": shifts}
        # Compiled and generated functions often get their docstrings from another file.
        telling = max((line for line in lines if line.startswith(">>> ")), key=len, default="")
        holders = self._files_with_examples() if telling else []
        for path in holders:
            if telling.encode(errors="replace") in _prompts(path) and (
                shifts := _align(lines, path, 0)
            ):
                holders.insert(0, holders.pop(holders.index(path)))
                file, line = self._relative(path), shifts[0][1]
                return {"file": file, "line": line, "shifts": shifts}
        return {}

    def _files_with_examples(self) -> list[str]:
        if self._holders is None:
            modules = [m for n, m in list(sys.modules.items()) if n.startswith(self._library)]
            files = {str(getattr(module, "__dict__", {}).get("__file__")) for module in modules}
            self._holders = [f for f in sorted(files) if f.endswith(".py") and _prompts(f)]
        return self._holders


def _is_written(line: str, source: str) -> bool:
    """Whether a line of source is this line of a docstring, and not code that only holds it."""
    before, found, after = source.strip().partition(line)
    starts = before in ("", '"', "'") or before.rstrip().endswith(_QUOTES)
    return bool(found) and starts and (not after or after.lstrip().startswith((*_QUOTES, "\\")))


def _align(lines: list[str], path: str, start: int) -> list[tuple[int, int]]:
    source = linecache.getlines(path)
    wanted = [(index, line) for index, line in enumerate(lines) if line]
    # The first line may be written otherwise than it reads, so the second can also mark the start.
    starts = (
        max(start, n - index)
        for index, line in wanted[:2]
        for n in range(start, len(source))
        if line[:40] in source[n]
    )
    for _, position in zip(range(20), starts, strict=False):
        shifts: list[tuple[int, int]] = []
        missed = gap = 0
        for index, line in wanted:
            # Lines that are not found were either escaped in the source or filled in later.
            window = range(position, min(position + _LOOK_AHEAD + min(gap, 200), len(source)))
            found = next((n for n in window if _is_written(line, source[n])), None)
            if found is None:
                missed, gap = missed + 1, gap + 1
                continue
            if not shifts or found + 1 - index != shifts[-1][1] - shifts[-1][0]:
                shifts.append((index, found + 1))
            position, gap = found + 1, 0
        if shifts and missed <= len(wanted) * 2 // 3:
            return shifts
    return []
