"""After a ``NameError``, all the names that an example lacks, so that one advice covers them."""

from __future__ import annotations

import builtins
from typing import Any

from ..identifiers import identifiers
from ..protocol.jobs import Raised

_MOST_NAMES = 50


class UndefinedNames:
    def __init__(self, sources: list[str]) -> None:
        self._sources = sources

    def undefined(self, error: Raised, namespace: dict[str, Any]) -> tuple[str, ...]:
        """Nothing if the name that was missed is one that the example itself should have bound."""
        if not error.text.startswith("NameError: name '"):
            return ()
        names = identifiers(*self._sources)
        free = [name for name in names.free if name not in namespace and name not in vars(builtins)]
        uses = [*free, *(f"{name}.{each}" for name in free for each in names.attributes_of(name))]
        return tuple(uses[:_MOST_NAMES]) if error.text.split("'")[1] in free else ()
