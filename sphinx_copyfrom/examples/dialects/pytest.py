"""Detect a project whose examples run under pytest, alone or with pytest-doctestplus or Sybil.

Only enough is read here to detect that. The real pytest then reads its own settings.
"""

from __future__ import annotations

import configparser
import contextlib
import functools
import os
import re
import shlex
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...core.names import top_level
from ...core.trees import is_project_root
from ...model.settings import Settings
from ...worker.protocol.run import PytestFile, Run
from . import data_files
from .default import Dialect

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
_MOST_FOLDERS_UP = 4
#: The options in ``addopts`` that affect examples. Others may need plugins, or write reports.
_OPTION = re.compile(
    r"(?<!\S)(--doctest-[\w-]+|--import-mode|--ignore(?:-glob)?|-p)(?:[= ](?!-)(\S+))?"
)
_TAKES_A_VALUE = re.compile(r"--doctest-(?:glob|report|collect|plus-[ar]tol)|--i|-p")


@dataclass(frozen=True)
class Project:
    """A project whose pytest runs examples, and the arguments that it runs them with."""

    root: Path
    settings: str
    arguments: tuple[str, ...]
    #: The runner's name in the build's summary.
    name: str
    runs_pages: bool
    runs_docstrings: bool

    def runs(self, module: str) -> bool:
        """Return whether the project's pytest runs the docstrings of a module."""
        return self.runs_docstrings and bool(self.package_of(module))

    @functools.cache  # noqa: B019
    def package_of(self, module: str) -> str:
        """Return the module's package, as ``PytestFile`` names it.

        Return "" for a module of another library, which a marker may copy from.
        """
        name, parts = top_level(module), module.split(".")
        folders = [self.root, self.root / "src", self.root / "lib"]
        if self.root.name == name:  # The settings may lie in the package itself.
            folders.append(self.root.parent)
        for folder in folders:
            if (folder / name / "__init__.py").exists() or (folder / f"{name}.py").exists():
                while len(parts) > 1 and not folder.joinpath(*parts, "conftest.py").exists():
                    parts.pop()
                return ".".join(parts)
        return ""


@dataclass(frozen=True)
class Pytest(Dialect):
    """Runs the examples of one page or module with the set-up of the project's pytest."""

    file: PytestFile

    @property
    def asks_a_checker(self) -> bool:
        """Whether to send expected output, which docstrings that pytest does not find need."""
        return bool(self.file.module)

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        files = data_files.named_in((code.source for code in task.statements), self.file.root)
        return replace(task, pytest=replace(self.file, left_out=tuple(left_out)), files=files)


def runner_of(runner: str, confdir: str) -> Project | None:
    """Return the project whose pytest runs the examples, if the ``runner`` setting is "auto"."""
    return _found_from(confdir) if runner == "auto" and confdir else None


def dialect_for(settings: Settings, page: str, module: str) -> Dialect:
    """Return the dialect for a page's file, or for the module of a docstring."""
    project = runner_of(settings.runner, settings.confdir)
    if project is None:
        return Dialect()
    file = PytestFile(str(project.root), project.settings, project.arguments)
    if module and project.runs(module):
        return Pytest(replace(file, module=module, package=project.package_of(module)))
    if page and project.runs_pages and Path(page).is_relative_to(project.root):
        return Pytest(replace(file, page=Path(page).relative_to(project.root).as_posix()))
    return Dialect()


@functools.cache
def _found_from(confdir: str) -> Project | None:
    """Search from the folder of ``conf.py`` upwards for a project whose pytest runs examples."""
    folders = []
    for folder in (Path(confdir), *Path(confdir).parents[:_MOST_FOLDERS_UP]):
        folders.append(folder)
        if found := next(_settings_in(folder), None):
            return _project(folders, *found)
        if is_project_root(folder):
            return _project(folders, "", {})
    return None


def _settings_in(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the name and the pytest settings of each settings file in a folder."""
    for name, section in _FILES.items():
        # Ignore a file that cannot be read: pytest reports it when the project runs its tests.
        with contextlib.suppress(OSError, ValueError, KeyError, configparser.Error):
            text = (folder / name).read_text(encoding="utf-8-sig")
            if name.endswith(".toml"):
                table = functools.reduce(dict.__getitem__, section.split("."), tomllib.loads(text))
                yield name, table.get("ini_options", table)
            else:
                parser = configparser.ConfigParser(interpolation=None, strict=False)
                parser.read_string(text)
                yield name, dict(parser[section])


def _project(folders: list[Path], settings: str, values: dict[str, Any]) -> Project | None:
    """Return the project rooted at the last folder, or None if its pytest runs no examples."""
    root = folders[-1]
    conftests = [folder / "conftest.py" for folder in folders]
    conftests += [*root.glob("*/conftest.py"), *root.glob("src/*/conftest.py")]
    conftests += root.glob("lib/*/conftest.py")
    code = "\n".join(map(_text, conftests))
    addopts = values.get("addopts", "")
    with contextlib.suppress(ValueError):
        addopts = shlex.split(addopts, comments=True) if isinstance(addopts, str) else addopts
    arguments = list(_arguments(" ".join(addopts)))
    # Many projects give the doctest options only on the command line that tox or nox runs.
    commands = _arguments(_text(root / "tox.ini") + _text(root / "noxfile.py").replace(",", " "))
    arguments += (a for a in commands if a.startswith(("--doctest-glob", "--doctest-modules")))
    options = " ".join([*arguments, *(key for key, value in values.items() if value)])
    has_sybil = bool(re.search(r"\bSybil\(", code))
    has_plus = bool(re.search(r"doctest[-_](?:plus|only)\b", options))
    has_doctest = "-pno:doctest" not in arguments and bool(
        has_plus
        or re.search(r"--doctest-modules|doctest_optionflags", options)
        or re.search(r"doctest_namespace|scipy_doctest", code)
    )
    has_pages = bool(re.search(r"--doctest-glob|doctest[-_]rst", options))
    if not (has_sybil or has_doctest or has_pages):
        return None
    if has_doctest:
        arguments.append("--doctest-plus" if has_plus else "--doctest-modules")
    return Project(
        root,
        settings,
        tuple(dict.fromkeys(arguments)),
        "Sybil" if has_sybil else "pytest-doctestplus" if has_plus else "pytest",
        runs_pages=has_sybil or has_pages,
        runs_docstrings=has_doctest or (has_sybil and bool(re.search(r"""\*\.py["']""", code))),
    )


def _arguments(text: str) -> Iterator[str]:
    """Yield the options of a command line that affect examples."""
    for option, value in _OPTION.findall(re.sub(r"""["']""", "", text)):
        if not _TAKES_A_VALUE.match(option):
            if "diff" not in option:  # An option that generates diffs would rewrite the sources.
                yield option
        elif option == "-p":
            yield f"-p{value}"
        else:
            is_path = option.startswith("--ignore") and not os.path.isabs(value)
            prefix = "{root}/" if is_path else ""
            yield f"{option}={prefix}{value}"


def _text(path: Path) -> str:
    """Return a file's text without its comment lines, or "" if it cannot be read."""
    with contextlib.suppress(OSError):
        return re.sub(r"(?m)^\s*#.*", "", path.read_text(encoding="utf-8", errors="replace"))
    return ""


#: The caches to clear when the project's files change.
CACHED = (_found_from, Project.package_of)
