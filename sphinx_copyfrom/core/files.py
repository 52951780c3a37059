"""Writing a file so that a reader never sees half of it."""

from __future__ import annotations

import os
from pathlib import Path


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    # A lone surrogate in a docstring must not stop the build.
    draft.write_bytes(text.encode("utf-8", "backslashreplace"))
    draft.replace(path)
