"""Record the modules that are imported or looked for."""

from __future__ import annotations

import _thread
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from importlib.machinery import PathFinder
from types import FrameType
from typing import Any

from ..protocol.inputs import DISTRIBUTION, ENTRY_POINTS, PRESENT
from .files import FileWatcher

#: The modules that importing the library alone loads.
base: set[str] = set()
_sought: set[str] = set()


def sought() -> tuple[str, ...]:
    """Return the top-level modules that were looked for, except those of the standard library."""
    return tuple(_sought)


def is_importing(frame: FrameType | None) -> bool:
    """Return whether the frame runs as part of an import."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def surround(context: Callable[[str], AbstractContextManager[None]]) -> None:
    """Run each later import inside ``context(module)``, as long as there is only one thread.

    No public API signals the end of an import, so this replaces importlib's module lock. Unlike a
    wrapper function, the lock adds no frame to the stack.
    """
    _contexts.append(context)
    _importlib["_ModuleLockManager"] = _SurroundingLock


_contexts: list[Callable[[str], AbstractContextManager[None]]] = []
_importlib = vars(sys.modules["_frozen_importlib"])
# A Python that lacks this class never uses the replacement.
_ModuleLock: Any = _importlib.get("_ModuleLockManager", object)


class _SurroundingLock(_ModuleLock):  # type: ignore[misc]
    def __init__(self, module: str) -> None:
        super().__init__(module)
        self._module, self._entered = module, ExitStack()

    def __enter__(self) -> None:
        super().__enter__()
        for context in () if _thread._count() else _contexts:
            self._entered.enter_context(context(self._module))

    def __exit__(self, *raised: object) -> None:
        super().__exit__(*raised)
        self._entered.close()


class ImportWatcher:
    """A meta path finder that finds nothing, and records each module that is looked for.

    Failed imports count too, because installing the module later could change the result.
    """

    def __init__(
        self, record: Callable[[str], None], files: FileWatcher, path: tuple[str, ...]
    ) -> None:
        self._record = record
        self._files = files
        self._path = path
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Iterable[str] | None = None, target: object = None
    ) -> None:
        top = name.partition(".")[0]
        if not top.isidentifier() or top == "_copyfrom_worker":
            return
        if top not in sys.stdlib_module_names and top not in _sought:
            self._record_package(top)
        # The probe searches only the initial path, so look-ups in other folders are recorded as
        # files. A module that is found there is recorded when it is opened.
        for folder in sys.path if path is None else path:
            if not (folder in self._path or self._files.is_ignored(folder)):
                stem = os.path.join(str(folder), name.rpartition(".")[2])
                for suffix in ("", ".py", "/__init__.py"):
                    self._files.record_path(PRESENT, stem + suffix)

    def _record_package(self, name: str) -> None:
        """Record a top-level name, which stands for all the files that the probe finds for it."""
        _sought.add(name)
        self._record(name)
        # pkg_resources reads the metadata of every distribution without asking a finder.
        if name == "pkg_resources":
            self._record(DISTRIBUTION)
        if spec := PathFinder.find_spec(name, self._path):
            self._files.ignore(next(iter(spec.submodule_search_locations or ()), str(spec.origin)))

    def find_distributions(self, context: Any = None) -> tuple[()]:
        """Record which metadata is wanted. ``importlib.metadata`` calls this on each finder."""
        name = getattr(context, "name", None) or ""
        frame: FrameType | None = sys._getframe()
        while frame and not name:
            # The finder is not told that only one group of entry points is wanted.
            if frame.f_code.co_name == "entry_points" and "params" in frame.f_locals:
                self._record(ENTRY_POINTS + str(frame.f_locals["params"].get("group", "")))
                return ()
            frame = frame.f_back
        self._record(DISTRIBUTION + name)
        return ()

    def invalidate_caches(self) -> None:
        pass
