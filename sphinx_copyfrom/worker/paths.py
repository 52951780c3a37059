"""Compare paths without ``pathlib``, so that a run need not import it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from os import sep
from os.path import dirname

WORKER_FOLDER = dirname(__file__)
#: With a final separator.
STDLIB_FOLDER = dirname(os.__file__) + sep


def is_within(path: str, places: Iterable[str]) -> bool:
    """Return whether the path is one of these places, or lies beneath one."""
    return (path + sep).startswith(tuple(place.rstrip(sep) + sep for place in places))


def parents_of(path: str) -> Iterator[str]:
    """Yield the folders above the path, from the nearest."""
    while path != (path := dirname(path)):
        yield path
