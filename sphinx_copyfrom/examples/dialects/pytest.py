"""A project whose pytest runs its examples, by itself or with pytest-doctestplus or Sybil.

Only enough is read here to know that it does. The real pytest then reads its own settings.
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

#: In pytest's order, each with the section or table that holds its settings.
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
#: Of ``addopts``, those that bear on examples. The others may want plugins, or write reports.
_OPTION = re.compile(
    r"(?<!\S)(--doctest-[\w-]+|--import-mode|--ignore(?:-glob)?|-p)(?:[= ](?!-)(\S+))?"
)
_TAKES_A_VALUE = re.compile(r"--doctest-(?:glob|report|collect|plus-[ar]tol)|--i|-p")


@dataclass(frozen=True)
class Project:
    root: Path
    settings: str
    arguments: tuple[str, ...]
    #: What the last lines call the runner.
    name: str
    runs_pages: bool
    runs_docstrings: bool

    def runs(self, module: str) -> bool:
        return self.runs_docstrings and bool(self.package_of(module))

    @functools.cache  # noqa: B019
    def package_of(self, module: str) -> str:
        """As ``PytestFile`` names it. Nothing for other libraries, which markers may copy from."""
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
    file: PytestFile

    @property
    def asks_a_checker(self) -> bool:
        """For the docstrings that pytest does not find."""
        return bool(self.file.module)

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        files = data_files.named_in((each.source for each in task.statements), self.file.root)
        return replace(task, pytest=replace(self.file, left_out=tuple(left_out)), files=files)


def runner_of(runner: str, confdir: str) -> Project | None:
    """``runner`` is the setting."""
    return _found_from(confdir) if runner == "auto" and confdir else None


def dialect_for(settings: Settings, page: str, module: str) -> Dialect:
    """For a page's file, or the module of a docstring."""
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
    folders = []
    for folder in (Path(confdir), *Path(confdir).parents[:_MOST_FOLDERS_UP]):
        folders.append(folder)
        if found := next(_settings_in(folder), None):
            return _project(folders, *found)
        if is_project_root(folder):
            return _project(folders, "", {})
    return None


def _settings_in(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, section in _FILES.items():
        # A file that cannot be read is pytest's to complain of, when the project runs it.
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
    root = folders[-1]
    conftests = [each / "conftest.py" for each in folders]
    conftests += [*root.glob("*/conftest.py"), *root.glob("src/*/conftest.py")]
    conftests += root.glob("lib/*/conftest.py")
    code = "\n".join(map(_text, conftests))
    addopts = values.get("addopts", "")
    with contextlib.suppress(ValueError):
        addopts = shlex.split(addopts, comments=True) if isinstance(addopts, str) else addopts
    arguments = list(_arguments(" ".join(addopts)))
    # Many projects give these only on the command line that tox or nox runs.
    commands = _arguments(_text(root / "tox.ini") + _text(root / "noxfile.py").replace(",", " "))
    arguments += (a for a in commands if a.startswith(("--doctest-glob", "--doctest-modules")))
    said = " ".join([*arguments, *(key for key, value in values.items() if value)])
    has_sybil = bool(re.search(r"\bSybil\(", code))
    has_plus = bool(re.search(r"doctest[-_](?:plus|only)\b", said))
    has_doctest = "-pno:doctest" not in arguments and bool(
        has_plus
        or re.search(r"--doctest-modules|doctest_optionflags", said)
        or re.search(r"doctest_namespace|scipy_doctest", code)
    )
    has_pages = bool(re.search(r"--doctest-glob|doctest[-_]rst", said))
    if not (has_sybil or has_doctest or has_pages):
        return None
    arguments += ["--doctest-plus" if has_plus else "--doctest-modules"] * has_doctest
    return Project(
        root,
        settings,
        tuple(dict.fromkeys(arguments)),
        "Sybil" if has_sybil else "pytest-doctestplus" if has_plus else "pytest",
        runs_pages=has_sybil or has_pages,
        runs_docstrings=has_doctest or (has_sybil and bool(re.search(r"""\*\.py["']""", code))),
    )


def _arguments(text: str) -> Iterator[str]:
    for option, value in _OPTION.findall(re.sub(r"""["']""", "", text)):
        if not _TAKES_A_VALUE.match(option):
            yield from [option] * ("diff" not in option)  # That one would rewrite the sources.
        elif option == "-p":
            yield f"-p{value}"
        else:
            is_path = option.startswith("--ignore") and not os.path.isabs(value)
            yield f"{option}={'{root}/' * is_path}{value}"


def _text(path: Path) -> str:
    with contextlib.suppress(OSError):
        return re.sub(r"(?m)^\s*#.*", "", path.read_text(encoding="utf-8", errors="replace"))
    return ""


#: The functions whose answers hold only until the project's files change.
CACHED = (_found_from, Project.package_of)
