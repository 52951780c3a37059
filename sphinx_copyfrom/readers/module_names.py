"""Find the name under which Python would import a file, and the folder that it is in."""

from __future__ import annotations

import contextlib
import filecmp
import functools
import re
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from ..core.trees import is_installed


class ModuleName(NamedTuple):
    #: The folder that has to be on ``sys.path``.
    base: Path
    name: str

    @property
    def top(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_in_a_package(self) -> bool:
        return (self.base / self.top).is_dir()


def locate(file: Path, root: Path) -> ModuleName:
    """Return the name of a module of the project that lies in ``root``."""
    base = _base_of(outermost_package(file.parent, root) or file, root)
    name = ".".join(file.relative_to(base).with_suffix("").parts)
    return ModuleName(base, name.removesuffix(".__init__"))


def outermost_package(folder: Path, root: Path) -> Path | None:
    """Return the package that the folder belongs to. A subpackage needs no ``__init__.py``."""
    found, has_gap = None, False
    for each in (folder, *folder.parents):
        if has_gap and root not in each.parents:
            break
        if (each / "__init__.py").is_file():
            found = each
        elif each.name.isidentifier() and each.name != "src":
            has_gap = True
        else:
            break
    return found


@functools.cache
def _base_of(top: Path, root: Path) -> Path:
    """Return the folder above a package or a lone module, and above its namespace packages."""
    above = [each for each in top.parents[:3] if root in each.parents]
    if source := next((each for each in above if each.name == "src"), None):
        return source
    files = [*top.rglob("*.py")] if above and top.is_dir() else [top]
    text = b"\n".join(map(_content, [*files, root / "pyproject.toml"])) if above else b""
    imports_itself = re.search(rf"\b(?:from|import) +{re.escape(top.stem)}\b".encode(), text)
    for folder in reversed([] if imports_itself and top.is_dir() else above):
        dotted = ".".join(top.relative_to(folder.parent).with_suffix("").parts)
        if re.search(rf"(?<![\w./]){re.escape(dotted)}\b".encode(), text):
            return folder.parent
    return top.parent


def _content(file: Path) -> bytes:
    with contextlib.suppress(OSError):
        return file.read_bytes()
    return b""


def import_root(module: ModuleName) -> Path:
    """Return its base, or that of an installed copy which has the compiled modules too."""
    return _built_copy(module.base / module.top).parent if module.is_in_a_package else module.base


@functools.cache
def _built_copy(package: Path) -> Path:
    """Return the copy that ``pip install .`` has made and compiled, or else the package."""
    spec = PathFinder.find_spec(
        package.name, [each for each in sys.path if is_installed(Path(each))]
    )
    copy = Path(next(iter((spec and spec.submodule_search_locations) or ()), package))
    names = [each.relative_to(copy) for each in copy.rglob("*") if copy != package]
    compiled = (name for name in names if name.suffix in (".so", ".pyd"))
    sources = [name for name in names if name.suffix == ".py" and (package / name).exists()]
    # The copy's folder comes first on the path, so it also stands for the modules beside it.
    beside = (Path("..", file.name) for file in package.parent.glob("*.py"))
    sources += (n for n in beside if n.stem not in ("setup", "conftest") and (copy / n).exists())
    is_built = any(not (package / name).exists() for name in compiled) and all(
        filecmp.cmp(copy / name, package / name, shallow=False) for name in sources
    )
    return copy if is_built else package


#: The functions whose answers hold only until the project's files change.
CACHED = (_base_of, _built_copy)
