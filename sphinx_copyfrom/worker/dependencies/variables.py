"""Note the environment variables that are read. No audit event tells of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from os import fsdecode
from typing import Any

from ..protocol.inputs import VARIABLE, VARIABLE_NAMES, VARIABLES, is_of_one_run, is_ours


def watch(note: Callable[[str], None]) -> None:
    """In the class, which serves ``os.environb`` too, and all that already holds ``os.environ``."""
    cls: Any = type(os.environ)
    get, iterate, show = cls.__getitem__, cls.__iter__, cls.__repr__
    unlisted = {name: value for name, value in os.environ.items() if is_of_one_run(name)}

    # `get`, `in`, `items`, `copy` and `os.getenv` all come down to the next two.
    def __getitem__(self: Any, key: Any) -> Any:
        if isinstance(key, str | bytes) and not is_ours(name := fsdecode(key)):
            note(VARIABLE + name)
        return get(self, key)

    def __iter__(self: Any) -> Iterator[Any]:
        note(VARIABLE_NAMES)
        # One that the job has set itself is listed.
        return iter(
            [k for k in iterate(self) if unlisted.get(fsdecode(k)) != fsdecode(get(self, k))]
        )

    def __repr__(self: Any) -> Any:
        note(VARIABLES)
        return show(self)

    cls.__getitem__, cls.__iter__, cls.__repr__ = __getitem__, __iter__, __repr__
    cls.__len__ = lambda self: sum(1 for _ in self)
