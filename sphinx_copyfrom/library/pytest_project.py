"""Detect a project whose examples run under pytest, alone or with pytest-doctestplus or Sybil.

Only enough is read here to detect that. The real pytest then reads its own settings.
"""

from __future__ import annotations

import configparser
import contextlib
import functools
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.names import top_level
from ..core.trees import is_project_root, repository_of
from ..worker.protocol.jobs import PytestSession

#: pytest's settings files in its order of precedence, each with the section to read.
_FILES = {
    "pytest.toml": "pytest",
    ".pytest.toml": "pytest",
    "pytest.ini": "pytest",
    ".pytest.ini": "pytest",
    "pyproject.toml": "tool.pytest",
    "tox.ini": "pytest",
    "setup.cfg": "tool:pytest",
}
#: Many projects give the doctest options only on a command line in one of these files.
_COMMAND_FILES = ("tox.ini", "tox.toml", "noxfile.py", "pyproject.toml")
_COMMAND_OPTION = re.compile(r"--doctest-(?:modules|plus(?![\w-])|rst|glob[= ]+\S+)")
_PACKAGE_FOLDERS = ("", "src", "lib", "python")
_MOST_FOLDERS_UP = 4
_NAMES = {"pytest": "pytest", "doctestplus": "pytest-doctestplus", "sybil": "Sybil"}


@dataclass(frozen=True)
class Project:
    """A project whose pytest runs examples."""

    root: Path
    session: PytestSession
    #: The runner's name in the build's summary.
    name: str
    runs_pages: bool
    runs_docstrings: bool
    #: The folders that may hold the project's packages.
    package_folders: tuple[Path, ...]

    @property
    def conditions(self) -> tuple[object, ...]:
        """What decides how examples run, wherever the project's folder is."""
        return replace(self.session, root=""), self.name, self.runs_pages, self.runs_docstrings

    def runs(self, module: str) -> bool:
        """Return whether the project's pytest runs the docstrings of a module."""
        return bool(self.session_for_module(module))

    @functools.cache  # noqa: B019
    def session_for_module(self, module: str) -> PytestSession | None:
        """Return the session that runs a module, or None for a module of another library."""
        name, parts = top_level(module), module.split(".")
        for folder in self.package_folders if self.runs_docstrings else ():
            if (folder / name / "__init__.py").exists() or (folder / f"{name}.py").exists():
                while len(parts) > 1 and not folder.joinpath(*parts, "conftest.py").exists():
                    parts.pop()
                return replace(self.session, package=".".join(parts))
        return None

    def session_for_page(self, page: Path) -> PytestSession:
        """Return the session that runs a page, whose path is relative to the root."""
        folders = (f for f in page.parents if (self.root / f / "conftest.py").exists())
        return replace(self.session, folder=next(folders, Path()).as_posix())


@functools.cache
def runner_of(runner: str, confdir: str) -> Project | None:
    """Return the project whose pytest runs the examples, given the ``runner`` setting."""
    if runner == "none" or not confdir:
        return None
    folders: list[Path] = []
    first_root: list[Path] = []
    for folder in (Path(confdir), *Path(confdir).parents[:_MOST_FOLDERS_UP]):
        folders.append(folder)
        if found := next(_settings_in(folder), None):
            return _project(runner, folders, *found)
        # A member of a workspace has a root of its own, but the settings of its repository.
        if is_project_root(folder) and not first_root:
            first_root = list(folders)
        if (folder / ".git").exists() or (first_root and not repository_of(folder)):
            break
    if first_root or runner != "auto":
        return _project(runner, first_root or folders[:1], "", {})
    return None


def _settings_in(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the name and the pytest settings of each settings file in a folder."""
    for name, section in _FILES.items():
        # Ignore a file that cannot be read: pytest reports it when the project runs its tests.
        with contextlib.suppress(OSError, ValueError, configparser.Error):
            text = (folder / name).read_text(encoding="utf-8-sig")
            table: Any
            if name.endswith(".toml"):
                table = tomllib.loads(text)
                for key in section.split("."):
                    table = table and table.get(key)
                table = table and table.get("ini_options", table)
            else:
                parser = configparser.ConfigParser(interpolation=None, strict=False)
                parser.read_string(text)
                table = dict(parser[section]) if section in parser else None
            if table or "pytest" in name or (table is not None and not name.endswith(".toml")):
                yield name, table or {}


def _project(
    runner: str, folders: list[Path], settings: str, values: dict[str, Any]
) -> Project | None:
    """Return the project rooted at the last folder, or None if its pytest runs no examples."""
    root = folders[-1]
    package_folders = [folder / name for folder in folders for name in _PACKAGE_FOLDERS]
    package_folders += (root / name for name in _words(values.get("pythonpath")))
    package_folders += (*root.glob("*/src"), *root.glob("*/*/src"))
    if (root / "__init__.py").exists():  # The settings may lie in the package itself.
        package_folders.append(root.parent)
    package_folders = [folder for folder in dict.fromkeys(package_folders) if folder.is_dir()]
    code = _setup_code(folders, package_folders)
    addopts = " ".join(_words(values.get("addopts")))
    arguments = list(_command_options(root))
    options = " ".join([addopts, *arguments, *(key for key, value in values.items() if value)])
    has_sybil = bool(re.search(r"\bSybil\(", code))
    has_plus = bool(re.search(r"doctest[-_](?:plus|only)\b", options))
    is_doctest_on = not re.search(r"-p ?no:doctest\b", options)
    has_doctest = is_doctest_on and bool(
        has_plus
        or re.search(r"--doctest-modules|doctest_optionflags", options)
        or re.search(r"doctest_namespace|scipy_doctest", code)
    )
    has_pages = bool(re.search(r"--doctest-glob|doctest[-_]rst", options)) or (
        is_doctest_on and any(p.endswith((".rst", ".txt")) for p in _words(values.get("testpaths")))
    )
    if runner != "auto":
        has_sybil, has_plus = runner == "sybil", runner == "doctestplus"
        has_doctest = not has_sybil
        if has_doctest and not has_pages:
            has_pages = True
            arguments += ("--doctest-glob=*.rst", "--doctest-glob=*.md")
    if not (has_sybil or has_doctest or has_pages):
        return None
    if has_doctest:
        arguments.append("--doctest-plus" if has_plus else "--doctest-modules")
    return Project(
        root,
        PytestSession(str(root), settings, tuple(dict.fromkeys(arguments))),
        _NAMES["sybil" if has_sybil else "doctestplus" if has_plus else "pytest"],
        runs_pages=has_sybil or has_pages,
        runs_docstrings=has_doctest or (has_sybil and bool(re.search(r"""\*\.py["']""", code))),
        package_folders=tuple(package_folders),
    )


def _setup_code(folders: list[Path], package_folders: list[Path]) -> str:
    """Return the text of the project's ``conftest.py`` files, and of the modules beside them."""
    conftests = [folder / "conftest.py" for folder in folders]
    conftests += (file for folder in package_folders for file in folder.glob("*/conftest.py"))
    texts = []
    for conftest in dict.fromkeys(conftests):
        texts.append(_text(conftest))
        for module in re.findall(r"(?m)^(?:from|import) \.?([\w.]+)", texts[-1]):
            texts.append(_text(conftest.parent / f"{module.replace('.', '/')}.py"))
    return "\n".join(texts)


def _command_options(root: Path) -> Iterator[str]:
    """Yield the options that turn doctests on, from the command lines of tox, nox and the like."""
    for name in _COMMAND_FILES:
        text = _text(root / name)
        if name == "pyproject.toml":  # Its settings for pytest count only if pytest reads them.
            text = re.sub(r"(?ms)^\[tool\.pytest.*?(?=^\[tool|\Z)", "", text)
        for option in _COMMAND_OPTION.findall(re.sub(r"""["',\]]""", " ", text)):
            yield re.sub("[= ]+", "=", option)


def _words(value: object) -> list[str]:
    """Return the words of a setting, which is a string in an INI file and may be a list in TOML."""
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return re.sub(r"(?m)(?:^|\s)#.*", "", text).split()


def _text(path: Path) -> str:
    """Return a file's text without its comment lines, or "" if it cannot be read."""
    with contextlib.suppress(OSError):
        return re.sub(r"(?m)^\s*#.*", "", path.read_text(encoding="utf-8", errors="replace"))
    return ""


#: The caches to clear when the project's files change.
CACHED = (runner_of, Project.session_for_module)
