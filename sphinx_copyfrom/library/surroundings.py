"""Digests of the variables and files that jobs read. No process is needed for them."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable

from ..core.codec import digest
from ..worker.dependencies.hashing import File, Hasher, chunks, digest_of
from ..worker.protocol import inputs
from ..worker.protocol.inputs import ABSENT, ENTRIES, FILE, FOLDER, PRESENT, UNKNOWN
from .interpreter import Interpreter
from .roots import Roots

_OF_VARIABLES = (inputs.VARIABLE, inputs.VARIABLES, inputs.VARIABLE_NAMES)
_OF_PATHS = (FILE, FOLDER, ENTRIES, PRESENT, ABSENT)
#: The inputs that are answered here.
KINDS = (*_OF_VARIABLES, *_OF_PATHS, UNKNOWN)
#: The interpreter, the C library and common runtimes read variables that begin so, unseen.
_ALWAYS_READ = (
    *("PYTHON", "TZ", "LANG", "LC_", "LD_", "DYLD_"),
    *("OMP_", "MKL_", "OPENBLAS_", "NPY_", "CUDA_", "FLAGS_"),
)


class Surroundings:
    def __init__(self, interpreter: Interpreter, roots: Roots, hasher: Hasher) -> None:
        self._variables = interpreter.variables
        self._began = interpreter.since
        self._roots = roots
        self._hasher = hasher

    def portable(self, name: str) -> str:
        """An input as the cache names it. Nothing for the folders that merely lead to a root."""
        if name.startswith(PRESENT) and self._roots.lie_below(name.removeprefix(PRESENT)):
            return ""
        return self._roots.portable(name) if name.startswith(_OF_PATHS) else name

    def of_every_job(self, path: Iterable[str]) -> str:
        """``sys.path``, and the variables that any job may read."""
        # `python -m sphinx` adds the folder that it was started in, which may be below no root.
        entries = ["" if each == os.getcwd() else self._roots.portable(each) for each in path]
        return digest(entries, [self.digest(inputs.VARIABLES + each) for each in _ALWAYS_READ])

    def digest(self, name: str) -> str:
        """``UNKNOWN`` if it need not be as a job of this build would have found it."""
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
        """Return a digest of such an input that is stored nowhere."""
        file = self._file_of(name, module_folders)
        return content_key(file) if file else self.digest(name) if name.startswith(KINDS) else ""

    def _file_of(self, name: str, module_folders: Iterable[str]) -> str:
        if name.startswith(FILE):
            return self._roots.local(name.removeprefix(FILE))
        files = (os.path.join(each, f"{name}.py") for each in module_folders)
        return next(filter(os.path.isfile, files), "") if name.isidentifier() else ""

    def _of_variables(self, kind: str, text: str) -> str:
        if kind == inputs.VARIABLE:
            key = text.upper() if os.name == "nt" else text
            names = [key] if key in self._variables else []
        else:
            begin_so = (name for name in self._variables if name.startswith(text))
            names = sorted(
                n for n in begin_so if not (inputs.is_volatile_variable(n) or inputs.is_ours(n))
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
            [(n, describe(os.path.join(path, n))) for n in sorted(names) if n != "__pycache__"],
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
