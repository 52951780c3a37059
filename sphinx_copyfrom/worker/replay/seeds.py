"""Seed the random number generators, so that two builds record and judge the same calls."""

from __future__ import annotations

import contextlib
import random
import sys

from ..dependencies import imports

_SEED_FUNCTIONS = ("manual_seed", "set_random_seed", "seed")
_DRAW_FUNCTIONS = ("rand", "randn", "uniform")


def seed(library: str, number: int) -> None:
    """Seed ``random``, the library, and the ``random`` submodule of each loaded package."""
    random.seed(number)
    packages = (name for name in imports.sought() if name != library)
    for name in (library, f"{library}.random", *(f"{package}.random" for package in packages)):
        names = getattr(sys.modules.get(name), "__dict__", {})
        # In a module that draws no numbers, `seed` may well fill a database.
        if names.keys().isdisjoint(_DRAW_FUNCTIONS):
            continue
        if seeder := next(
            (names[function] for function in _SEED_FUNCTIONS if callable(names.get(function))), None
        ):
            with contextlib.suppress(Exception):
                seeder(number)
