"""Find the files that an example opens by a relative name.

Other runners start in a folder of the project. A session here runs in a scratch folder, so that it
can spoil nothing, and gets a copy of each file that its code names.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_LITERAL = re.compile(r"""["']((?:\./)?\w[\w./ -]{0,200})["']""")
#: The limit for one session. A file that does not fit is left out, and its example fails.
MOST_BYTES = 8_000_000


def named_in(texts: Iterable[str], *folders: str) -> tuple[tuple[str, str], ...]:
    """Return each file that the texts name, with the path of its original."""
    names = {name for text in texts for name in _LITERAL.findall(text)}
    return find(
        sorted(name for name in names if ".." not in name and set(name) & set("./")), folders
    )


def find(names: Iterable[str], folders: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """Return each name that is a file in one of the folders, with its path, up to the limit."""
    files, room = [], MOST_BYTES
    for name in names:
        paths = (Path(folder, name) for folder in folders)
        path = next((path for path in paths if os.path.isfile(path)), None)
        if path and os.access(path, os.R_OK) and path.stat().st_size <= room:
            room -= path.stat().st_size
            files.append((name, os.path.abspath(path)))
    return tuple(files)
