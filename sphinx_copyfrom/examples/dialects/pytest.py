"""The rules for examples that the project runs with pytest, pytest-doctestplus or Sybil."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...library.pytest_project import runner_of
from ...model.settings import Settings
from ...worker.protocol.run import PytestFile, Run
from . import data_files
from .default import Dialect


@dataclass(frozen=True)
class Pytest(Dialect):
    """Runs the examples of one page or module with the set-up of the project's pytest."""

    file: PytestFile

    @property
    def asks_a_checker(self) -> bool:
        """Whether to send expected output, which docstrings that pytest does not find need."""
        return bool(self.file.module)

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        sources = (code.source for code in task.statements)
        files = data_files.named_in(sources, self.file.session.root)
        return replace(task, pytest=replace(self.file, left_out=tuple(left_out)), files=files)


def dialect_for(settings: Settings, page: str, module: str) -> Dialect:
    """Return the dialect for a page's file, or for the module of a docstring."""
    project = runner_of(settings.runner, settings.confdir)
    if project is None:
        return Dialect()
    if module and (session := project.session_for_module(module)):
        return Pytest(PytestFile(session, module=module))
    if page and project.runs_pages and Path(page).is_relative_to(project.root):
        relative = Path(page).relative_to(project.root)
        return Pytest(PytestFile(project.session_for_page(relative), page=relative.as_posix()))
    return Dialect()
