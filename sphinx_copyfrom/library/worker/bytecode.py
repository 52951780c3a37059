"""Keep stale bytecode out of a run, and new bytecode out of a checkout."""

from __future__ import annotations

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_from_cache
from typing import Any

from .places import is_installed

_read, _write = SourceFileLoader.get_data, SourceFileLoader.set_data
_may_write = not sys.dont_write_bytecode
_shared = ""


def guard() -> None:
    # Nothing public serves. `sys.dont_write_bytecode` and `sys.pycache_prefix` hold for every
    # module, so they would cost installed packages their bytecode, and `--check-hash-based-pycs`
    # does not reach the ordinary kind. A subclass in `sys.path_hooks` would be passed by, since
    # the finders of editable installs name this class themselves.
    SourceFileLoader.get_data = _get_data  # type: ignore[method-assign, assignment]
    SourceFileLoader.set_data = _set_data  # type: ignore[method-assign]


def share(folder: str) -> None:
    """From now on keep here what may not go beside its source, or every fork would compile it."""
    global _shared
    _shared, sys.dont_write_bytecode = folder, False


def _shared_copy(path: str) -> str:
    return _shared + os.path.abspath(path)


def _get_data(self: SourceFileLoader, path: str) -> bytes:
    try:
        edited = os.stat(source_from_cache(str(path))).st_ctime_ns
    except (OSError, ValueError):  # Not bytecode, or bytecode with no source.
        return _read(self, path)
    # Python trusts bytecode whose source has the same size and mtime, so it would run the old
    # code after an edit that keeps both. No edit can keep ctime.
    for copy in (_shared_copy(path), path) if _shared else (path,):
        if os.path.exists(copy) and os.stat(copy).st_ctime_ns > edited:
            return _read(self, copy)
    raise FileNotFoundError(path)


def _set_data(self: SourceFileLoader, path: str, *args: Any, **kwargs: Any) -> None:
    # Installed packages may gain bytecode, for speed. A checkout is left as it was.
    if _may_write and is_installed(path):
        _write(self, path, *args, **kwargs)
    elif _shared and not path.startswith(os.path.dirname(_shared)):
        _write(self, _shared_copy(path), *args, **kwargs)
