"""Keep stale bytecode out of a run, and new bytecode out of the project and the environment.

The processes that an example starts import this file alone, so it imports no other worker module.
"""

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_from_cache
from os import access, stat  # The originals, bound before the worker wraps them.

#: The variable that passes the shared folders to the processes that an example starts.
_VARIABLE = "COPYFROM_BYTECODE"
_STDLIB_FOLDER = os.path.dirname(os.__file__) + os.sep

_read, _write = SourceFileLoader.get_data, SourceFileLoader.set_data
#: The two bytecode folders: one for installed packages, and one for other code.
_shared_folders: list[str] = []


def guard() -> None:
    """Patch the source loader to reject stale bytecode, and to write only to the shared folders."""
    # No public API does this. `sys.dont_write_bytecode` and `sys.pycache_prefix` apply to every
    # module, so installed packages would lose their bytecode, and `--check-hash-based-pycs` does
    # not affect timestamp-based bytecode. A subclass in `sys.path_hooks` would be bypassed, because
    # the finders of editable installs name this class directly.
    SourceFileLoader.get_data = _get_data  # type: ignore[method-assign, assignment]
    SourceFileLoader.set_data = _set_data  # type: ignore[method-assign, assignment]
    if _VARIABLE in os.environ:
        share(*os.environ[_VARIABLE].split("\n"))


def share(for_installed: str, for_others: str) -> None:
    """Store bytecode in these folders from now on, so that not every process has to compile.

    Code that is not installed may be private, so ``for_others`` should not outlast the build. If
    ``for_others`` is empty, the bytecode of such code is not stored.
    """
    _shared_folders[:] = for_installed, for_others
    os.environ[_VARIABLE] = "\n".join(_shared_folders)
    sys.dont_write_bytecode = False


def is_installed(path: str) -> bool:
    """Return whether the path is in a folder of installed packages."""
    return "site-packages" in path or "dist-packages" in path


def _may_be_edited(source: str) -> bool:
    # Conda and container images write bytecode before its source, so by ctime it would all look
    # stale. A read-only installed file is therefore trusted.
    return (
        access(source, os.W_OK) if is_installed(source) else not source.startswith(_STDLIB_FOLDER)
    )


def _shared_copy(path: str) -> str:
    """Return the path of a bytecode file in the shared folders, or "" if it is not stored."""
    is_public = is_installed(path) or path.startswith(_STDLIB_FOLDER)
    folder = _shared_folders[0 if is_public else 1] if _shared_folders else ""
    if not folder:
        return ""
    return f"{folder}{os.sep}bytecode{os.path.splitdrive(os.path.abspath(path))[1]}"


def _get_data(self: SourceFileLoader, path: str) -> bytes:
    try:
        source = source_from_cache(str(path))
        status = os.stat(source)  # The wrapped `stat`, since the job depends on the source.
        edited = status.st_ctime_ns if _may_be_edited(source) else -1
    except (OSError, ValueError):  # Not bytecode, or bytecode with no source.
        return _read(self, path)
    # Python trusts bytecode whose source has the same size and mtime, so it would run the old code
    # after an edit that preserves both. No edit can preserve ctime.
    for copy in filter(None, (_shared_copy(path), path)):
        if access(copy, os.F_OK) and stat(copy).st_ctime_ns > edited:
            return _read(self, copy)
    raise FileNotFoundError(path)


def _set_data(self: SourceFileLoader, path: str, data: bytes, **options: int) -> None:
    if copy := _shared_copy(path):
        _write(self, copy, data, **options)
