"""Record everything that a process reads: modules, environment variables and files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from os import fsdecode
from typing import Any

from ..protocol.inputs import (
    FILE,
    VARIABLE,
    VARIABLE_NAMES,
    VARIABLES,
    is_ours,
    is_volatile_variable,
)
from .files import FileWatcher
from .imports import ImportWatcher


class InputLog:
    """The inputs of one interpreter. A fork continues the log of its parent process."""

    def __init__(self, path: Iterable[str], ignored: Iterable[str]) -> None:
        """Start recording.

        ``path`` is where the probe looks for modules. No file within ``ignored`` is recorded.
        """
        self.names: set[str] = set()
        #: Called with the name of each new input.
        self.on_new_input: Callable[[str], object] = lambda name: None
        self.path, self.ignored = tuple(path), tuple(ignored)
        self.files = FileWatcher(self.add, self.ignored)
        ImportWatcher(self.add, self.files, self.path)
        _watch_variables(self.add)

    def add(self, name: str) -> None:
        if name not in self.names:
            self.names.add(name)
            self.on_new_input(name)

    def forget_file(self, path: str) -> None:
        """Drop a file from the inputs, until it is read again."""
        self.names.discard(FILE + path)
        self.files.forget(path)


def _watch_variables(record: Callable[[str], None]) -> None:
    """Record the environment variables that are read, for which there is no audit event.

    This patches the class of ``os.environ``, so it also covers ``os.environb`` and all existing
    references to ``os.environ``.
    """
    cls: Any = type(os.environ)
    get, iterate, show = cls.__getitem__, cls.__iter__, cls.__repr__
    unlisted = {name: value for name, value in os.environ.items() if is_volatile_variable(name)}

    # `get`, `in`, `items`, `copy` and `os.getenv` all come down to the next two.
    def __getitem__(self: Any, key: Any) -> Any:
        if isinstance(key, str | bytes) and not is_ours(name := fsdecode(key)):
            record(VARIABLE + name)
        return get(self, key)

    def __iter__(self: Any) -> Iterator[Any]:
        record(VARIABLE_NAMES)
        # A volatile variable is listed only if the job has changed it.
        return iter(
            [
                key
                for key in iterate(self)
                if unlisted.get(fsdecode(key)) != fsdecode(get(self, key))
            ]
        )

    def __repr__(self: Any) -> Any:
        record(VARIABLES)
        return show(self)

    cls.__getitem__, cls.__iter__, cls.__repr__ = __getitem__, __iter__, __repr__
    cls.__len__ = lambda self: sum(1 for _ in self)
