"""Compute digests of the variables and files that jobs read. This needs no worker process."""

from __future__ import annotations

import contextlib
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from ...core.codec import digest
from ...core.trees import project_of
from ...worker.dependencies.hashing import File, Hasher, chunks, digest_of
from ...worker.protocol import inputs
from ...worker.protocol.inputs import ABSENT, ENTRIES, FILE, FOLDER, PRESENT, UNKNOWN
from ...worker.protocol.probe import Surveyed
from ..interpreter import Interpreter

_OF_VARIABLES = (inputs.VARIABLE, inputs.VARIABLES, inputs.VARIABLE_NAMES)
_OF_PATHS = (FILE, FOLDER, ENTRIES, PRESENT, ABSENT)
#: The prefixes of the inputs whose digests this module computes.
INPUT_PREFIXES = (*_OF_VARIABLES, *_OF_PATHS, UNKNOWN)
#: The interpreter, the C library and common runtimes read variables with these prefixes, and those
#: reads cannot be traced.
_ALWAYS_READ = (
    *("PYTHON", "TZ", "LANG", "LC_", "LD_", "DYLD_"),
    *("OMP_", "MKL_", "OPENBLAS_", "NPY_", "CUDA_", "FLAGS_"),
)
#: This character encloses the name of a root, since no path or variable can hold it.
_MARK = "\0"


class Roots:
    """Spells paths so that they stay the same when a project or an environment moves.

    A root is a folder that a CI service may put elsewhere on each run.
    """

    def __init__(self, site: str, survey: Surveyed) -> None:
        library = os.path.dirname(survey.place) or site
        self._folders = {
            "library": library,
            "site": site,
            "project": _enclosing_project(site),
            "checkout": _enclosing_project(library),
            "environment": survey.prefix,
            # Packages that are installed in the account's home stay there when HOME is changed.
            "account": _home_of_account(),
            "home": os.path.expanduser("~"),
        }
        self._names: dict[str, str] = {}
        for name, folder in self._folders.items():
            for spelling in (folder, os.path.realpath(folder)):
                if spelling != os.path.dirname(spelling):
                    self._names.setdefault(spelling, name)
        longest_first = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w./\\\0-])({longest_first})(?![\w.-])")

    def portable(self, text: str) -> str:
        """Return the text with the path of each root replaced by the root's name."""
        return self._pattern.sub(lambda found: _MARK + self._names[found[1]] + _MARK, text)

    def local(self, text: str) -> str:
        """Return the text with the name of each root replaced by its path on this machine."""
        pieces = text.split(_MARK)
        pieces[1::2] = [self._folders[name] for name in pieces[1::2]]
        return "".join(pieces)

    def lie_below(self, path: str) -> bool:
        """Return whether some root lies below the path."""
        return any(folder.startswith(path + os.sep) for folder in self._names)


def _home_of_account() -> str:
    with contextlib.suppress(ImportError, KeyError):  # On Windows, and in some containers.
        import pwd

        return pwd.getpwuid(os.getuid()).pw_dir
    return os.sep


def _enclosing_project(folder: str) -> str:
    """Return the project that holds a folder, or the parent folder if there is no sign of one."""
    found = str(project_of(Path(folder)))
    return os.path.dirname(folder) if found == folder else found


class InputDigests:
    """Computes the digests of environment variables, files and folders."""

    def __init__(self, interpreter: Interpreter, roots: Roots, hasher: Hasher) -> None:
        self._variables = interpreter.variables
        self._began = interpreter.since
        self._roots = roots
        self._hasher = hasher

    def portable(self, name: str) -> str:
        """Return the cache's name for an input, or "" for a folder that merely leads to a root."""
        if name.startswith(PRESENT) and self._roots.lie_below(name.removeprefix(PRESENT)):
            return ""
        return self._roots.portable(name) if name.startswith(_OF_PATHS) else name

    def of_every_job(self, path: Iterable[str]) -> str:
        """Return a digest of ``sys.path`` and of the variables that any job may read."""
        # `python -m sphinx` adds the folder that it was started in, which may be below no root.
        entries = ["" if folder == os.getcwd() else self._roots.portable(folder) for folder in path]
        return digest(entries, [self.digest(inputs.VARIABLES + prefix) for prefix in _ALWAYS_READ])

    def digest(self, name: str) -> str:
        """Return the digest of an input, or ``UNKNOWN`` if a job may have seen another value."""
        kind, colon, rest = name.partition(":")
        if name.startswith(_OF_VARIABLES):
            return self._of_variables(kind + colon, rest)
        return UNKNOWN if name == UNKNOWN else self._of_path(kind + colon, self._roots.local(rest))

    def may_hold_a_secret(self, name: str, module_folders: Iterable[str]) -> bool:
        """Return whether the input is a variable that is set, a file, or a lone module."""
        if name.startswith(inputs.VARIABLE):
            return name.removeprefix(inputs.VARIABLE) in self._variables
        return name.startswith(inputs.VARIABLES) or bool(self._file_of(name, module_folders))

    def content(self, name: str, module_folders: Iterable[str]) -> str:
        """Return a digest of an input that may hold a secret. The cache never stores it."""
        if file := self._file_of(name, module_folders):
            return content_key(file)
        return self.digest(name) if name.startswith(INPUT_PREFIXES) else ""

    def _file_of(self, name: str, module_folders: Iterable[str]) -> str:
        if name.startswith(FILE):
            return self._roots.local(name.removeprefix(FILE))
        files = (os.path.join(folder, f"{name}.py") for folder in module_folders)
        return next(filter(os.path.isfile, files), "") if name.isidentifier() else ""

    def _of_variables(self, kind: str, text: str) -> str:
        if kind == inputs.VARIABLE:
            key = text.upper() if os.name == "nt" else text
            names = [key] if key in self._variables else []
        else:
            matching = (name for name in self._variables if name.startswith(text))
            names = sorted(
                name
                for name in matching
                if not (inputs.is_volatile_variable(name) or inputs.is_ours(name))
            )
        if kind == inputs.VARIABLE_NAMES:
            return digest(names)
        return digest([(name, self._roots.portable(self._variables[name])) for name in names])

    def _of_path(self, kind: str, path: str) -> str:
        link = os.path.islink(path) and self._roots.portable(os.readlink(path))
        try:
            status = os.stat(path)
            names = os.listdir(path) if kind in (FOLDER, ENTRIES) else []
        except OSError:
            return digest(link) if kind == ABSENT else UNKNOWN
        if kind == ABSENT or (kind != PRESENT and status.st_ctime_ns >= self._began):
            return UNKNOWN
        is_read = kind == FILE and stat.S_ISREG(status.st_mode)
        describe = _size_and_mode if kind == ENTRIES else os.path.isdir
        return digest(
            (link, status.st_mode),
            self._hasher.digest([File("", path, status)] if is_read else []),
            [
                (name, describe(os.path.join(path, name)))
                for name in sorted(names)
                if name != "__pycache__"
            ],
        )


def content_key(path: str) -> str:
    """Return a digest of a file's first megabyte, which is not the digest that the cache keeps."""
    return digest_of(b"seal" + next(chunks(path), b""))


def _size_and_mode(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return 0 if stat.S_ISDIR(status.st_mode) else status.st_size, status.st_mode
