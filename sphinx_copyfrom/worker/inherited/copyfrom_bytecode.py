"""Keep stale bytecode out of a run, and new bytecode out of the project and the environment.

The processes that an example starts import this file alone, so it needs nothing else of ours.
"""

import os
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import source_from_cache
from os import access, stat  # As they are before a job's use of them is watched.

#: Names the shared folders to the processes that an example starts.
_VARIABLE = "COPYFROM_BYTECODE"
_STANDARD = os.path.dirname(os.__file__) + os.sep

_read, _write = SourceFileLoader.get_data, SourceFileLoader.set_data
#: Where bytecode goes: that of installed packages, and that of other code.
_shared: list[str] = []


def guard() -> None:
    # Nothing public serves. `sys.dont_write_bytecode` and `sys.pycache_prefix` hold for every
    # module, so they would cost installed packages their bytecode, and `--check-hash-based-pycs`
    # does not reach the ordinary kind. A subclass in `sys.path_hooks` would be passed by, since
    # the finders of editable installs name this class themselves.
    SourceFileLoader.get_data = _get_data  # type: ignore[method-assign, assignment]
    SourceFileLoader.set_data = _set_data  # type: ignore[method-assign, assignment]
    if _VARIABLE in os.environ:
        share(*os.environ[_VARIABLE].split("\n"))


def share(for_installed: str, for_others: str) -> None:
    """Keep bytecode in these folders from now on, or every process would compile its own.

    Other code may be private, so its folder should not outlast the build. With none it is not kept.
    """
    _shared[:] = for_installed, for_others
    os.environ[_VARIABLE] = "\n".join(_shared)
    sys.dont_write_bytecode = False


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


def _may_be_edited(source: str) -> bool:
    # Conda and container images lay down bytecode before its source, so ctime would condemn it all.
    return access(source, os.W_OK) if is_installed(source) else not source.startswith(_STANDARD)


def _shared_copy(path: str) -> str:
    """Return where that bytecode is kept, or nothing."""
    is_public = is_installed(path) or path.startswith(_STANDARD)
    folder = _shared[0 if is_public else 1] if _shared else ""
    return folder and f"{folder}{os.sep}bytecode{os.path.splitdrive(os.path.abspath(path))[1]}"


def _get_data(self: SourceFileLoader, path: str) -> bytes:
    try:
        source = source_from_cache(str(path))
        status = os.stat(source)  # This one is watched: the job depends on the source.
        edited = status.st_ctime_ns if _may_be_edited(source) else -1
    except (OSError, ValueError):  # Not bytecode, or bytecode with no source.
        return _read(self, path)
    # Python trusts bytecode whose source has the same size and mtime, so it would run the old
    # code after an edit that keeps both. No edit can keep ctime.
    for copy in filter(None, (_shared_copy(path), path)):
        if access(copy, os.F_OK) and stat(copy).st_ctime_ns > edited:
            return _read(self, copy)
    raise FileNotFoundError(path)


def _set_data(self: SourceFileLoader, path: str, data: bytes, **options: int) -> None:
    if copy := _shared_copy(path):
        _write(self, copy, data, **options)
