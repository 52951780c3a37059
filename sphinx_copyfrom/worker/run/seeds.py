"""Seed the random numbers, so that two builds record the same calls and judge them alike."""

from __future__ import annotations

import contextlib
import random
import sys

from ..dependencies import imports

_SEEDERS = ("manual_seed", "set_random_seed", "seed")
_DRAWS = ("rand", "randn", "uniform")


def seed(library: str, number: int) -> None:
    """In the library, and in the ``random`` submodule of each package that it has loaded."""
    random.seed(number)
    packages = (name for name in imports.sought() if name != library)
    for name in (library, f"{library}.random", *(f"{each}.random" for each in packages)):
        names = getattr(sys.modules.get(name), "__dict__", {})
        if names.keys().isdisjoint(_DRAWS):  # Its "seed" may well fill a database.
            continue
        if seeder := next((names[each] for each in _SEEDERS if callable(names.get(each))), None):
            with contextlib.suppress(Exception):
                seeder(number)
