"""Keep stale bytecode out of a run, and new bytecode out of a checkout.

The processes that an example starts import this file alone, so it needs nothing else of ours.
"""

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_from_cache
from os import access, stat  # As they are before a job's use of them is watched.

#: Names the shared folder to the processes that an example starts.
_VARIABLE = "COPYFROM_BYTECODE"
_STANDARD = os.path.dirname(os.__file__) + os.sep

_read, _write = SourceFileLoader.get_data, SourceFileLoader.set_data
_may_write = not sys.dont_write_bytecode
_shared = ""


def guard() -> None:
    # Nothing public serves. `sys.dont_write_bytecode` and `sys.pycache_prefix` hold for every
    # module, so they would cost installed packages their bytecode, and `--check-hash-based-pycs`
    # does not reach the ordinary kind. A subclass in `sys.path_hooks` would be passed by, since
    # the finders of editable installs name this class themselves.
    SourceFileLoader.get_data = _get_data  # type: ignore[method-assign, assignment]
    SourceFileLoader.set_data = _set_data  # type: ignore[method-assign, assignment]
    if _VARIABLE in os.environ:
        share(os.environ[_VARIABLE])


def share(folder: str) -> None:
    """From now on keep here what may not go beside its source, or every fork would compile it."""
    global _shared
    _shared = os.environ[_VARIABLE] = folder
    sys.dont_write_bytecode = False


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def _may_be_edited(source: str) -> bool:
    # Conda and container images lay down bytecode before its source, so ctime would condemn it all.
    return access(source, os.W_OK) if is_installed(source) else not source.startswith(_STANDARD)


def _shared_copy(path: str) -> str:
    return _shared + os.path.abspath(path)


def _get_data(self: SourceFileLoader, path: str) -> bytes:
    try:
        source = source_from_cache(str(path))
        status = os.stat(source)  # This one is watched: the job depends on the source.
        edited = status.st_ctime_ns if _may_be_edited(source) else -1
    except (OSError, ValueError):  # Not bytecode, or bytecode with no source.
        return _read(self, path)
    # Python trusts bytecode whose source has the same size and mtime, so it would run the old
    # code after an edit that keeps both. No edit can keep ctime.
    for copy in (_shared_copy(path), path) if _shared else (path,):
        if access(copy, os.F_OK) and stat(copy).st_ctime_ns > edited:
            return _read(self, copy)
    raise FileNotFoundError(path)


def _set_data(self: SourceFileLoader, path: str, data: bytes, **options: int) -> None:
    # What is installed may gain bytecode, for speed. A checkout is left as it was.
    if _may_write and (is_installed(path) or path.startswith(_STANDARD)):
        _write(self, path, data, **options)
    elif _shared and not path.startswith(os.path.dirname(_shared)):
        _write(self, _shared_copy(path), data, **options)
