"""Note the modules that are imported or looked for."""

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
    """The top-level modules, but for the standard library's."""
    return tuple(_sought)


def is_under_way(frame: FrameType | None) -> bool:
    """Return whether the frame runs for the sake of an import."""
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def surround(context: Callable[[], AbstractContextManager[None]]) -> None:
    """Have each import take place in such a context, while there is only one thread.

    Nothing public tells when an import ends. Unlike a wrapper, its lock adds no frame to the stack.
    """
    names = vars(sys.modules["_frozen_importlib"])
    usual: Any = names.get("_ModuleLockManager", object)  # A Python without it never asks for ours.

    class Lock(usual):  # type: ignore[misc]
        def __enter__(self) -> None:
            super().__enter__()
            self.around = ExitStack()
            if not _thread._count():
                self.around.enter_context(context())

        def __exit__(self, *raised: object) -> None:
            super().__exit__(*raised)
            self.around.close()

    names["_ModuleLockManager"] = Lock


class ImportWatcher:
    """A finder that finds nothing. It also sees failed imports, whose success would matter."""

    def __init__(
        self, note: Callable[[str], None], files: FileWatcher, path: tuple[str, ...]
    ) -> None:
        self._note = note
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
            self._note_package(top)
        # The probe knows of no other folders. What is found in one is noted as it is opened.
        for folder in sys.path if path is None else path:
            if not (folder in self._path or self._files.is_ignored(folder)):
                stem = os.path.join(str(folder), name.rpartition(".")[2])
                for suffix in ("", ".py", "/__init__.py"):
                    self._files.look(PRESENT, stem + suffix)

    def _note_package(self, name: str) -> None:
        """Its name stands for all the files that the probe finds under it."""
        _sought.add(name)
        self._note(name)
        if name == "pkg_resources":  # It reads the metadata of everything, and asks no finder.
            self._note(DISTRIBUTION)
        if spec := PathFinder.find_spec(name, self._path):
            self._files.ignore(next(iter(spec.submodule_search_locations or ()), str(spec.origin)))

    def find_distributions(self, context: Any = None) -> tuple[()]:
        """``importlib.metadata`` asks each finder this."""
        name = getattr(context, "name", None) or ""
        frame: FrameType | None = sys._getframe()
        while frame and not name:
            # The finder is not told that only one group of entry points is wanted.
            if frame.f_code.co_name == "entry_points" and "params" in frame.f_locals:
                self._note(ENTRY_POINTS + str(frame.f_locals["params"].get("group", "")))
                return ()
            frame = frame.f_back
        self._note(DISTRIBUTION + name)
        return ()

    def invalidate_caches(self) -> None:
        pass
