"""The rules of a notebook's cells, which run in the folder of their page."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ...worker.protocol.run import Run
from . import data_files
from .default import Dialect

#: A magic names a file without quotes, as in ``%run helper.py``.
_MAGIC_LINE = re.compile(r"^\s*(?:%|run ).*", re.MULTILINE)
#: A relative path in quotes, or its folder if a pattern or a field follows.
_PATH = re.compile(r"""["'](?:\./)?((?:\.\./){0,4}\w[\w./ -]{0,200}?)(?:/?["']|/[\w-]*[*{%])""")
_MOST_FILES_OF_A_FOLDER = 200


@dataclass(frozen=True)
class Notebook(Dialect):
    """Runs cells with the data files and modules of their page's folder."""

    #: The folders in which data files are looked for.
    folders: tuple[str, ...]
    #: The page's folder, if the cells import a module from it.
    path: tuple[str, ...]
    in_kernel: bool

    may_be_slow = True

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        texts = [statement.source for statement in task.statements]
        texts += [repr(line.split()) for text in texts for line in _MAGIC_LINE.findall(text)]
        names = sorted({name for text in texts for name in _PATH.findall(text)})
        inside = [file for name in names for file in self._files_in(name)]
        plain = (name for name in (*names, *inside) if ".." not in name.lstrip("./"))
        files = data_files.find(dict.fromkeys(plain), self.folders)
        depth = max((name.count("../") for name, _ in files), default=0)
        parts = ("_",) * depth + Path(self.folders[0]).parts[1:]
        return replace(
            task,
            statements=tuple(replace(code, in_kernel=self.in_kernel) for code in task.statements),
            path=self.path,
            subfolder="/".join(parts[len(parts) - depth :]),
            files=files,
        )

    def _files_in(self, name: str) -> Iterator[str]:
        """Yield the data files of a folder that the cells name, since they may join paths to it."""
        for folder in self.folders:
            found = Path(folder, name)
            if os.path.isdir(found) and not os.path.isfile(found / "__init__.py"):
                paths = sorted(islice(found.rglob("*.*"), _MOST_FILES_OF_A_FOLDER))
                yield from (f"{name}/{path.relative_to(found).as_posix()}" for path in paths)
                return
