"""From the paths on the command line to the builds that check them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.mirror import is_made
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
    found: list[Site] = []
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist.")
        # A page may be a link to a file outside its site.
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        own = list(_of_path(real, confdir, named))
        if named and not own:
            raise UsageError(
                f"{path} holds nothing to check. Name a site, a page, a module or a folder of them."
                " Scripts and tests are left out."
            )
        found += own
    return _merged(found)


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
                yield from _of_path(entry, confdir if _is_code(path) else None, False)
    elif _is_checked(path, named):
        root = _root_of(path.parent)
        folder = confdir or conf_folder_of(root) or root
        yield Site(root, folder, folder, (), (path,), unnamed)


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


def _is_site(folder: Path) -> bool:
    is_package = (folder / "__init__.py").is_file()
    return (folder / "conf.py").is_file() and (not is_package or any(folder.glob("index.*")))


def _site_round(path: Path, confdir: Path | None) -> Site | None:
    if _is_code(path):
        return None
    root = _root_of(path if path.is_dir() else path.parent)
    around = [each for each in (path, *path.parents) if each.is_relative_to(root)]
    srcdir = next(filter(_is_site, around), None)
    if confdir and srcdir != path:  # The pages may lie below conf.py, or anywhere else.
        tops = [each for each in around if each.is_dir() and any(each.glob("index.*"))]
        srcdir = tops[-1] if tops else path if path.is_dir() else srcdir
    return Site(_root_of(srcdir), srcdir, confdir or srcdir) if srcdir else None


def _root_of(folder: Path) -> Path:
    """The project's folder. With no sign of one, the working directory if it lies above."""
    around = (folder, *folder.parents)
    signs = ("pyproject.toml", "setup.py", ".git")
    found = (each for each in around if any(os.path.exists(each / sign) for sign in signs))
    here = Path.cwd().resolve()
    unmarked = next(filter(_is_site, around), here if here in around else folder)
    return next(found, unmarked)


def _merged(found: Iterable[Site]) -> list[Site]:
    """One build for each site. Other files join that of their project's first site."""
    groups: list[list[Site]] = []
    for site in sorted(found, key=lambda each: bool(each.files)):
        same = (
            group
            for group in groups
            if (group[0].root == site.root if site.files else group[0].srcdir == site.srcdir)
        )
        if group := next(same, None):
            group.append(site)
        else:
            groups.append([site])
    return [
        replace(
            group[0],
            parts=None
            if any(each.parts is None for each in group)
            else tuple(dict.fromkeys(path for each in group for path in each.parts or ())),
            files=tuple(dict.fromkeys(path for each in group for path in each.files)),
            found=frozenset(path for each in group for path in each.found),
        )
        for group in groups
    ]
