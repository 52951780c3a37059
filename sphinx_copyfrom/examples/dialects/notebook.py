"""The rules of a notebook's cells, which run in the folder of their page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...worker.protocol.run import Run
from . import data_files
from .default import Dialect


@dataclass(frozen=True)
class Notebook(Dialect):
    """Runs cells with the data files and modules of their page's folder."""

    folder: str
    #: Whether the cells import a module from the folder, as a kernel allows.
    imports_from_it: bool

    may_be_slow = True

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        texts = (statement.source for statement in task.statements)
        path = (self.folder,) if self.imports_from_it else ()
        return replace(task, path=path, files=data_files.named_in(texts, self.folder))
