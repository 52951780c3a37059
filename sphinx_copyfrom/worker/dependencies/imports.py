"""Note what is imported or looked for, which is what a result depends on."""

from __future__ import annotations

import contextlib
import os
import sys
import traceback
from collections.abc import Iterator
from typing import Any

from ..inherited.sitecustomize import place_of
from ..protocol.probe import DISTRIBUTION, ENTRY_POINTS
from .children import Children

#: The modules that importing the library alone loads.
base: set[str] = set()
_sought: set[str] = set()


def sought() -> tuple[str, ...]:
    """Top-level modules, the places of those that are off the path, and metadata."""
    return tuple(_sought)


class Witness:
    """A finder that finds nothing. It also sees failed imports, whose success would matter."""

    def __init__(self, scratch_root: str) -> None:
        self._scratch = scratch_root + os.sep
        self._path = list(sys.path)
        self._children = Children()
        sys.meta_path.insert(0, self)

    @contextlib.contextmanager
    def following_children(self, file: str) -> Iterator[None]:
        self._children.begin(file)
        try:
            yield
        finally:
            told = self._children.end()
            places = set(filter(os.path.isabs, told))
            _sought.update(told - places)
            for place in sorted(places):
                self._note_place(place)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or not top.isidentifier() or top == "_copyfrom_worker":
            return
        _sought.add(top)
        if top == "pkg_resources":  # It reads the metadata of everything, and asks no finder.
            _sought.add(DISTRIBUTION)
        if name == top and sys.path != self._path and (place := place_of(name, sys.path)):
            self._note_place(place)

    def find_distributions(self, context: Any = None) -> tuple[()]:
        """``importlib.metadata`` asks each finder this."""
        name = getattr(context, "name", None) or ""
        for frame, _ in () if name else traceback.walk_stack(sys._getframe()):
            # The finder is not told that only one group of entry points is wanted.
            if frame.f_code.co_name == "entry_points" and "params" in frame.f_locals:
                _sought.add(ENTRY_POINTS + str(frame.f_locals["params"].get("group", "")))
                return ()
        _sought.add(DISTRIBUTION + name)
        return ()

    def invalidate_caches(self) -> None:
        pass

    def _note_place(self, place: str) -> None:
        """Keep it, unless it is a package that is noted by name, or is inside one."""
        names = _sought.intersection(part.partition(".")[0] for part in place.split(os.sep))
        homes = [home + os.sep for name in names if (home := place_of(name, self._path))]
        if not (place + os.sep).startswith((self._scratch, *homes)):
            _sought.add(place)
