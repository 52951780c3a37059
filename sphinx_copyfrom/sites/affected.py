"""Find what a change can break.

Any page can reach any module through imports, inferred types and the site's conventions, so a
change to the library or the settings affects everything. The cache then decides what runs again.
Any other file affects the files that name it.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from ..core import git
from ..core.mirror import is_generated_folder
from ..core.trees import is_environment
from ..readers.files import MARKDOWN_SUFFIXES, SUFFIXES
from ..readers.mkdocs.config import FILE_NAMES
from .lenders import INCLUDES
from .selection import is_of_the_tests
from .targets import root_of

_PAGES = (".rst", *MARKDOWN_SUFFIXES)
_CODE = (".py", ".pyi", ".pyx", ".pxd")
_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "conftest.py")
#: Files with these endings may include or read another file.
_NAMING = (*SUFFIXES, ".inc", "pyproject.toml", *FILE_NAMES)
_LINK = re.compile(rb"\]\([^)\s]*|\]: +\S+")


def affected(changed: Iterable[Path], scope: Sequence[Path], confdir: Path | None) -> list[Path]:
    """Return the paths in ``scope`` whose verdicts may rest on the changed or deleted files.

    All paths are absolute. ``scope`` has the files and folders of a whole check.
    """
    reached = set(changed)
    new, texts = set(reached), None
    while new:
        if any(map(_affects_everything, new)):
            # With -c, a folder would be taken for the site's source folder.
            is_project = confdir and any(root_of(path) == path for path in scope)
            return [*_texts_in(scope)] if is_project else list(scope)
        if texts is None:
            texts = _texts_in({root_of(path if path.is_dir() else path.parent) for path in scope})
        new = _naming(new, texts) - reached
        reached |= new
    sites = [file.parent for file in reached if file.name in ("conf.py", *FILE_NAMES)]
    inside = (file for file in reached if file.is_file() and any(map(file.is_relative_to, scope)))
    # A site's settings lie above its pages, and so may lie above the scope.
    return sorted({*inside, *(path for path in scope if {*path.parents}.intersection(sites))})


def scope_of(files: Iterable[Path]) -> list[Path]:
    """Return the folders of a whole check: the working directory, or the projects of the files."""
    here = Path.cwd().resolve()
    roots = {root_of(file.parent) for file in files}
    return sorted({here if root.is_relative_to(here) else root for root in roots})


def _affects_everything(file: Path) -> bool:
    """Return whether a file has settings, or is a library's code or data."""
    root = root_of(file.parent)
    if file.name in _SETTINGS or file.name == "__main__.py":
        return not is_of_the_tests(file.with_name("__init__.py"), root)
    if file.suffix.lower() in _PAGES or is_of_the_tests(file, root):
        return False
    folders = (folder for folder in file.parents if folder.is_relative_to(root))
    return file.suffix in _CODE or any((folder / "__init__.py").is_file() for folder in folders)


def _naming(files: Collection[Path], texts: dict[Path, bytes]) -> set[Path]:
    """Return the files that may include, read or import one of these files."""
    pages = {file for file in files if file.suffix.lower() in _PAGES}
    page_names = _any_of(file.name for file in pages)
    other_names = _any_of(file.name for file in files if file not in pages)
    modules = _any_of(file.stem for file in files if file.suffix == ".py")

    def names_one(text: bytes) -> bool:
        # Links and tables of contents name pages too.
        may_include = page_names.search(text) and INCLUDES.search(text)
        if may_include and page_names.search(_LINK.sub(b"", text)):
            return True
        imports = re.findall(rb".*\bimport\b.*", text) if modules.search(text) else ()
        return bool(other_names.search(text)) or any(map(modules.search, imports))

    return {path for path, text in texts.items() if names_one(text)}


def _any_of(names: Iterable[str]) -> re.Pattern[bytes]:
    """Return a pattern for these names, where they are not the beginning of a longer one."""
    choices = b"|".join(re.escape(os.fsencode(name)) for name in set(names))
    return re.compile(rb"(?:%b)(?![\w-])" % choices if choices else rb"\A(?!)")


def _texts_in(paths: Iterable[Path]) -> dict[Path, bytes]:
    """Return the bytes of each file that may name another. Without zeros, UTF-16 is found too."""
    texts = {}
    for file in (file for path in paths for file in _files_in(path)):
        with contextlib.suppress(OSError):
            texts[file] = file.read_bytes().replace(b"\0", b"")
    return texts


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    ignored = git.ignored(path)

    def is_entered(folder: Path) -> bool:
        is_of_a_tool = is_generated_folder(str(folder)) and not git.tracked(folder)
        return not (folder in ignored or is_of_a_tool or is_environment(folder))

    for parent, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name != ".git" and is_entered(Path(parent, name))]
        files = (Path(parent, name) for name in names if name.lower().endswith(_NAMING))
        yield from (file for file in files if file not in ignored and file.is_file())
