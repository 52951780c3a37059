"""The rules of a notebook's cells, which run in the folder of their page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...worker.protocol.run import Run
from . import data_files
from .default import Dialect


@dataclass(frozen=True)
class Notebook(Dialect):
    folder: str
    #: Whether they import a module that lies there, as a kernel lets them.
    imports_from_it: bool

    may_be_slow = True

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        texts = (each.source for each in task.statements)
        path = (self.folder,) * self.imports_from_it
        return replace(task, path=path, files=data_files.named_in(texts, self.folder))
