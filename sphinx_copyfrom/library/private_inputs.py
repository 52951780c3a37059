"""Decide which environment variables and files are private, so that no output shows them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from ..core import git
from ..core.trees import is_environment, is_installed, project_of
from ..model.settings import Settings, absolute
from ..worker.containment.privacy import SYSTEM_FOLDERS
from ..worker.paths import is_within
from ..worker.protocol.inputs import FILE, VARIABLE
from ..worker.protocol.jobs import PublicFiles, Task
from ..worker.protocol.run import Run
from .interpreter import SET_VARIABLES, Interpreter
from .outcome import Outcome

#: Without these an interpreter would not start, or would not find its packages and programs.
_PUBLIC_VARIABLES = (
    *("PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE", "PYTHONDONTWRITEBYTECODE"),
    *("LD_LIBRARY_PATH", "LD_PRELOAD", "DYLD_*_PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ"),
    *("SYSTEMROOT", "PATHEXT", "COMSPEC", "OPENBLAS_CORETYPE", *SET_VARIABLES),
)
#: The files that building a package makes. Git ignores them, but they derive from tracked files.
_BUILT = re.compile(
    r"build|__pycache__|__config__\.py|.*version.*\.py|.*\.(?:so[.\d]*|pyd|dylib|dll|\w+-info)"
)
#: An untracked file with such a suffix is a new page or module, which is yet to be committed.
_SOURCE_SUFFIXES = (".py", ".pyi", ".rst", ".md")
_MOST_NAMED = 3
_ANY_CAUSE = "an environment variable, or a file that git does not track"


def withheld(causes: str) -> str:
    """Return the sentences that a message has in place of a private text."""
    return (
        f"What it gave is not shown, since it rests on {causes or _ANY_CAUSE}.\n"
        "If that holds no secret, list it in copyfrom_public."
    )


class PrivateInputs:
    """Tells one library's private variables and files from the public ones."""

    def __init__(self, settings: Settings, interpreter: Interpreter, library_place: str) -> None:
        self._interpreter = interpreter
        self._patterns = (*_PUBLIC_VARIABLES, *settings.public)
        self._allowed = [absolute(path, Path(interpreter.site)) for path in settings.public]
        self._place = Path(library_place).resolve() if library_place else None
        is_checkout = self._place and not is_installed(self._place)
        self._checkout = self._place if is_checkout else None

    @cached_property
    def public_variables(self) -> dict[str, str]:
        """The environment variables that a repeat without private inputs keeps."""
        return {
            name: value
            for name, value in self._interpreter.variables.items()
            if any(fnmatchcase(name, pattern) for pattern in self._patterns)
        }

    def public_files(self, task: Task, outcome: Outcome) -> PublicFiles:
        """Return the files that a repeat without private inputs may read."""
        folders = [*map(str, self._projects), *self._allowed]
        if isinstance(task, Run) and (file := task.pytest):
            names = filter(None, (file.session.settings, file.page))
            folders += (os.path.join(file.session.root, name) for name in names)
        modules = sorted(filter(str.isidentifier, outcome.imports))
        return PublicFiles(tuple(folders), tuple(modules), tuple(self._private_paths))

    def among(self, inputs: Iterable[str]) -> list[str]:
        """Return the private inputs among these, as a message names them."""
        found = []
        for name in sorted(inputs):
            kind, colon, rest = name.partition(":")
            if kind + colon == VARIABLE and rest in self._interpreter.variables:
                if rest not in self.public_variables:
                    found.append(f"the environment variable {rest}")
            elif kind + colon == FILE and self._is_private(os.path.realpath(rest)):
                found.append(f"the untracked file {os.path.basename(rest)}")
        return found

    def causes(self, outcome: Outcome) -> str:
        """Return, in words, the private inputs on which the run's output may depend."""
        found = self.among(outcome.task_inputs) or self.among(outcome.imports)
        return " or ".join(found) if 0 < len(found) <= _MOST_NAMED else _ANY_CAUSE

    @cached_property
    def ignored_in_library(self) -> list[Path]:
        """The files in the library's folder that git ignores, such as local settings."""
        if not (self._checkout and self._checkout.is_dir()):
            return []
        return sorted(path for path in git.ignored(self._checkout) if not _is_built(path))

    @cached_property
    def _projects(self) -> list[Path]:
        folders = [Path(self._interpreter.site).resolve()]
        if self._checkout:
            folders.append(self._checkout.parent)
        return list(dict.fromkeys(map(project_of, folders)))

    @cached_property
    def _private_paths(self) -> list[str]:
        found = (str(path) for folder in self._projects for path in self._untracked_in(folder))
        return [path for path in found if not is_within(path, self._allowed)]

    def _untracked_in(self, project: Path) -> Iterator[Path]:
        """Yield the ignored and untracked paths of a project, except build products and sources."""
        tracked, ignored = git.tracked(project), git.ignored(project) - {project}
        yield from (path for path in ignored if not _is_built(path))
        for parent, folders, files in os.walk(project):
            # The folder is a submodule.
            if parent != str(project) and ".git" in (*folders, *files):
                yield from self._untracked_in(Path(parent))
                folders.clear()
                continue
            for name in list(folders):
                path = Path(parent, name)
                if name == ".git" or path in ignored or _is_built(path) or is_environment(path):
                    folders.remove(name)
            for path in (Path(parent, name) for name in files):
                if not (path in tracked or path in ignored or self._is_new_source(path)):
                    yield path
        yield project / ".git"

    def _is_new_source(self, path: Path) -> bool:
        is_library_data = self._checkout and path.is_relative_to(self._checkout)
        is_hidden = path.name.startswith(".")
        return not is_hidden and bool(
            path.suffix in _SOURCE_SUFFIXES or is_library_data or _is_built(path)
        )

    def _is_private(self, path: str) -> bool:
        if is_installed(Path(path)) or is_within(path, self._allowed):
            return False
        if is_within(path, map(str, self._projects)):
            return is_within(path, self._private_paths)
        return not is_within(path, SYSTEM_FOLDERS)


def _is_built(path: Path) -> bool:
    return bool(_BUILT.fullmatch(path.name))
