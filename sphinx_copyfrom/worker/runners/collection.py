"""Have the project's pytest collect some files, and keep what it makes of each."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from ..protocol.run import PytestFile
from . import compat, session
from .doctest_items import SPARE, Doctests


@dataclass
class Collected:
    """What pytest has made of one file."""

    path: Path
    #: Whether the project's settings leave the file out.
    is_ignored: bool = True
    error: BaseException | None = None
    #: All the items of the file, and those of them that are still selected in the end.
    items: list[Any] = field(default_factory=list)
    sybil_items: list[Any] = field(default_factory=list)
    doctests: Doctests | None = None


_collected: dict[tuple[str, str], Collected] = {}


def collected(file: PytestFile) -> Collected:
    """Return what pytest makes of the file. It is collected now, unless a parent has done so."""
    if (file.page, file.module) not in _collected:
        if file.module:
            importlib.import_module(file.module)
        collect([file])
    return _collected[file.page, file.module]


def collect(files: Sequence[PytestFile]) -> list[Path]:
    """Collect the pages and the imported modules among these files, and return their paths.

    Call this only once in a process and its forks. A second collection would lose fixtures.
    """
    running, by_path = session.current(), dict[Path, Collected]()
    starts, modules = set(), {}
    for file in files:
        if not file.page and file.module not in sys.modules:
            continue
        module = _module_of(file) if file.module else None
        path = Path(file.session.root, str(module.__file__) if module else file.page)
        _collected[file.page, file.module] = by_path.setdefault(path, Collected(path))
        starts.add(_start_of(path, module, running.config))
        modules[path] = module
    outermost = [start for start in sorted(starts) if starts.isdisjoint(start.parents)]
    running.config.pluginmanager.register(_CollectionPlugin(by_path, running))
    selected = set()
    try:
        with _with_spare_doctests([module for module in modules.values() if module]):
            selected = set(running.perform_collect(list(map(str, outermost))))
    except BaseException as error:
        for found in by_path.values():
            found.error = found.error or error
    for path, found in by_path.items():
        found.sybil_items = [item for item in found.items if compat.is_sybil_item(item)]
        doctest_items = [item for item in found.items if isinstance(item, pytest.DoctestItem)]
        found.doctests = Doctests(doctest_items, selected, modules[path])
        if found.sybil_items and selected.isdisjoint(found.sybil_items):
            found.is_ignored = True
    return list(by_path)


def _module_of(file: PytestFile) -> ModuleType:
    """Return the file's module, or its package if it is compiled and so no file for pytest."""
    module = sys.modules[file.module]
    is_compiled = not str(module.__file__).endswith(".py") and "." in file.module
    return sys.modules[file.module.rpartition(".")[0]] if is_compiled else module


def _start_of(path: Path, module: ModuleType | None, config: pytest.Config) -> Path:
    """Return the folder from which pytest is to search for a file.

    Pytest would collect a file that is named on its command line whatever its settings say.
    """
    root = config.rootpath
    named = [found for pattern in config.getini("testpaths") for found in _glob(root, pattern)]
    if start := next((place for place in (path, *path.parents) if place in named), None):
        return start
    if module:
        depth = module.__name__.count(".") + (path.name == "__init__.py")
        return path.parents[max(0, depth - 1)]
    return root / path.relative_to(root).parts[0] if path.parent != root else root


def _glob(root: Path, pattern: str) -> list[Path]:
    try:
        return list(root.glob(pattern))
    except (ValueError, IndexError, NotImplementedError):  # The root itself, or an absolute path.
        return [root / pattern]


@contextlib.contextmanager
def _with_spare_doctests(modules: list[ModuleType]) -> Iterator[None]:
    """Give each module a spare doctest in this context, so that pytest makes at least one item.

    Doctest finds no docstring of a compiled or wrapped object, but its examples need fixtures too.
    """
    spare = {SPARE: ">>> pass"}
    for module in modules:
        vars(module).setdefault("__test__", spare)
    try:
        yield
    finally:
        for module in modules:
            if vars(module).get("__test__") is spare:
                del vars(module)["__test__"]


class _CollectionPlugin:
    """Limits pytest's search to some files, and records what becomes of each."""

    def __init__(self, files: dict[Path, Collected], running: pytest.Session) -> None:
        self._files, self._session = files, running
        self._wanted = {place for path in files for place in (path, *path.parents)}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path in self._wanted else True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collect_file(self, file_path: Path, parent: Any) -> Generator[None, Any, None]:
        outcome = yield
        if (found := self._files.get(file_path)) and not outcome.excinfo:
            found.is_ignored = not outcome.get_result() and self._takes_others(file_path, parent)

    def _takes_others(self, path: Path, parent: Any) -> bool:
        """Return whether pytest would take another file of this kind, so that this is excluded."""
        name = f"any_other_file{path.suffix}"
        with contextlib.suppress(Exception):
            return any(
                parent.ihook.pytest_collect_file(file_path=folder / name, parent=parent)
                for folder in (path.parent, self._session.config.rootpath)
            )
        return False

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        if not outcome.excinfo and (report := outcome.get_result()).skipped:
            reason = report.longrepr[-1].removeprefix("Skipped: ")
            self._fail(collector, pytest.skip.Exception(reason))

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        self._fail(node, call.excinfo.value)

    def _fail(self, node: Any, error: BaseException) -> None:
        for path, found in self._files.items():
            if node.path in (path, *path.parents):
                found.error = found.error or error

    def pytest_itemcollected(self, item: Any) -> None:
        if found := self._files.get(item.path):
            found.items.append(item)
