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

    may_be_slow = True

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        texts = (each.source for each in task.statements)
        return replace(task, files=data_files.named_in(texts, self.folder))
