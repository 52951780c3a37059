"""Note the files that are opened, listed or looked for."""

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
from ..paths import parents_of
from ..protocol.inputs import ABSENT, ENTRIES, FILE, FOLDER, PRESENT, VARIABLES
from . import audit

_STANDARD = dirname(os.__file__) + sep
_UP = sep + os.pardir + sep
_OURS = dirname(dirname(__file__))
#: These are not files, but the machine's state.
_DEVICES = ("/proc", "/sys", "/dev")
#: Bytecode follows from its source, and metadata is noted by the name of its distribution.
_COVERED = (f"{sep}__pycache__{sep}", f".dist-info{sep}", f".egg-info{sep}")
#: These list folders in search of what is then noted by its name.
_FINDERS = ("importlib", "_frozen_importlib", "pkg_resources", "_pytest")
#: Audit events whose first argument is a path, and how much they learn of it.
_EVENTS = {
    "os.listdir": FOLDER,
    "os.scandir": ENTRIES,
    **dict.fromkeys(("os.chdir", "os.mkdir", "os.remove", "os.rename", "os.rmdir"), PRESENT),
}
#: Functions that take no more from a file's status than what kind of file it is.
_ASK_THE_KIND = {
    *("exists", "lexists", "isfile", "isdir", "islink", "realpath", "_joinrealpath", "resolve"),
    *("is_file", "is_dir", "is_symlink"),
}

#: These take only names and kinds from the entries of a folder.
_WALKERS = ("os", "glob", "pathlib")


class FileWatcher:
    def __init__(self, note: Callable[[str], None], ignored: Iterable[str]) -> None:
        self._note = note
        self._ignored: tuple[str, ...] = ()
        self._seen: set[tuple[str, str]] = set()
        self._written: set[str] = set()
        self._watched: tuple[str, ...] = ()
        self._on_use: Callable[[], object] = lambda: None
        for place in (_OURS, *_DEVICES, *filter(None, [sys.pycache_prefix]), *ignored):
            self.ignore(place)
        self._above = {each + sep for place in ignored for each in parents_of(place)}
        audit.listen(_EVENTS, self._on_event)
        audit.listen(["open"], self._on_open)
        audit.listen(["import", "ctypes.dlopen"], self._on_compiled)
        audit.listen(["sqlite3.connect"], self._on_database)
        audit.listen(["ctypes.dlsym"], self._on_symbol)
        self._watch_status()

    def on_use_of(self, folders: Iterable[str], action: Callable[[], object]) -> None:
        """Have the action called before any path in these folders is used."""
        self._watched, self._on_use = tuple(folder + sep for folder in folders), action

    def ignore(self, place: str) -> None:
        self._ignored += (place + sep,)

    def look(self, kind: str, given: Any) -> None:
        """Note a path as it is now."""
        # For a descriptor, or for what is no path, of which the call itself will complain.
        with contextlib.suppress(Exception):
            path = _absolute(given)
            if (kind, path) not in self._seen and self._matters(path):
                self._seen.add((kind, path))
                found = _as_found(kind, path)
                if found not in (PRESENT, ABSENT) or path + sep not in self._above:
                    self._note(found + path)

    def is_ignored(self, given: Any) -> bool:
        """It is quick, for the many paths that importing asks about, and in doubt says no."""
        if type(given) is not str or _UP in given + sep:
            return False
        inside = given + sep
        if inside.startswith(self._watched):
            self._on_use()
        return inside.startswith(self._ignored) or (
            inside.startswith(_STANDARD) and not is_installed(given)
        )

    def _matters(self, path: str) -> bool:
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
            self.look(kind, arguments[0] or os.curdir)

    def _on_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        given, _, flags = arguments
        if str(given).endswith(f"{sep}environ"):  # As in /proc/self.
            self._note(VARIABLES)
        if audit.unwatched.depth or self.is_ignored(given):
            return
        if flags & os.O_EXCL or not flags & (os.O_WRONLY | os.O_TRUNC):
            self.look(FILE, given)
            return
        with contextlib.suppress(Exception):
            if self._matters(path := _absolute(given)):
                self.look(PRESENT, dirname(path))
                if flags & os.O_TRUNC:  # What it reads there from now on is its own.
                    self._written.add(path)

    def _on_database(self, event: str, arguments: tuple[Any, ...]) -> None:
        name = arguments[0]
        if isinstance(name, str) and name.startswith("file:"):
            from urllib.parse import unquote, urlsplit

            name = unquote(urlsplit(name).path)
        self.look(FILE, name)

    def _on_symbol(self, event: str, arguments: tuple[Any, ...]) -> None:
        if arguments[1] in ("getenv", "secure_getenv", "environ"):
            self._note(VARIABLES)

    def _on_compiled(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Compiled code reads variables unseen, so we go by what it could want."""
        module, file = arguments[:2] if event == "import" else ("", arguments[0])
        if not file:
            return
        folders = os.environ.get("LD_LIBRARY_PATH", "") if sep not in fsdecode(file) else ""
        for path in (os.path.join(each, fsdecode(file)) for each in folders.split(os.pathsep)):
            self.look(FILE, path)
            if is_installed(path):
                if package := module.partition(".")[0].strip("_"):
                    self._note(f"{VARIABLES}{package.upper()}_")
            elif not path.startswith(_STANDARD):
                with contextlib.suppress(OSError), open(path, "rb") as compiled:
                    if b"getenv" in compiled.read():
                        self._note(VARIABLES)

    def _watch_status(self) -> None:
        """No audit event tells of these, through which ``os.path`` and ``pathlib`` look."""
        for name in ("stat", "lstat", "access", "readlink"):
            usual = getattr(os, name)
            setattr(os, name, watched := _WatchedFunction(os, usual, self))
            for ability in ("fd", "dir_fd", "follow_symlinks", "effective_ids"):
                if usual in (able := getattr(os, f"supports_{ability}")):
                    able.add(watched)
        for name in _ASK_THE_KIND:  # On Windows some of these are compiled.
            if isinstance(usual := getattr(os.path, name, None), BuiltinFunctionType):
                setattr(os.path, name, _WatchedFunction(os.path, usual, self))
        # Python 3.10's `pathlib` keeps the function that it found.
        if accessor := getattr(sys.modules.get("pathlib"), "_NormalAccessor", None):
            accessor.stat = os.stat


class _WatchedFunction:
    """No ``def``, which would become a method in a class, as a built-in function does not."""

    def __init__(self, module: Any, usual: Any, watcher: FileWatcher) -> None:
        functools.update_wrapper(self, usual)
        self.__module__ = module.__name__  # Where pickle finds it.
        self._usual, self._watcher = usual, watcher
        #: It is given each path first, and may raise.
        self.before: Callable[[Any], None] | None = None

    def __call__(self, path: Any, *arguments: Any, **options: Any) -> Any:
        if audit.unwatched.depth:
            return self._usual(path, *arguments, **options)
        if self.before:
            self.before(path)
        if not self._watcher.is_ignored(path):
            is_brief = "stat" not in self._usual.__name__ or _asks_the_kind(sys._getframe().f_back)
            self._watcher.look(PRESENT if is_brief else FILE, path)
        return self._usual(path, *arguments, **options)

    def __reduce__(self) -> Any:
        return self._usual.__name__

    def __repr__(self) -> str:
        return repr(self._usual)


def _asks_the_kind(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name in ("stat", "lstat"):  # Those of a `Path`.
        frame = frame.f_back
    return frame is not None and frame.f_code.co_name in _ASK_THE_KIND


def _absolute(given: Any) -> str:
    path = fsdecode(given)
    # After a symbolic link, `..` does not lead where it seems to.
    return realpath(path) if os.pardir + sep in path else abspath(path)


def _as_found(kind: str, path: str) -> str:
    try:
        mode = unwatched_stat(path).st_mode
    except OSError:
        return ABSENT
    return kind if (S_ISREG if kind == FILE else S_ISDIR)(mode) else PRESENT
