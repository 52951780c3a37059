"""Which of a block's names lead into a library that can be asked about them."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from dataclasses import replace

from ...core.names import is_dotted_name, top_level
from ...library.description import Detail
from ...library.libraries import Libraries
from ...library.presence import is_library
from . import source
from .model import Use
from .names import Names, follow


class Reach:
    def __init__(self, libraries: Libraries) -> None:
        self._libraries = libraries
        settings = libraries.settings
        self._is_followed = functools.cache(lambda top: is_library(top, libraries))
        meanings: dict[str, set[str]] = {}
        self._stars: tuple[str, ...] = ()
        for name in settings.libraries:
            follow(source.read(settings.library(name).setup), names := Names())
            self._stars += names.stars
            for local, full in names.bound.items():
                meanings.setdefault(local, set()).add(full if isinstance(full, str) else "")
        #: What the libraries' ``setup`` binds, as far as they agree.
        self._setup = {name: all.pop() if len(all) == 1 else "" for name, all in meanings.items()}

    def _leads_in(self, name: str) -> bool:
        is_safe = is_dotted_name(name) and "__main__" not in name.split(".")
        return is_safe and self._is_followed(top_level(name))

    def full_names(self, uses: Iterable[Use]) -> dict[Use, Use]:
        """The uses that lead into a library, each under its full name."""
        candidates = {use: self._candidates(use) for use in uses}
        starred = {
            start: None
            for use, starts in candidates.items()
            for start in starts
            if self._is_starred(use)
        }
        found = self._libraries.describe(starred, Detail.EXISTENCE)
        modules = {start.rpartition(".")[0]: None for start in starred if found[start].exists}
        exports = self._libraries.describe(modules, Detail.MEMBERS)
        followed = {}
        for use, starts in candidates.items():
            start = next((s for s in starts if not self._is_starred(use) or found[s].exists), "")
            module, _, name = start.rpartition(".")
            if start and self._is_starred(use) and name not in exports[module].members:
                continue  # The module only happens to have it, as it may have `datetime`.
            if start and use.imported:
                followed[use] = use
            elif start:
                first, dot, rest = use.name.partition(".")
                words = use.words[start.rpartition(".")[2] != first :]
                imported = start.count(".") + 1
                followed[use] = replace(
                    use, name=start + dot + rest, imported=imported, words=words
                )
        return followed

    def _is_starred(self, use: Use) -> bool:
        return not use.imported and top_level(use.name) not in self._setup

    def _candidates(self, use: Use) -> list[str]:
        """What the name's first part may stand for."""
        first = top_level(use.name)
        if not self._is_starred(use):
            start = use.name if use.imported else self._setup[first]
            return [start] if self._leads_in(start) else []
        starts = []
        for module in (*use.stars, *self._stars):
            if not self._leads_in(f"{module}.{first}"):
                break  # That one may have bound it.
            starts.append(f"{module}.{first}")
        return starts
