"""From the paths on the command line to the builds that check them."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.mirror import is_made, twin_of
from .project import UsageError, conf_folder_of
from .sites.files import FILE_TYPES
from .sites.model import Site

#: Files and folders that are run, and that nobody imports for what they define.
_NOT_LIBRARY = re.compile(r"(?:setup|conf|conftest|noxfile|__main__|test_.*|.*_test)\.py|tests?")
#: Outside a site. A text file or a notebook is seldom a page, so it must be named.
_FOUND_BY_ITSELF = (".rst", ".md", ".markdown", ".py")
#: Inside a site, where any of these may be a page or a part of one.
_TEXT = (*FILE_TYPES, ".inc")


def sites_of(paths: Sequence[Path], confdir: Path | None, *, named: bool = True) -> list[Site]:
    """Paths that are not ``named`` come from a tool, and may be files that we have no use for."""
    if confdir and not (confdir / "conf.py").is_file():
        raise UsageError(f"{confdir} has no conf.py. -c names the folder that has it.")
    confdir = confdir and confdir.resolve()
    _is_site.cache_clear()  # --watch asks again after each change.
    _root_of.cache_clear()
    found: list[Site] = []
    for path in paths:
        # A page may be a link to a file outside its site.
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        if not (path.exists() or _was_generated(real, confdir)):
            raise UsageError(f"{path} does not exist.")
        own = list(_of_path(real, confdir, named))
        if named and not own:
            raise UsageError(
                f"{path} holds nothing to check. Name a site, a page, a module or a folder of them."
                " Scripts and tests are left out."
            )
        found += own
    return list(_merged(found, confdir))


def _was_generated(path: Path, confdir: Path | None) -> bool:
    """Whether an extension made it in an earlier run, so that the report may have named it."""
    site = _site_round(path, confdir)
    return bool(site and twin_of(path, site.home).exists())


def _of_path(path: Path, confdir: Path | None, named: bool) -> Iterator[Site]:
    unnamed = frozenset(() if named else [path])
    if site := _site_round(path, confdir):
        if path in (site.srcdir, site.confdir / "conf.py"):
            yield site
        elif named or path.is_dir() or path.suffix.lower() in _TEXT:
            yield replace(site, parts=(path,), found=unnamed)
    elif path.is_dir():
        for entry in sorted(path.iterdir()):
            if not (entry.is_dir() and (entry.is_symlink() or is_made(str(entry)))):
                yield from _of_path(entry, None, False)
    elif _is_checked(path, named):
        root = _root_of(path.parent)
        yield Site(root, root, root, (), (path,), unnamed)


def _is_checked(file: Path, named: bool) -> bool:
    if not file.is_file() or file.suffix.lower() not in (FILE_TYPES if named else _FOUND_BY_ITSELF):
        return False
    if named:
        return not _NOT_LIBRARY.fullmatch(file.name) or _is_setting_module(file)
    parts = file.relative_to(_root_of(file.parent)).parts
    if any(map(_NOT_LIBRARY.fullmatch, parts)) and not _is_setting_module(file):
        return False
    if file.suffix != ".py" or _is_code(file):
        return file.suffix != ".py" or file.stem.isidentifier()
    # A lone file with no docstring below its first line is no library.
    return file.stem.isidentifier() and bool(re.search(rb':\s+r?"""|>>> ', file.read_bytes()))


def _is_setting_module(file: Path) -> bool:
    """A package may have a module of that name."""
    return file.name == "conf.py" and _is_code(file)


def _is_code(path: Path) -> bool:
    """Whether it is a package, or a module of one."""
    folder = path if path.is_dir() else path.parent
    is_python = path.is_dir() or path.suffix == ".py"
    return is_python and (folder / "__init__.py").is_file() and not _is_site(folder)


@functools.cache
def _is_site(folder: Path) -> bool:
    is_package = (folder / "__init__.py").is_file()
    return (folder / "conf.py").is_file() and (not is_package or _has_index(folder))


def _has_index(folder: Path) -> bool:
    return any((folder / f"index{suffix}").is_file() for suffix in FILE_TYPES if suffix != ".py")


def _site_round(path: Path, confdir: Path | None) -> Site | None:
    if _is_code(path):
        return None
    root = _root_of(path if path.is_dir() else path.parent)
    around = [path, *path.parents][: len(path.parts) - len(root.parts) + 1]
    srcdir = next(filter(_is_site, around), None)
    # With -c the pages may lie anywhere, and a folder of them is the source folder.
    if confdir and path.is_dir():
        srcdir = path if _has_index(path) or not any(path.glob("*/__init__.py")) else None
    elif confdir:
        srcdir = next(filter(_has_index, reversed(around)), srcdir)
    return Site(_root_of(srcdir), srcdir, confdir or srcdir) if srcdir else None


@functools.cache
def _root_of(folder: Path) -> Path:
    """The project's folder. With no sign of one, the working directory if it lies above."""
    around = (folder, *folder.parents)
    signs = ("pyproject.toml", "setup.py", ".git")
    # A subpackage may have a setup.py of its own.
    tops = (each for each in around if not (_is_code(each) and _is_code(each.parent)))
    found = (each for each in tops if any(os.path.exists(each / sign) for sign in signs))
    here = Path.cwd().resolve()
    outside = next((each for each in around if not _is_code(each)), folder)
    site = next(filter(_is_site, around), outside)
    return next(found, here if site.is_relative_to(here) else site)


def _merged(found: Iterable[Site], confdir: Path | None) -> Iterator[Site]:
    """One build for each site. Other files join that of their project's first site."""
    groups: dict[Path, list[Site]] = {}
    for site in sorted(found, key=lambda each: bool(each.files)):
        joined = (key for key, group in groups.items() if site.files and group[0].root == site.root)
        groups.setdefault(next(joined, site.srcdir), []).append(site)
    for site, *others in groups.values():
        parts, files, unnamed = list(site.parts or ()), [*site.files], {*site.found}
        for each in others:
            parts += each.parts or ()
            files += each.files
            unnamed |= each.found
        if site.files:  # The site whose settings they take also has their cache.
            folder = confdir or conf_folder_of(site.root) or site.root
            site = replace(site, srcdir=folder, confdir=folder)
        is_all = any(each.parts is None for each in (site, *others))
        yield replace(
            site,
            parts=None if is_all else tuple(dict.fromkeys(parts)),
            files=tuple(dict.fromkeys(files)),
            found=frozenset(unnamed),
        )
