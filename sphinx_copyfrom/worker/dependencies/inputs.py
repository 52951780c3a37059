"""Note all that a process reads: modules, variables and files."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from . import variables
from .files import FileWatcher
from .imports import ImportWatcher


class InputLog:
    """One for each interpreter. A fork carries on from what its parent has noted."""

    def __init__(self, path: Iterable[str], ignored: Iterable[str]) -> None:
        """``path`` is where the probe looks for modules. No file within ``ignored`` is noted."""
        self.names: set[str] = set()
        #: It is given each name that is new.
        self.tell: Callable[[str], object] = lambda name: None
        self.path, self.ignored = tuple(path), tuple(ignored)
        self.files = FileWatcher(self.add, self.ignored)
        ImportWatcher(self.add, self.files, self.path)
        variables.watch(self.add)

    def add(self, name: str) -> None:
        if name not in self.names:
            self.names.add(name)
            self.tell(name)
