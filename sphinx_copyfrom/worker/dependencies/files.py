"""Record the files that are opened, listed or looked for."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable
from os import fsdecode, sep
from os import stat as unwatched_stat
from os.path import abspath, dirname, realpath
from stat import S_ISDIR, S_ISREG
from types import BuiltinFunctionType, FrameType
from typing import Any

from ..inherited.copyfrom_bytecode import is_installed
from ..paths import STDLIB_FOLDER, WORKER_FOLDER, parents_of
from ..protocol.inputs import ABSENT, ENTRIES, FILE, FOLDER, PRESENT, VARIABLES
from . import audit

_PARENT_SEGMENT = sep + os.pardir + sep
#: The paths in these folders are the machine's state, and not files.
_DEVICES = ("/proc", "/sys", "/dev")
#: Paths that need no record: bytecode follows from its source, and metadata is recorded under the
#: name of its distribution.
_COVERED = (f"{sep}__pycache__{sep}", f".dist-info{sep}", f".egg-info{sep}")
#: These modules list folders only to find things that are then recorded by name.
_FINDERS = ("importlib", "_frozen_importlib", "pkg_resources", "_pytest")
#: Audit events whose first argument is a path, each with the kind of input that the path is.
_EVENTS = {
    "os.listdir": FOLDER,
    "os.scandir": ENTRIES,
    **dict.fromkeys(("os.chdir", "os.mkdir", "os.remove", "os.rename", "os.rmdir"), PRESENT),
}
#: Functions that use only the file type from the result of ``stat``.
_FILE_TYPE_TESTS = {
    *("exists", "lexists", "isfile", "isdir", "islink", "realpath", "_joinrealpath", "resolve"),
    *("is_file", "is_dir", "is_symlink"),
}

#: These modules use only the names and file types of a folder's entries.
_WALKERS = ("os", "glob", "pathlib")


class FileWatcher:
    """Passes ``record`` the input name of each path that this process uses."""

    def __init__(self, record: Callable[[str], None], ignored: Iterable[str]) -> None:
        self._record = record
        self._ignored: tuple[str, ...] = ()
        self._seen: set[tuple[str, str]] = set()
        self._written: set[str] = set()
        self._watched: tuple[str, ...] = ()
        self._on_use: Callable[[], object] = lambda: None
        for place in (WORKER_FOLDER, *_DEVICES, *filter(None, [sys.pycache_prefix]), *ignored):
            self.ignore(place)
        self._parents_of_ignored = {
            parent + sep for place in ignored for parent in parents_of(place)
        }
        audit.listen(_EVENTS, self._on_event)
        audit.listen(["open"], self._on_open)
        audit.listen(["import", "ctypes.dlopen"], self._on_compiled)
        audit.listen(["sqlite3.connect"], self._on_database)
        audit.listen(["ctypes.dlsym"], self._on_symbol)
        self._wrap_stat_functions()

    def on_use_of(self, folders: Iterable[str], action: Callable[[], object]) -> None:
        """Call the action before any path in these folders is used."""
        self._watched, self._on_use = tuple(folder + sep for folder in folders), action

    def ignore(self, place: str) -> None:
        """Stop recording this file, or the paths in this folder."""
        self._ignored += (place + sep,)

    def forget(self, path: str) -> None:
        """Record the file anew when it is next read."""
        self._seen.discard((FILE, path))

    def record_path(self, kind: str, raw_path: Any) -> None:
        """Record a path as an input of this kind, or as merely present or absent."""
        # Skip a descriptor, or an invalid path, for which the call itself will raise.
        with contextlib.suppress(Exception):
            path = _absolute(raw_path)
            if (kind, path) not in self._seen and self._is_input(path):
                self._seen.add((kind, path))
                found = _input_kind(kind, path)
                if found not in (PRESENT, ABSENT) or path + sep not in self._parents_of_ignored:
                    self._record(found + path)

    def is_ignored(self, raw_path: Any) -> bool:
        """Return whether a path is certain to need no record.

        The test is fast, because importing asks about many paths. In doubt it returns False.
        """
        if type(raw_path) is not str or _PARENT_SEGMENT in raw_path + sep:
            return False
        with_sep = raw_path + sep
        if with_sep.startswith(self._watched):
            self._on_use()
        return with_sep.startswith(self._ignored) or (
            with_sep.startswith(STDLIB_FOLDER) and not is_installed(raw_path)
        )

    def _is_input(self, path: str) -> bool:
        is_covered = any(part in path + sep for part in _COVERED)
        return not (self.is_ignored(path) or is_covered or path in self._written)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self.is_ignored(arguments[0]):
            return
        frame, kind = audit.caller(), _EVENTS[event]
        module = frame.f_globals.get("__name__") if frame else ""
        if kind == ENTRIES and str(module).partition(".")[0] in _WALKERS:
            kind = FOLDER
        if kind == PRESENT or not str(module).startswith(_FINDERS):
            self.record_path(kind, arguments[0] or os.curdir)

    def _on_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        raw_path, _, flags = arguments
        if str(raw_path).endswith(f"{sep}environ"):  # As in /proc/self.
            self._record(VARIABLES)
        if audit.unwatched.depth or self.is_ignored(raw_path):
            return
        if flags & os.O_EXCL or not flags & (os.O_WRONLY | os.O_TRUNC):
            self.record_path(FILE, raw_path)
            return
        with contextlib.suppress(Exception):
            if self._is_input(path := _absolute(raw_path)):
                self.record_path(PRESENT, dirname(path))
                if flags & os.O_TRUNC:  # The job reads only its own data there from now on.
                    self._written.add(path)

    def _on_database(self, event: str, arguments: tuple[Any, ...]) -> None:
        name = arguments[0]
        if isinstance(name, str) and name.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            name = unquote(urlsplit(name).path)
        self.record_path(FILE, name)

    def _on_symbol(self, event: str, arguments: tuple[Any, ...]) -> None:
        if arguments[1] in ("getenv", "secure_getenv", "environ"):
            self._record(VARIABLES)

    def _on_compiled(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record a compiled file that is loaded, and the environment variables that it may read.

        Compiled code reads variables unseen. An installed package is assumed to read the variables
        that start with its name. Other code is assumed to read all of them if it uses ``getenv``.
        """
        module, file = arguments[:2] if event == "import" else ("", arguments[0])
        if not file:
            return
        folders = os.environ.get("LD_LIBRARY_PATH", "") if sep not in fsdecode(file) else ""
        for path in (os.path.join(folder, fsdecode(file)) for folder in folders.split(os.pathsep)):
            self.record_path(FILE, path)
            if is_installed(path):
                if package := module.partition(".")[0].strip("_"):
                    self._record(f"{VARIABLES}{package.upper()}_")
            elif not path.startswith(STDLIB_FOLDER):
                with contextlib.suppress(OSError), open(path, "rb") as compiled:
                    if b"getenv" in compiled.read():
                        self._record(VARIABLES)

    def _wrap_stat_functions(self) -> None:
        """Wrap ``os.stat`` and its relatives, which raise no audit event.

        ``os.path`` and ``pathlib`` look at files through these functions.
        """
        for name in ("stat", "lstat", "access", "readlink"):
            original = getattr(os, name)
            setattr(os, name, watched := _WatchedFunction(os, original, self))
            for feature in ("fd", "dir_fd", "follow_symlinks", "effective_ids"):
                if original in (supporting := getattr(os, f"supports_{feature}")):
                    supporting.add(watched)
        for name in _FILE_TYPE_TESTS:  # On Windows some of these are compiled.
            if isinstance(original := getattr(os.path, name, None), BuiltinFunctionType):
                setattr(os.path, name, _WatchedFunction(os.path, original, self))
        # Python 3.10's `pathlib` keeps the function that it found.
        if accessor := getattr(sys.modules.get("pathlib"), "_NormalAccessor", None):
            accessor.stat = os.stat


class _WatchedFunction:
    """Wraps a built-in function, and records the path that it is called with.

    A ``def`` would become a method when stored in a class, which a built-in function does not.
    """

    def __init__(self, module: Any, original: Any, watcher: FileWatcher) -> None:
        functools.update_wrapper(self, original)
        self.__module__ = module.__name__  # Where pickle finds it.
        self._original, self._watcher = original, watcher
        #: A hook that is called with each path first, and may raise.
        self.before: Callable[[Any], None] | None = None

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        if audit.unwatched.depth:
            return self._original(path, *arguments, **options)
        if self.before:
            self.before(path)
        if not self._watcher.is_ignored(path):
            needs_only_type = "stat" not in self._original.__name__ or _is_file_type_test(
                sys._getframe().f_back
            )
            self._watcher.record_path(PRESENT if needs_only_type else FILE, path)
        return self._original(path, *arguments, **options)

    def __reduce__(self) -> Any:
        return self._original.__name__

    def __repr__(self) -> str:
        return repr(self._original)


def _is_file_type_test(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name in ("stat", "lstat"):  # Skip the methods of `Path`.
        frame = frame.f_back
    return frame is not None and frame.f_code.co_name in _FILE_TYPE_TESTS


def _absolute(raw_path: Any) -> str:
    path = fsdecode(raw_path)
    # After a symbolic link, `..` does not lead where it seems to.
    return realpath(path) if os.pardir + sep in path else abspath(path)


def _input_kind(kind: str, path: str) -> str:
    """Return ``kind`` if the path has the matching file type, else ``PRESENT`` or ``ABSENT``."""
    try:
        mode = unwatched_stat(path).st_mode
    except OSError:
        return ABSENT
    has_expected_type = S_ISREG(mode) if kind == FILE else S_ISDIR(mode)
    return kind if has_expected_type else PRESENT
