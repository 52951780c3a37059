"""Hand Matplotlib's list of fonts from one interpreter to the next. Making it takes seconds."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator

#: A font that has just been installed is missed for at most this long.
_GOOD_SECONDS = 3600


@contextlib.contextmanager
def lent(kept: str, folder: str) -> Iterator[None]:
    """Each interpreter gets a copy in its own ``folder``, so that none can change another's."""
    given = set()
    for name in _lists(kept):
        with contextlib.suppress(OSError):
            if 0 <= time.time() - os.path.getmtime(f"{kept}/{name}") < _GOOD_SECONDS:
                os.makedirs(folder, exist_ok=True)
                shutil.copyfile(f"{kept}/{name}", f"{folder}/{name}")
                given.add(name)
    yield
    for name in _lists(folder) - given:
        with contextlib.suppress(OSError, ValueError):
            with open(f"{folder}/{name}", "rb") as file:
                json.load(file)  # Its writer may have been ended halfway.
            os.makedirs(kept, exist_ok=True)
            copy = shutil.copyfile(f"{folder}/{name}", f"{kept}/{os.getpid()}")
            os.replace(copy, f"{kept}/{name}")


def _lists(folder: str) -> set[str]:
    try:
        return {n for n in os.listdir(folder) if n.startswith("fontlist-") and n.endswith(".json")}
    except OSError:
        return set()
