"""Note what is imported, which is what a result depends on, and keep stale bytecode out."""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_from_cache
from typing import Any

_sought: set[str] = set()
_path_at_start: list[str] = []
#: The modules that importing the library alone loads.
base: set[str] = set()


class _Witness:
    """A finder that finds nothing. It also sees failed imports, whose success would matter."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        top = name.partition(".")[0]
        if top not in sys.stdlib_module_names and top.isidentifier() and top != __package__:
            _sought.add(top)


def install() -> None:
    _path_at_start[:] = sys.path
    sys.meta_path.insert(0, _Witness)
    read, write = SourceFileLoader.get_data, SourceFileLoader.set_data

    def get_data(self: SourceFileLoader, path: str) -> bytes:
        # Python trusts bytecode whose source has the same size and mtime, so it would run the
        # old code after an edit that keeps both. No edit can keep ctime.
        if _is_older_than_source(path):
            raise FileNotFoundError(path)
        return read(self, path)

    def set_data(self: SourceFileLoader, path: str, *args: Any, **kwargs: Any) -> None:
        # Installed packages may gain bytecode, for speed. A checkout is left as it was.
        if "site-packages" in path:
            write(self, path, *args, **kwargs)

    # Nothing public serves. `sys.dont_write_bytecode` and `sys.pycache_prefix` hold for every
    # module, so they would cost installed packages their bytecode, and `--check-hash-based-pycs`
    # does not reach the ordinary kind. A subclass in `sys.path_hooks` would be passed by, since
    # the finders of editable installs name this class themselves.
    SourceFileLoader.get_data = get_data  # type: ignore[method-assign, assignment]
    SourceFileLoader.set_data = set_data  # type: ignore[method-assign]


def _is_older_than_source(path: str) -> bool:
    try:
        return os.stat(path).st_ctime_ns <= os.stat(source_from_cache(str(path))).st_ctime_ns
    except (OSError, ValueError):  # Not bytecode, or bytecode with no source.
        return False


def mark_base() -> None:
    base.update(sys.modules)


def sought() -> list[str]:
    return list(_sought)


def found_off_the_path(scratch: str) -> list[str]:
    """Packages that were found only because the code that ran added to ``sys.path``."""
    added = {os.path.abspath(entry) for entry in sys.path if entry not in _path_at_start}
    if not added:
        return []
    places = []
    for name in _sought:
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if isinstance(file, str):
            folder, stem = os.path.split(os.path.abspath(file))
            places.append(folder if stem.startswith("__init__.") else os.path.join(folder, stem))
    # What a package vendors inside itself is covered by that package's own fingerprint.
    covered = tuple(place + os.sep for place in (scratch, *places))
    return [p for p in places if os.path.dirname(p) in added and not p.startswith(covered)]
