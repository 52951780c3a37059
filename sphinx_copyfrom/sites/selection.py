"""Select the files and subfolders of a folder that are to be checked."""

from __future__ import annotations

import errno
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..core import files, git
from ..core.folders import shared_cache, short_path
from ..core.mirror import is_generated_folder
from ..core.trees import is_environment
from ..readers.module_names import locate, outermost_package
from ..readers.scripts import ModuleSource
from ..report.totals import counted
from .mkdocs import MkDocsSites

#: The suffixes to look for outside a site. A text file or a notebook must be named to be checked.
DISCOVERED_SUFFIXES = (".rst", ".md", ".markdown", ".py")
#: Files that are run, and that nobody imports for what they define.
_RUN = re.compile(r"(?:setup|conf|conftest|noxfile|__main__|test_.*|.*_test)\.py")
_TESTS = {"test", "tests"}
_OF_NO_INTEREST = {".git", "__pycache__"}

_IGNORED = "path that git ignores", "paths that git ignores"
_ENVIRONMENTS = "environment", "environments"
_MADE = "untracked folder that a tool made", "untracked folders that tools made"
_LINKS = "link to a folder", "links to folders"
_TEST_FILES = "test or set-up file", "test and set-up files"
_SCRIPTS = "script with nothing to check", "scripts with nothing to check"
_UNNAMED = "file whose name Python cannot import", "files whose names Python cannot import"


def is_test_or_script(file: Path) -> bool:
    """Return whether a file is a test or a tool's script. A package's ``conf.py`` is neither."""
    is_module = file.name == "conf.py" and file.with_name("__init__.py").is_file()
    return bool(_RUN.fullmatch(file.name)) and not is_module


class FileSelection:
    """Decides which files to check, and counts those that it leaves out."""

    def __init__(self, mkdocs: MkDocsSites) -> None:
        self.mkdocs = mkdocs
        self._counts: Counter[tuple[str, str]] = Counter()
        self._unreadable: list[str] = []
        self._asked: set[Path] = set()
        self._ignored: set[Path] = set()

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on the files that were unreadable or left out."""
        counts = ", ".join(counted(count, nouns) for nouns, count in self._counts.items())
        return (*self._unreadable, f"Left out: {counts}.") if counts else (*self._unreadable,)

    def entries(self, folder: Path, root: Path) -> Iterator[Path]:
        """Yield the subfolders to enter and the files that may be pages or modules."""
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            self.cannot_read(folder, error)
            return
        if folder / ".git" in entries or folder.parent not in self._asked:
            self._ignored |= git.ignored(folder)
        self._asked.add(folder)
        for entry in entries:
            is_folder = os.path.isdir(entry)
            if entry.name in _OF_NO_INTEREST or not (
                is_folder or entry.suffix.lower() in DISCOVERED_SUFFIXES
            ):
                continue
            if entry in self._ignored:
                self._counts[_IGNORED] += 1
            elif is_folder and not os.access(entry, os.R_OK | os.X_OK):
                self.cannot_read(entry, PermissionError(errno.EACCES, os.strerror(errno.EACCES)))
            elif is_folder and (why := _why_not_enter(entry, root)):
                self._counts[why] += 1
            else:
                yield entry

    def takes(self, file: Path, root: Path) -> bool:
        """Return whether to check a file that was met in a folder or in a change."""
        why = _why_not_check(file, root)
        if why:
            self._counts[why] += 1
        return why is None

    def can_read(self, file: Path) -> bool:
        """Return whether a file can be read and decoded. If not, note why."""
        try:
            data = file.read_bytes()
            if file.suffix != ".py":  # A module names its own encoding.
                data.decode()
        except OSError as error:
            self.cannot_read(file, error)
        except UnicodeError:
            self._unreadable.append(
                f"{short_path(str(file))} was not checked, since it is not UTF-8."
            )
        else:
            return True
        return False

    def cannot_read(self, path: Path, error: OSError) -> None:
        """Note that a path was not checked, since it cannot be read."""
        name = short_path(str(path))
        self._unreadable.append(
            f"{name} was not checked, since it cannot be read: {files.reason(error)}."
        )


def _why_not_enter(folder: Path, root: Path) -> tuple[str, str] | None:
    if folder.is_symlink():
        return _LINKS
    if is_environment(folder):
        return _ENVIRONMENTS
    is_in_a_package = folder.name.isidentifier() and outermost_package(folder, root)
    is_of_a_tool = (
        is_generated_folder(str(folder)) and not is_in_a_package and not git.tracked(folder)
    )
    return _MADE if is_of_a_tool or folder == shared_cache() else None


def is_of_the_tests(file: Path, root: Path) -> bool:
    """Return whether a file is a test, a tool's script, or in a project's folder of tests."""
    package = outermost_package(file.parent, root)
    # A package's subfolder is never left out because of its name.
    above = package if package and root in package.parents else file.parent
    return is_test_or_script(file) or not _TESTS.isdisjoint(above.relative_to(root).parts)


def _why_not_check(file: Path, root: Path) -> tuple[str, str] | None:
    if is_of_the_tests(file, root):
        return _TEST_FILES
    if file.suffix != ".py":
        return None
    if not file.stem.isidentifier():
        return _UNNAMED
    is_library = locate(file, root).is_in_a_package or ModuleSource(file, False).is_worth_importing
    return None if is_library else _SCRIPTS
