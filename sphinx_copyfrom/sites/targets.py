"""Turn the paths on the command line into the sites that check them."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.mirror import mirrored_path
from ..core.trees import is_project_root
from ..engine import installed
from ..library import pytest_project
from ..readers import module_names
from ..readers.files import SUFFIXES
from ..readers.mkdocs.config import FILE_NAMES
from .mkdocs import MkDocsSites
from .project import conf_folder_of
from .selection import DISCOVERED_SUFFIXES, FileSelection, is_test_or_script
from .site import Site, UsageError

#: Inside a site, a file with one of these suffixes may be a page or a part of one.
_TEXT = (*SUFFIXES, ".inc")


def sites_of(paths: Sequence[Path], confdir: Path | None, *, named: bool = True) -> list[Site]:
    """Return the sites that check these paths.

    Paths that are not ``named`` come from a tool such as git, so irrelevant files among them are
    ignored.
    """
    confdir = confdir and confdir.resolve()
    mkdocs = MkDocsSites()
    if confdir and not (confdir / "conf.py").is_file():
        if not mkdocs.meet(confdir):
            raise UsageError(
                f"{confdir} has no conf.py or mkdocs.yml. -c names the folder that has it."
            )
        confdir = None
    clear_caches()
    found: list[Site] = []
    selection = FileSelection(mkdocs)
    for path in paths:
        real = real_path(path)
        if not (path.exists() or _was_generated(real, confdir)):
            raise UsageError(f"{path} does not exist.")
        for_path = list(_sites_for_path(real, confdir, named, selection))
        if (
            named
            and not for_path
            and not mkdocs.errors
            and (len(paths) == 1 or not selection.notes)
        ):
            advice = "Name a site, a page, a module or a folder of them."
            raise UsageError(
                " ".join((f"{path} holds nothing to check.", *selection.notes, advice))
            )
        found += for_path
    sites = [mkdocs.added_to(site) for site in _merged(found, confdir)]
    sites[:0] = mkdocs.broken()
    return [*sites[:-1], *(replace(last, notes=selection.notes) for last in sites[-1:])]


def real_path(path: Path) -> Path:
    """Return the absolute path. A page may be a link to a file outside its site, and stays one."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def clear_caches() -> None:
    """Drop what was learnt of the project, since ``--watch`` asks again after each change."""
    for cached in (
        _is_site,
        root_of,
        *module_names.CACHED,
        *installed.CACHED,
        *pytest_project.CACHED,
    ):
        cached.cache_clear()


def files_alone(site: Site) -> list[Site]:
    """Return a build of the files that were to be checked with a site that cannot be built."""
    if not site.files or (site.parts == () and site.confdir == site.root):
        return []
    folder = site.root if site.parts == () else conf_folder_of(site.root) or site.root
    return [replace(site, srcdir=folder, confdir=folder, parts=())]


def _was_generated(path: Path, confdir: Path | None) -> bool:
    """Return whether an extension made the file in an earlier run, whose report may name it."""
    site = _enclosing_site(path, confdir)
    return bool(site and mirrored_path(path, site.home).exists())


def _sites_for_path(
    path: Path, confdir: Path | None, named: bool, selection: FileSelection
) -> Iterator[Site]:
    unnamed = frozenset(() if named else [path])
    if site := _enclosing_site(path, confdir):
        if path in (site.srcdir, site.confdir / "conf.py"):
            yield site
        elif named or path.is_dir() or path.suffix.lower() in _TEXT:
            yield replace(site, parts=(path,), found=unnamed)
    elif path.name in FILE_NAMES:
        selection.mkdocs.meet(path.parent)
        if mkdocs := selection.mkdocs.of_folder(path.parent):
            yield from _sites_for_path(mkdocs.docs_dir, None, False, selection)
    elif path.is_dir():
        selection.mkdocs.meet(path)
        entries = list(selection.entries(path, root_of(path)))
        mkdocs = selection.mkdocs.of_folder(path)
        # A folder of pages that lies beside this one would not be met.
        if mkdocs and not (mkdocs.docs_dir.is_relative_to(path) or mkdocs.docs_dir in path.parents):
            entries.append(mkdocs.docs_dir)
        for entry in entries:
            yield from _sites_for_path(entry, None, False, selection)
    elif _is_checked(path, named, selection):
        root = root_of(path.parent)
        yield Site(root, root, root, (), (path,), unnamed)


def _is_checked(file: Path, named: bool, selection: FileSelection) -> bool:
    if not file.is_file() or file.suffix.lower() not in (
        SUFFIXES if named else DISCOVERED_SUFFIXES
    ):
        return False
    if selection.mkdocs.has_page(file, root_of(file.parent)):
        return True
    if named:
        return not is_test_or_script(file)
    return selection.can_read(file) and selection.takes(file, root_of(file.parent))


def _is_code(path: Path) -> bool:
    """Return whether a path is a package, or a module of one."""
    folder = path if path.is_dir() else path.parent
    is_python = path.is_dir() or path.suffix == ".py"
    return is_python and (folder / "__init__.py").is_file() and not _is_site(folder)


@functools.cache
def _is_site(folder: Path) -> bool:
    is_package = (folder / "__init__.py").is_file()
    return (folder / "conf.py").is_file() and (not is_package or _has_index(folder))


def _has_index(folder: Path) -> bool:
    return any((folder / f"index{suffix}").is_file() for suffix in SUFFIXES if suffix != ".py")


def _enclosing_site(path: Path, confdir: Path | None) -> Site | None:
    """Return the Sphinx site that a path belongs to, if there is one."""
    if _is_code(path):
        return None
    root = root_of(path if path.is_dir() else path.parent)
    around = [path, *path.parents][: len(path.parts) - len(root.parts) + 1]
    srcdir = next(filter(_is_site, around), None)
    # With -c the pages may lie anywhere, and a folder of them is the source folder.
    if confdir and path.is_dir():
        srcdir = path if _has_index(path) or not any(path.glob("*/__init__.py")) else None
    elif confdir:
        srcdir = next(filter(_has_index, reversed(around)), srcdir)
    return Site(root_of(srcdir), srcdir, confdir or srcdir) if srcdir else None


@functools.cache
def root_of(folder: Path) -> Path:
    """Return the project's folder, or with no sign of one the working directory if it is above."""
    around = (folder, *folder.parents)
    # A subpackage may have a setup.py of its own.
    tops = (parent for parent in around if not (_is_code(parent) and _is_code(parent.parent)))
    found = filter(is_project_root, tops)
    here = Path.cwd().resolve()
    outside = next((parent for parent in around if not _is_code(parent)), folder)
    site = next(filter(_is_site, around), outside)
    return next(found, here if site.is_relative_to(here) else site)


def _merged(found: Iterable[Site], confdir: Path | None) -> Iterator[Site]:
    """Yield one build for each site. Other files join the first site of their project."""
    groups: dict[Path, list[Site]] = {}
    for site in sorted(found, key=lambda site: bool(site.files)):
        joined = (key for key, group in groups.items() if site.files and group[0].root == site.root)
        groups.setdefault(next(joined, site.srcdir), []).append(site)
    for site, *others in groups.values():
        parts, files, unnamed = list(site.parts or ()), [*site.files], {*site.found}
        for other in others:
            parts += other.parts or ()
            files += other.files
            unnamed |= other.found
        if site.files:  # Files share the cache of the site whose settings they take.
            folder = confdir or conf_folder_of(site.root) or site.root
            site = replace(site, srcdir=folder, confdir=folder)
        is_all = any(other.parts is None for other in (site, *others))
        yield replace(
            site,
            parts=None if is_all else tuple(dict.fromkeys(parts)),
            files=tuple(dict.fromkeys(files)),
            found=frozenset(unnamed),
        )
